/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_CORE_CQ_H
#define KCMPING_VERBS_CORE_CQ_H

#include <rdma/ib_verbs.h>

/*
 * A CQ whose completions the RDMA core hands straight to their ib_cqe's handler. It starts out
 * zeroed, and is to be put whether or not it has been got.
 */
struct kcmping_core_cq {
	struct ib_cq *cq;
	u32 pooled_cqes;	/* its share of one from the device's pool; 0 if it is not that */
	bool borrowed;
};

int kcmping_core_cq_alloc(struct kcmping_core_cq *cq, struct ib_device *ibdev, u32 cqes,
			  u32 vector, enum ib_poll_context context);
int kcmping_core_cq_from_pool(struct kcmping_core_cq *cq, struct ib_device *ibdev, u32 cqes,
			      u32 vector);
void kcmping_core_cq_borrow(struct kcmping_core_cq *cq, const struct kcmping_core_cq *owner);
void kcmping_core_cq_put(struct kcmping_core_cq *cq, bool drained);
bool kcmping_core_cq_poll(struct kcmping_core_cq *cq);
void kcmping_core_cq_flush(struct kcmping_core_cq *cq);

#endif
