/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_RXE_QP1_H
#define KCMPING_VERBS_RXE_QP1_H

#include <rdma/ib_verbs.h>

struct ib_qp *kcmping_rxe_qp1(struct ib_device *ibdev);

/* These take NULL, for another driver's device. */
void kcmping_rxe_qp1_restart(struct ib_qp *qp1);
bool kcmping_rxe_qp1_has_failed(struct ib_qp *qp1);
void kcmping_rxe_qp1_flush(struct ib_qp *qp1);

#endif
