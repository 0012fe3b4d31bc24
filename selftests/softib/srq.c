// SPDX-License-Identifier: GPL-2.0-only
/* Shared receive queues. What no QP has claimed is never flushed, and vanishes with its queue. */

#include "softib.h"

int softib_create_srq(struct ib_srq *ibsrq, struct ib_srq_init_attr *init, struct ib_udata *udata)
{
	const struct ib_device_attr *limits = &ibsrq->device->attrs;
	const struct ib_srq_attr *attr = &init->attr;

	if (init->srq_type != IB_SRQT_BASIC)
		return -EOPNOTSUPP;
	if (!attr->max_wr || attr->max_wr > limits->max_srq_wr ||
	    attr->max_sge > limits->max_srq_sge)
		return -EINVAL;

	return softib_rq_alloc(&to_srq(ibsrq)->rq, attr->max_wr, attr->max_sge);
}

/* The core has seen to it that no QP is attached. */
int softib_destroy_srq(struct ib_srq *ibsrq, struct ib_udata *udata)
{
	softib_rq_free(&to_srq(ibsrq)->rq);
	return 0;
}

int softib_post_srq_recv(struct ib_srq *ibsrq, const struct ib_recv_wr *wr,
			 const struct ib_recv_wr **bad)
{
	const struct softib_adapter *adapter = to_adapter(ibsrq->device);
	unsigned long flags;
	int ret = 0;

	spin_lock_irqsave(&softib_lock, flags);
	for (; wr && !ret; wr = wr->next) {
		if (softib_adapter_refuses_work(adapter))
			ret = -EIO;
		else
			ret = softib_rq_push(&to_srq(ibsrq)->rq, adapter->card, wr);
		if (ret)
			*bad = wr;
	}
	spin_unlock_irqrestore(&softib_lock, flags);
	return ret;
}
