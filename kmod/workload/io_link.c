// SPDX-License-Identifier: GPL-2.0-only
/* An I/O queue as its link sees it: creating it, draining it and freeing it. */

#include "workload/io_queue.h"

/* How often a drain looks at CQs that nothing else polls. */
#define DRAIN_POLL_NS (100 * NSEC_PER_USEC)

static struct kcmping_io_queue *queue_of(const struct kcmping_link *link)
{
	return container_of(link->own_queues, struct kcmping_io_queue, own);
}

static enum ib_poll_context poll_context(const struct kcmping_link *link)
{
	enum kcmping_wait_mode mode = link->test.wait;

	if (kcmping_link_is_server(link))
		return IB_POLL_WORKQUEUE;
	if (mode == KCMPING_WAIT_POLL)
		return IB_POLL_DIRECT;
	if (mode == KCMPING_WAIT_AUTO || mode == KCMPING_WAIT_EVENT)
		mode = kcmping_profile_of(&link->test)->client_wait;
	return mode == KCMPING_WAIT_SOFTIRQ ? IB_POLL_SOFTIRQ : IB_POLL_WORKQUEUE;
}

/* Verifying takes long, and would hold up the kernel's own users of a pooled CQ. */
static int get_cqs(struct kcmping_io_queue *queue)
{
	const struct kcmping_io_shape *shape = &queue->shape;
	struct kcmping_link *link = queue->link;
	struct ib_device *ibdev = link->id->dev.ibdev;
	enum ib_poll_context context = poll_context(link);
	u32 vector = kcmping_link_vector(link), both = shape->send_cqes + shape->recv_cqes;

	if (!shape->one_cq)
		return kcmping_core_cq_alloc(&queue->send_cq, ibdev, shape->send_cqes, vector,
					     context) ?:
		       kcmping_core_cq_alloc(&queue->recv_cq, ibdev, shape->recv_cqes, vector + 1,
					     context);
	if (queue->pool)
		return 0;
	if (context == IB_POLL_SOFTIRQ && !link->test.verify)
		return kcmping_core_cq_from_pool(&queue->send_cq, ibdev, both, vector);
	return kcmping_core_cq_alloc(&queue->send_cq, ibdev, both, vector, context);
}

static int create(struct kcmping_link *link, struct ib_qp_init_attr *attr)
{
	struct kcmping_io_queue *queue = queue_of(link);
	const struct kcmping_io_shape *shape = &queue->shape;
	struct kcmping_endpoint *ep;
	int ret;

	if (queue->pool) {
		attr->srq = kcmping_io_pool_open(queue);
	} else {
		ep = kcmping_endpoint_create_bare(kcmping_link_port(link), link->waiter);
		if (IS_ERR(ep))
			return PTR_ERR(ep);
		link->ep = ep;
	}

	ret = get_cqs(queue);
	attr->send_cq = queue->send_cq.cq;
	attr->recv_cq = kcmping_io_recv_cq(queue);
	attr->cap.max_send_wr = shape->send_wrs;
	attr->cap.max_send_sge = shape->send_sges;
	attr->cap.max_rdma_ctxs = shape->rdma_ctxs;
	if (!shape->has_srq) {
		attr->cap.max_recv_wr = shape->receives;
		attr->cap.max_recv_sge = 1 + shape->splits_receives;
	}
	return ret;
}

static void receive_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct kcmping_io_recv *recv = container_of(wc->wr_cqe, struct kcmping_io_recv, cqe);

	kcmping_io_queue_receive(recv->ring->queue, recv, wc);
}

static int add_own_receives(struct kcmping_io_queue *queue)
{
	struct kcmping_io_ring *ring;
	u32 i;

	ring = kcmping_io_ring_create(&queue->shape, queue->qp->pd, receive_done);
	if (IS_ERR(ring))
		return PTR_ERR(ring);
	ring->queue = queue;
	queue->ring = ring;

	spin_lock_bh(&queue->lock);
	for (i = 0; i < ring->count; i++)
		kcmping_io_queue_repost(queue, &ring->recvs[i]);
	spin_unlock_bh(&queue->lock);
	return 0;
}

