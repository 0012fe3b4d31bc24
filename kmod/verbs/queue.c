// SPDX-License-Identifier: GPL-2.0-only
/* A QP with its CQ, PD and buffers: setting up, polling, draining, freeing. */

#include "base/trace.h"
#include "verbs/footprint.h"
#include "verbs/queue.h"

/* A flush is local and quick. This only bounds a driver that has lost one. */
#define DRAIN_TIMEOUT_NS	(500 * NSEC_PER_MSEC)
#define HANDLER_TIMEOUT_NS	(20 * NSEC_PER_MSEC)

/* What a driver's ring holds for a send, apart from inline data; and for a receive or a READ. */
#define SEND_ENTRY_BYTES	256
#define ENTRY_BYTES		128

/* The send queue has one entry more, for the drain. */
u32 kcmping_plan_cqes(const struct kcmping_plan *plan)
{
	return plan->send_wrs + 1 + kcmping_rq_size(plan->messages);
}

/* mlx5 also keeps 20 bytes of notes for each 64 of its send ring. */
static u64 qp_footprint(const struct kcmping_plan *plan)
{
	u64 sends = kcmping_ring_bytes(plan->send_wrs + 1,
				       SEND_ENTRY_BYTES + max_t(u32, plan->max_inline,
								sizeof(struct ib_sge)));

	return sends + div_u64(sends, 3) +
	       kcmping_ring_bytes(kcmping_rq_size(plan->messages), ENTRY_BYTES) +
	       2 * kcmping_ring_bytes(min_t(u32, plan->reads, U8_MAX), ENTRY_BYTES);
}

/* The most that a plan's QP and buffers take. Its CQ depends on the wait mode too. */
u64 kcmping_plan_bytes(const struct kcmping_plan *plan)
{
	return qp_footprint(plan) + kcmping_rq_footprint(plan->messages) +
	       kcmping_sq_footprint(plan->send_wrs, plan->send_cells, plan->chain) +
	       plan->buffer_bytes;
}

/*
 * Everything but the QP, which is the CM's to create. @queue starts out zeroed
 * but for its charge, and is to be destroyed even if this fails.
 */
int kcmping_queue_init(struct kcmping_queue *queue, struct ib_device *ibdev,
		       const struct kcmping_plan *plan, u32 vector, enum kcmping_wait_mode mode,
		       struct kcmping_waiter *waiter)
{
	struct ib_pd *pd = ib_alloc_pd(ibdev, 0);

	if (IS_ERR(pd))
		return PTR_ERR(pd);

	queue->pd = pd;
	INIT_LIST_HEAD(&queue->bufs);
	kcmping_cq_init_cqe(&queue->drain_cqe);

	return kcmping_cq_init(&queue->cq, ibdev, kcmping_plan_cqes(plan), vector, mode, waiter) ?:
	       kcmping_sq_init(&queue->sq, ibdev, plan->send_wrs, plan->send_cells, plan->chain) ?:
	       kcmping_rq_init(&queue->rq, ibdev, plan->messages);
}

void kcmping_queue_qp_attr(const struct kcmping_queue *queue, const struct kcmping_plan *plan,
			   struct ib_qp_init_attr *attr)
{
	*attr = (struct ib_qp_init_attr) {
		.send_cq = queue->cq.cq,
		.recv_cq = queue->cq.cq,
		.cap = {
			.max_send_wr = queue->sq.size + 1,
			.max_recv_wr = queue->rq.size,
			.max_send_sge = 1,
			.max_recv_sge = plan->bodies ? 2 : 1,
		},
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
	};
}

/* With @queue->qp set and in INIT: post receives, before the peer can send. */
int kcmping_queue_start(struct kcmping_queue *queue, const struct kcmping_plan *plan,
			u32 max_inline)
{
	queue->sq.qp = queue->qp;
	queue->sq.max_inline = max_inline;
	queue->rq.qp = queue->qp;
	queue->rq.held_back = plan->bodies;
	return kcmping_rq_post(&queue->rq, plan->bodies ? 1 : queue->rq.size);
}

/* The buffer lasts as long as the queue, so no work request can outlive it. */
struct kcmping_buf *kcmping_queue_add_buf(struct kcmping_queue *queue,
					  const struct kcmping_buf_attr *attr)
{
	struct kcmping_buf *buf = kcmping_buf_create(queue->pd, attr);

	if (!IS_ERR(buf))
		list_add(&buf->node, &queue->bufs);
	return buf;
}

static const char *opcode_name(enum ib_wr_opcode opcode)
{
	switch (opcode) {
	case IB_WR_SEND:
	case IB_WR_SEND_WITH_INV:
		return "send";
	case IB_WR_RDMA_WRITE:
		return "write";
	case IB_WR_RDMA_READ:
	case IB_WR_RDMA_READ_WITH_INV:
		return "read";
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		return "atomic";
	case IB_WR_REG_MR:
		return "reg_mr";
	default:
		return "local_inv";
	}
}

