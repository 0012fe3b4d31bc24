// SPDX-License-Identifier: GPL-2.0-only
/* A running I/O queue: posting to it, and passing its failures from the handlers to its owner. */

#include "workload/io_queue.h"

static void stop_and_wake(struct kcmping_io_queue *queue)
{
	queue->stopped = true;
	kcmping_waiter_wake(queue->link->waiter);
}

/* Stop the queue, and return where to say why. Only the first reason is kept. */
struct kcmping_error *kcmping_io_queue_fail(struct kcmping_io_queue *queue)
{
	lockdep_assert_held(&queue->lock);

	stop_and_wake(queue);
	return &queue->err;
}

/* @what completes "cannot ...". */
void kcmping_io_queue_fail_call(struct kcmping_io_queue *queue, int errno, const char *what)
{
	lockdep_assert_held(&queue->lock);

	if (queue->stopped)
		return;

	/* siw refuses work while its QP is closing, where others would flush it. */
	if (errno == -ENOTCONN) {
		queue->failed = (struct kcmping_failed_wc) { IB_WC_WR_FLUSH_ERR, "send" };
	} else {
		queue->call_errno = errno;
		queue->call = what;
	}
	stop_and_wake(queue);
}

/* Every handler starts with this. Return whether it is to go on with the I/O. */
bool kcmping_io_queue_completed(struct kcmping_io_queue *queue, const struct ib_wc *wc,
				const char *opcode)
{
	lockdep_assert_held(&queue->lock);

	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		kcmping_failed_wc_note(&queue->failed, wc, opcode);
		stop_and_wake(queue);
	}
	return !queue->stopped;
}

static void quiet_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct kcmping_io_cqe *cqe = container_of(wc->wr_cqe, struct kcmping_io_cqe, cqe);
	struct kcmping_io_queue *queue = cqe->queue;

	spin_lock_bh(&queue->lock);
	kcmping_io_queue_completed(queue, wc, cqe->opcode);
	spin_unlock_bh(&queue->lock);
}

void kcmping_io_cqe_init(struct kcmping_io_cqe *cqe, struct kcmping_io_queue *queue,
			 const char *opcode)
{
	*cqe = (struct kcmping_io_cqe) { { quiet_done }, queue, opcode };
}

void kcmping_io_queue_post(struct kcmping_io_queue *queue, const struct ib_send_wr *first)
{
	int ret;

	lockdep_assert_held(&queue->lock);

	if (unlikely(queue->stopped))
		return;

	queue->has_sent = true;
	ret = ib_post_send(queue->qp, first, NULL);
	if (unlikely(ret))
		kcmping_io_queue_fail_call(queue, ret, "post a work request");
}

void kcmping_io_queue_repost(struct kcmping_io_queue *queue, struct kcmping_io_recv *recv)
{
	struct ib_recv_wr wr;
	int ret;

	lockdep_assert_held(&queue->lock);

	if (unlikely(queue->stopped))
		return;

	if (queue->shape.has_srq) {
		ret = kcmping_io_pool_post(recv);
	} else {
		kcmping_io_recv_prepare(recv, &wr);
		ret = ib_post_recv(queue->qp, &wr, NULL);
		queue->recvs_posted += !ret;
	}
	if (unlikely(ret))
		kcmping_io_queue_fail_call(queue, ret, "post receives");
}

/* A receive of the queue's QP has completed, well or not. */
void kcmping_io_queue_receive(struct kcmping_io_queue *queue, struct kcmping_io_recv *recv,
			      const struct ib_wc *wc)
{
	spin_lock_bh(&queue->lock);
	queue->recvs_posted -= !queue->shape.has_srq;
	if (unlikely(!queue->has_received || queue->closing)) {
		/* A first message can stand in for a lost RTU, and a drain awaits the last. */
		queue->has_received |= wc->status == IB_WC_SUCCESS;
		kcmping_waiter_wake(queue->link->waiter);
	}

	if (likely(kcmping_io_queue_completed(queue, wc, "recv"))) {
		kcmping_io_recv_open(recv, wc, kcmping_io_test(queue)->verify ? U32_MAX :
					       queue->shape.head_len);
		queue->side->receive(queue, recv, wc);
	}
	spin_unlock_bh(&queue->lock);
}

/* Fail if the queue or its link has, or if the job is stopped. */
int kcmping_io_queue_check(struct kcmping_io_queue *queue)
{
	struct kcmping_link *link = queue->link;
	int errno;

	spin_lock_bh(&queue->lock);
	errno = queue->call_errno;
	if (unlikely(queue->err.reason) && !link->err.reason)
		link->err = queue->err;
	spin_unlock_bh(&queue->lock);

	if (link->err.reason)
		return -EIO;
	return errno ? kcmping_link_fail_call(link, errno, queue->call) : kcmping_link_poll(link);
}

/* If its CQs are for direct polling, do that. Return whether they had completions. */
bool kcmping_io_queue_poll(struct kcmping_io_queue *queue)
{
	bool sent = kcmping_core_cq_poll(&queue->send_cq);

	return kcmping_core_cq_poll(&queue->recv_cq) || sent;
}

/* Post an empty WRITE, for a server that has overlooked the first command (see silence.c). */
void kcmping_io_queue_kick(struct kcmping_io_queue *queue)
{
	struct ib_sge blank = {};
	struct ib_rdma_wr kick = {
		.wr.wr_cqe = &queue->kick_cqe.cqe,
		.wr.sg_list = &blank,
		.wr.opcode = IB_WR_RDMA_WRITE,
		.wr.send_flags = IB_SEND_SIGNALED,
		.rkey = KCMPING_EMPTY_RKEY,
	};

	spin_lock_bh(&queue->lock);
	kcmping_io_queue_post(queue, &kick.wr);
	spin_unlock_bh(&queue->lock);
}

/*
 * Post no more, and leave the I/Os in flight as they are. Damage or a bad message that has
 * been found goes into @result now, since whatever has ended the run must not hide that.
 */
void kcmping_io_queue_halt(struct kcmping_io_queue *queue, struct kcmping_result *result)
{
	bool found;

	spin_lock_bh(&queue->lock);
	queue->stopped = true;
	found = queue->err.reason;
	spin_unlock_bh(&queue->lock);

	if (found)
		kcmping_result_fail(result, &queue->err);
}