static int start(struct kcmping_link *link)
{
	struct kcmping_io_queue *queue = queue_of(link);
	int ret;

	queue->qp = link->qp.ibqp;
	ret = kcmping_msg_bufs_init(&queue->msgs, queue->qp->device, queue->shape.slots,
				    DMA_TO_DEVICE) ?:
	      queue->side->start(queue) ?:
	      (queue->shape.has_srq ? kcmping_io_pool_add_receives(queue) :
				      add_own_receives(queue));
	if (ret && !link->err.reason)
		return kcmping_link_fail_allocation(link, ret, "allocate a buffer");
	return ret ?: kcmping_io_queue_check(queue);
}

static void collect(struct kcmping_link *link)
{
	struct kcmping_io_queue *queue = queue_of(link);

	spin_lock_bh(&queue->lock);
	link->qp.failed = queue->failed;
	link->qp.rq.total = queue->has_received;
	spin_unlock_bh(&queue->lock);
}

static void stop(struct kcmping_link *link)
{
	struct kcmping_io_queue *queue = queue_of(link);

	spin_lock_bh(&queue->lock);
	queue->stopped = true;
	queue->closing = true;
	spin_unlock_bh(&queue->lock);

	collect(link);
	if (queue->pool)
		kcmping_io_pool_leave(queue);
	queue->side->stop(queue);
}

static void marker_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct kcmping_io_queue *queue = container_of(wc->wr_cqe, typeof(*queue), marker_cqe);

	spin_lock_bh(&queue->lock);
	queue->has_sent = false;
	kcmping_waiter_wake(queue->link->waiter);
	spin_unlock_bh(&queue->lock);
}

static bool is_drained(struct kcmping_io_queue *queue)
{
	bool drained;

	spin_lock_bh(&queue->lock);
	drained = !queue->has_sent && !queue->recvs_posted;
	spin_unlock_bh(&queue->lock);
	return drained;
}

/* This is ib_drain_qp() with a deadline. Nothing else posts to a queue that has stopped. */
static void drain(struct kcmping_link *link)
{
	ktime_t deadline = kcmping_deadline(KCMPING_DRAIN_TIMEOUT_NS);
	struct kcmping_io_queue *queue = queue_of(link);
	bool polls = poll_context(link) == IB_POLL_DIRECT;

	if (!queue->qp || kcmping_qp_stop(queue->qp))
		return;
	if (queue->has_sent && kcmping_qp_post_marker(queue->qp, &queue->marker_cqe))
		return;

	while (!is_drained(queue) && ktime_before(ktime_get(), deadline))
		if (!kcmping_io_queue_poll(queue))
			kcmping_wait_in_teardown(link->waiter, polls ?
						 kcmping_deadline(DRAIN_POLL_NS) : deadline);
}

static void destroy(struct kcmping_link *link)
{
	struct kcmping_io_queue *queue = queue_of(link);

	if (queue->qp)
		queue->side->reclaim(queue);
	kcmping_qp_destroy(&link->qp);

	kcmping_core_cq_put(&queue->recv_cq, is_drained(queue));
	kcmping_core_cq_put(&queue->send_cq, is_drained(queue));
	if (queue->pool)
		kcmping_io_pool_put(queue->pool);
	if (queue->ring)
		kcmping_io_ring_destroy(queue->ring);
	kcmping_msg_bufs_destroy(&queue->msgs);
	queue->side->free(queue);
}

static const struct kcmping_queue_ops queue_ops = {
	.create		= create,
	.start		= start,
	.collect	= collect,
	.stop		= stop,
	.drain		= drain,
	.destroy	= destroy,
};

/* @link has been planned, and takes over @queue, which starts out zeroed. */
void kcmping_io_queue_init(struct kcmping_io_queue *queue, const struct kcmping_io_side *side,
			   struct kcmping_link *link)
{
	queue->own.ops = &queue_ops;
	queue->side = side;
	queue->link = link;
	queue->err.phase = KCMPING_PHASE_TRANSFER;
	queue->marker_cqe.done = marker_done;
	kcmping_io_cqe_init(&queue->kick_cqe, queue, "write");
	spin_lock_init(&queue->lock);
	kcmping_io_shape(&queue->shape, &link->test, link->settings->role, kcmping_link_port(link));

	link->own_queues = &queue->own;
	link->rank = link->test.index;
}
