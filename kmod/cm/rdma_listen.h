/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_RDMA_LISTEN_H
#define KCMPING_CM_RDMA_LISTEN_H

#include "cm/rdma_cm.h"

struct cma_listener {
	struct kcmping_cm_listener listener;
	struct rdma_cm_id *ids[2];	/* a wildcard takes one for each family */
	struct kcmping_hold hold;	/* if bound to an address */
	bool removed;
};

int kcmping_cma_listen(struct kcmping_cm_listener *listener, struct kcmping_error *err);
int kcmping_cma_refresh(struct kcmping_cm_listener *listener, struct kcmping_error *err);
void kcmping_cma_unlisten(struct kcmping_cm_listener *listener);

#endif
