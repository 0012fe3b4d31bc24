// SPDX-License-Identifier: GPL-2.0-only
/*
 * CQs as the storage protocols have them. One that is shared outlives each of its QPs, so no
 * completion of a QP may be left in it once that QP's contexts are freed.
 */

#include <linux/delay.h>

#include "verbs/core_cq.h"
#include "verbs/cq.h"

#define POLL_BUDGET	64

/* A CQ that has been polled for this long without a pause has been read through many times. */
#define BUSY_JIFFIES	(10 * HZ)

int kcmping_core_cq_alloc(struct kcmping_core_cq *cq, struct ib_device *ibdev, u32 cqes,
			  u32 vector, enum ib_poll_context context)
{
	struct ib_cq *ibcq = ib_alloc_cq(ibdev, NULL, cqes, vector % ibdev->num_comp_vectors,
					 context);

	if (!IS_ERR(ibcq))
		cq->cq = ibcq;
	return PTR_ERR_OR_ZERO(ibcq);
}

/* Take room in a softirq CQ, which the kernel's own protocols may be using too. */
int kcmping_core_cq_from_pool(struct kcmping_core_cq *cq, struct ib_device *ibdev, u32 cqes,
			      u32 vector)
{
	struct ib_cq *ibcq = ib_cq_pool_get(ibdev, cqes, vector, IB_POLL_SOFTIRQ);

	if (!IS_ERR(ibcq))
		*cq = (struct kcmping_core_cq) { .cq = ibcq, .pooled_cqes = cqes };
	return PTR_ERR_OR_ZERO(ibcq);
}

/* Share the workqueue CQ of @owner, if that has one. It has to be put after @cq. */
void kcmping_core_cq_borrow(struct kcmping_core_cq *cq, const struct kcmping_core_cq *owner)
{
	*cq = (struct kcmping_core_cq) { .cq = owner->cq, .borrowed = owner->cq };
}

/* If it is for direct polling, do that. Return whether it had completions. */
bool kcmping_core_cq_poll(struct kcmping_core_cq *cq)
{
	return cq->cq && cq->cq->poll_ctx == IB_POLL_DIRECT &&
	       ib_process_cq_direct(cq->cq, POLL_BUDGET);
}

/* If a workqueue polls it: wait until the handlers of all that it has now have returned. */
void kcmping_core_cq_flush(struct kcmping_core_cq *cq)
{
	bool queued = !cq->cq || cq->cq->poll_ctx != IB_POLL_WORKQUEUE;

	/* A flush can miss work that another CPU is just queueing, but not this thread's. */
	while (!queued) {
		queued = queue_work(cq->cq->comp_wq, &cq->cq->work);
		flush_work(&cq->cq->work);
		cond_resched();
	}
}

/* Have the core poll, as after an interrupt. The CQ stays scheduled until little is in it. */
static void await_pass(struct ib_cq *ibcq)
{
	unsigned long deadline = jiffies + BUSY_JIFFIES;

	local_bh_disable();
	ibcq->comp_handler(ibcq, ibcq->cq_context);
	local_bh_enable();
	while (test_bit(IRQ_POLL_F_SCHED, &ibcq->iop.state) && time_before(jiffies, deadline))
		usleep_range(50, 200);
}

/**
 * kcmping_core_cq_put() - let go of a CQ, once the QP that used it has been destroyed
 * @cq: which may never have been got
 * @drained: every work request of that QP has been through its handler
 *
 * No handler of that QP is called after this.
 */
void kcmping_core_cq_put(struct kcmping_core_cq *cq, bool drained)
{
	if (cq->borrowed) {
		kcmping_core_cq_flush(cq);
	} else if (cq->pooled_cqes) {
		/* The first pass may have polled for the last time before the QP was destroyed. */
		for (int passes = drained ? 0 : 2; passes; passes--)
			await_pass(cq->cq);
		ib_cq_pool_put(cq->cq, cq->pooled_cqes);
	} else if (cq->cq) {
		kcmping_free_core_cq(cq->cq);
	}
}