/* A failed completion has no opcode. For an unsignalled one, the latest is the best guess. */
static void note_failure(struct kcmping_queue *queue, const struct ib_wc *wc)
{
	const char *opcode = "recv";

	/* A receive posted now would only be flushed, and make room for another. */
	queue->rq.held_back = true;
	if (wc->wr_cqe == &queue->rq.cqe)
		queue->rq.posted--;
	else
		opcode = opcode_name(container_of(wc->wr_cqe, struct kcmping_ticket, cqe)->opcode);

	/* The two queues flush in no order, so the cause can follow its effects. */
	if (queue->failed.status &&
	    (queue->failed.status != IB_WC_WR_FLUSH_ERR || wc->status == IB_WC_WR_FLUSH_ERR))
		return;
	queue->failed = (struct kcmping_failed_wc) { wc->status, opcode, wc->vendor_err };
}

/*
 * Apply a batch of completions to the two queues' counters, and return how
 * many there were. The caller learns of a failure from @queue->failed.
 */
int kcmping_queue_poll(struct kcmping_queue *queue)
{
	int i, count = kcmping_cq_poll(&queue->cq, queue->wcs, KCMPING_POLL_BATCH);

	for (i = 0; i < count; i++) {
		const struct ib_wc *wc = &queue->wcs[i];
		struct ib_cqe *cqe = wc->wr_cqe;

		if (unlikely(cqe == &queue->drain_cqe))
			queue->draining = false;
		else if (unlikely(!cqe))
			continue;
		else if (unlikely(wc->status != IB_WC_SUCCESS))
			note_failure(queue, wc);
		else if (cqe == &queue->rq.cqe)
			kcmping_rq_complete(&queue->rq, wc);
		else if (cqe != &queue->sq.unsignalled.cqe)
			kcmping_sq_complete(&queue->sq,
					    container_of(cqe, struct kcmping_ticket, cqe));
	}
	return count;
}

/*
 * On 6.1 rxe notifies from a tasklet that destroying the CQ does not wait for.
 * If the flush has set one off, let it run first.
 */
static void await_handler(struct kcmping_cq *cq)
{
	ktime_t deadline = kcmping_deadline(HANDLER_TIMEOUT_NS);

	while (READ_ONCE(cq->armed) && !kcmping_wait_in_teardown(cq->waiter, deadline))
		;
}

/*
 * Stop the QP and wait until the device has given back all its work. This is
 * ib_drain_qp() for CQs that the core does not poll, with a deadline.
 */
void kcmping_queue_drain(struct kcmping_queue *queue)
{
	struct ib_rdma_wr marker = {
		.wr.wr_cqe = &queue->drain_cqe,
		.wr.opcode = IB_WR_RDMA_WRITE,
		.wr.send_flags = IB_SEND_SIGNALED,
	};
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };
	ktime_t deadline = kcmping_deadline(DRAIN_TIMEOUT_NS);
	bool owes_handler = false;

	if (ib_modify_qp(queue->qp, &attr, IB_QP_STATE))
		return;

	/* Receives complete one by one; sends need a marker behind them. */
	if (queue->sq.room < queue->sq.size)
		queue->draining = !ib_post_send(queue->qp, &marker.wr, NULL);

	while (queue->draining || queue->rq.posted) {
		if (kcmping_queue_poll(queue) > 0)
			owes_handler = true;
		else if (!kcmping_cq_arm(&queue->cq))
			owes_handler = false;
		else if (kcmping_wait_in_teardown(queue->cq.waiter, deadline))
			return;
		cond_resched();
	}
	if (owes_handler)
		await_handler(&queue->cq);
}

/* Destroying the QP is what ends the device's access to memory, so it comes first. */
static void free_objects(struct kcmping_queue *queue)
{
	struct kcmping_buf *buf, *next;

	if (queue->qp) {
		trace_kcmping_destroy_qp(queue->qp->qp_num, queue->rq.posted, queue->draining);
		ib_destroy_qp(queue->qp);
	}
	kcmping_cq_destroy(&queue->cq);
	list_for_each_entry_safe(buf, next, &queue->bufs, node) {
		kcmping_buf_destroy(buf);
		cond_resched();
	}
	kcmping_rq_destroy(&queue->rq);
	kcmping_sq_destroy(&queue->sq);
	ib_dealloc_pd(queue->pd);
}

/* On any thread, and perhaps after the job has gone. */
void kcmping_queue_destroy(struct kcmping_queue *queue)
{
	if (queue->pd)
		free_objects(queue);
	kcmping_charge_release(&queue->charge);
}
