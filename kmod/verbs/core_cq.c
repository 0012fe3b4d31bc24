// SPDX-License-Identifier: GPL-2.0-only
/*
 * CQs as the storage protocols have them. A pooled one is shared with those protocols and
 * outlives this module, so no completion of a QP may be left in it once the QP's contexts
 * are freed.
 */

#include <linux/delay.h>

#include "verbs/core_cq.h"

#define POLL_BUDGET	64

/* A CQ that has been polled for this long without a pause has been read through many times. */
#define BUSY_JIFFIES	(10 * HZ)

/* The pool has no CQs for direct polling. @cq starts out zeroed, and is to be put in any case. */
int kcmping_core_cq_get(struct kcmping_core_cq *cq, struct ib_device *ibdev, u32 cqes, u32 vector,
			enum ib_poll_context context, bool pooled)
{
	struct ib_cq *ibcq;

	pooled = pooled && context != IB_POLL_DIRECT;
	if (pooled)
		ibcq = ib_cq_pool_get(ibdev, cqes, vector, context);
	else
		ibcq = ib_alloc_cq(ibdev, NULL, cqes, vector % ibdev->num_comp_vectors, context);
	if (IS_ERR(ibcq))
		return PTR_ERR(ibcq);

	cq->cq = ibcq;
	cq->pooled_cqes = pooled ? cqes : 0;
	return 0;
}

/* If it is for direct polling, do that. Return whether it had completions. */
bool kcmping_core_cq_poll(struct kcmping_core_cq *cq)
{
	return cq->cq && cq->cq->poll_ctx == IB_POLL_DIRECT &&
	       ib_process_cq_direct(cq->cq, POLL_BUDGET);
}

/* Have the core poll, as it does after an interrupt. */
static void kick(struct ib_cq *ibcq)
{
	local_bh_disable();
	ibcq->comp_handler(ibcq, ibcq->cq_context);
	local_bh_enable();
}

/* If a workqueue polls it: wait until the handlers of all that it has now have returned. */
void kcmping_core_cq_flush(struct kcmping_core_cq *cq)
{
	if (cq->cq && cq->cq->poll_ctx == IB_POLL_WORKQUEUE) {
		kick(cq->cq);
		flush_work(&cq->cq->work);
	}
}

/* irq_poll keeps a CQ scheduled until a pass has emptied it. */
static void flush_softirq(struct ib_cq *ibcq)
{
	unsigned long deadline = jiffies + BUSY_JIFFIES;

	kick(ibcq);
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
	if (!cq->pooled_cqes) {
		if (cq->cq)
			ib_free_cq(cq->cq);
		return;
	}

	/* A worker can be preempted in its last handler. Unloading waits only for a softirq. */
	kcmping_core_cq_flush(cq);
	if (!drained && cq->cq->poll_ctx == IB_POLL_SOFTIRQ)
		flush_softirq(cq->cq);
	ib_cq_pool_put(cq->cq, cq->pooled_cqes);
}
