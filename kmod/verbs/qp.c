// SPDX-License-Identifier: GPL-2.0-only
/* A QP and its two queues: what they cost, setting them up, and draining them. */

#include "base/trace.h"
#include "verbs/footprint.h"
#include "verbs/qp.h"

#define HANDLER_TIMEOUT_NS	(20 * NSEC_PER_MSEC)

/* What a driver's ring holds for a send, apart from inline data; and for a receive or a READ. */
#define SEND_ENTRY_BYTES	256
#define ENTRY_BYTES		128

/* The send queue has one entry more, for the drain. */
u32 kcmping_plan_cqes(const struct kcmping_plan *plan)
{
	return plan->send_wrs + 1 + kcmping_rq_size(plan->messages);
}

/* mlx5 also keeps 20 bytes of metadata for each 64 bytes of its send ring. */
static u64 qp_footprint(const struct kcmping_plan *plan)
{
	u32 data = max_t(u32, plan->max_inline, (plan->send_sges ?: 1) * sizeof(struct ib_sge));
	u64 sends = kcmping_ring_bytes(plan->send_wrs + 1, SEND_ENTRY_BYTES + data);

	return sends + div_u64(sends, 3) +
	       kcmping_ring_bytes(kcmping_rq_size(plan->messages), ENTRY_BYTES) +
	       2 * kcmping_ring_bytes(min_t(u32, plan->reads, U8_MAX), ENTRY_BYTES);
}

/* The most that a plan's QP and buffers take. Its CQ depends on the wait mode too. */
u64 kcmping_plan_bytes(const struct kcmping_plan *plan)
{
	return qp_footprint(plan) + kcmping_rq_footprint(plan->messages) +
	       kcmping_sq_footprint(plan->send_wrs, plan->send_msgs, plan->chain) +
	       plan->buffer_bytes;
}

static void drain_done(struct kcmping_cqe *cqe, const struct ib_wc *wc)
{
	container_of(cqe, struct kcmping_qp, drain_cqe)->draining = false;
}

/*
 * Everything but @qp->ibqp, which is the CM's to create. @qp starts out zeroed,
 * and its queues are to be freed even if this fails.
 */
int kcmping_qp_init(struct kcmping_qp *qp, const struct kcmping_port *port,
		    const struct kcmping_plan *plan)
{
	qp->sq.failed = &qp->failed;
	qp->rq.failed = &qp->failed;
	kcmping_cqe_init(&qp->drain_cqe, drain_done);

	return kcmping_sq_init(&qp->sq, port, plan->send_wrs, plan->send_msgs, plan->chain) ?:
	       kcmping_rq_init(&qp->rq, port->ibdev, plan->messages);
}

void kcmping_qp_init_attr(const struct kcmping_qp *qp, const struct kcmping_cq *cq,
			  const struct kcmping_plan *plan, struct ib_qp_init_attr *attr)
{
	*attr = (struct ib_qp_init_attr) {
		.send_cq = cq->cq,
		.recv_cq = cq->cq,
		.cap = {
			.max_send_wr = qp->sq.size + 1,
			.max_recv_wr = qp->rq.size,
			.max_send_sge = 1,
			.max_recv_sge = plan->bodies == 1 ? 2 : 1,
		},
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
	};
}

/* Post receives before the peer can send. @qp->ibqp must be set, and in INIT. */
int kcmping_qp_start(struct kcmping_qp *qp, const struct kcmping_plan *plan, u32 max_inline)
{
	qp->sq.qp = qp->ibqp;
	qp->sq.max_inline = max_inline;
	qp->rq.qp = qp->ibqp;
	qp->rq.held_back = plan->bodies;
	return kcmping_rq_post(&qp->rq, plan->bodies ? 1 : qp->rq.size);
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

int kcmping_qp_stop(struct ib_qp *ibqp)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	return ib_modify_qp(ibqp, &attr, IB_QP_STATE);
}

/* On a QP that has been stopped, this is flushed after all the other sends. */
int kcmping_qp_post_marker(struct ib_qp *ibqp, struct ib_cqe *cqe)
{
	struct ib_rdma_wr marker = {
		.wr.wr_cqe = cqe,
		.wr.opcode = IB_WR_RDMA_WRITE,
		.wr.send_flags = IB_SEND_SIGNALED,
	};

	return ib_post_send(ibqp, &marker.wr, NULL);
}

/*
 * Stop the QP and wait until the device has given back all its work. This is
 * ib_drain_qp() for CQs that the core does not poll, with a deadline.
 */
void kcmping_qp_drain(struct kcmping_qp *qp, struct kcmping_cq *cq)
{
	ktime_t deadline = kcmping_deadline(KCMPING_DRAIN_TIMEOUT_NS);
	bool owes_handler = false;

	if (kcmping_qp_stop(qp->ibqp))
		return;

	/* Receives complete one by one; sends need a marker behind them. */
	if (qp->sq.room < qp->sq.size)
		qp->draining = !kcmping_qp_post_marker(qp->ibqp, &qp->drain_cqe.ib);

	while (qp->draining || qp->rq.posted) {
		if (kcmping_cq_poll(cq) > 0)
			owes_handler = true;
		else if (!kcmping_cq_arm(cq))
			owes_handler = false;
		else if (kcmping_wait_in_teardown(cq->waiter, deadline))
			return;
		cond_resched();
	}
	if (owes_handler)
		await_handler(cq);
}

/* This is what ends the device's access to memory. */
void kcmping_qp_destroy(struct kcmping_qp *qp)
{
	if (qp->ibqp) {
		trace_kcmping_destroy_qp(qp->ibqp->qp_num, qp->rq.posted, qp->draining);
		ib_destroy_qp(qp->ibqp);
	}
}

/* Call this only when no completion can refer to a context in either queue. */
void kcmping_qp_free_queues(struct kcmping_qp *qp)
{
	kcmping_rq_destroy(&qp->rq);
	kcmping_sq_destroy(&qp->sq);
}
