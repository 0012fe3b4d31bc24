// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a server's queues share: a PD, and a CQ or an SRQ or both. A pool serves a few queues of
 * one client that have the same completion vector. Each queue brings the SRQ a receive for
 * every command that it may have in flight, so iWARP never finds that empty.
 *
 * The RDMA core's pool of CQs is no place for a client's work. The core never frees what a
 * client has made it allocate, and nvmet polls those CQs from any thread as it drains an SRQ.
 */

#include <linux/hashtable.h>

#include "workload/io_queue.h"

/* The most that a driver's ring has for one receive. */
#define ENTRY_BYTES 128

/* Each queue that uses it has a reference, and a reference to the device. */
struct kcmping_io_pool {
	struct kref ref;
	struct kcmping_endpoint *ep;
	struct kcmping_core_cq cq;
	struct ib_srq *srq;
	u32 room;			/* for more queues; covered by the lock of their group */

	struct mutex rings_lock;	/* covers the next two */
	struct list_head rings;
	struct kcmping_charge charge;

	spinlock_t lock;		/* covers queues */
	DECLARE_HASHTABLE(queues, 4);
};

static u32 cq_size(const struct kcmping_io_shape *shape)
{
	return shape->one_cq ? shape->pool_size * (shape->send_cqes + shape->recv_cqes) : 0;
}

static u32 srq_size(const struct kcmping_io_shape *shape)
{
	return shape->has_srq ? shape->pool_size * shape->receives : 0;
}

/* Without the receives. Every queue is charged this, as any may have to start a pool. */
u64 kcmping_io_pool_footprint(const struct kcmping_io_shape *shape)
{
	return kcmping_heap_bytes(sizeof(struct kcmping_io_pool)) +
	       kcmping_cq_footprint(cq_size(shape), KCMPING_WAIT_EVENT) +
	       kcmping_ring_bytes(srq_size(shape), ENTRY_BYTES);
}

/* What a queue adds to a pool outlives its link, and so does the charge for that. */
static void take_charge(struct kcmping_io_queue *queue, u64 bytes)
{
	kcmping_charge_move(&queue->pool->charge, &queue->link->charge, bytes);
}

static bool is_alike(const struct kcmping_io_queue *a, const struct kcmping_io_queue *b)
{
	return kcmping_link_port(a->link) == kcmping_link_port(b->link) &&
	       kcmping_link_vector(a->link) == kcmping_link_vector(b->link) &&
	       !memcmp(&a->shape, &b->shape, sizeof(a->shape));
}

/* Let @queue into the pool of @other, which is in the same group, if that suits it. */
bool kcmping_io_pool_share(struct kcmping_io_queue *queue, const struct kcmping_io_queue *other)
{
	struct kcmping_io_pool *pool = other->pool;

	if (!pool || !pool->room || READ_ONCE(other->stopped) || !is_alike(queue, other))
		return false;

	kref_get(&pool->ref);
	pool->room--;
	queue->pool = pool;
	return true;
}

static int create_srq(struct kcmping_io_pool *pool, const struct kcmping_io_shape *shape)
{
	struct ib_srq_init_attr attr = {
		.attr = { .max_wr = srq_size(shape), .max_sge = 1 + shape->splits_receives },
		.srq_type = IB_SRQT_BASIC,
	};
	struct ib_srq *srq = ib_create_srq(pool->ep->pd, &attr);

	if (!IS_ERR(srq))
		pool->srq = srq;
	return PTR_ERR_OR_ZERO(srq);
}

/* Unless queue->pool is left NULL, it is to be put even if this fails. */
int kcmping_io_pool_create(struct kcmping_io_queue *queue)
{
	struct kcmping_io_pool *pool = kzalloc(sizeof(*pool), GFP_KERNEL);
	const struct kcmping_io_shape *shape = &queue->shape;
	struct kcmping_link *link = queue->link;
	int ret;

	if (!pool)
		return -ENOMEM;

	pool->ep = kcmping_endpoint_create_bare(kcmping_link_port(link), link->waiter);
	ret = PTR_ERR_OR_ZERO(pool->ep);
	if (ret) {
		kfree(pool);
		return ret;
	}

	kref_init(&pool->ref);
	mutex_init(&pool->rings_lock);
	INIT_LIST_HEAD(&pool->rings);
	spin_lock_init(&pool->lock);
	hash_init(pool->queues);
	pool->room = shape->pool_size - 1;
	queue->pool = pool;
	take_charge(queue, kcmping_io_pool_footprint(shape));

	if (shape->one_cq)
		ret = kcmping_core_cq_alloc(&pool->cq, link->id->dev.ibdev, cq_size(shape),
					    kcmping_link_vector(link), IB_POLL_WORKQUEUE);
	return ret || !shape->has_srq ? ret : create_srq(pool, shape);
}

/* Give the queue what it shares. Return the SRQ for its QP, or NULL. */
struct ib_srq *kcmping_io_pool_open(struct kcmping_io_queue *queue)
{
	struct kcmping_io_pool *pool = queue->pool;

	queue->link->ep = kcmping_endpoint_get(pool->ep);
	kcmping_core_cq_borrow(&queue->send_cq, &pool->cq);
	return pool->srq;
}

int kcmping_io_pool_post(struct kcmping_io_recv *recv)
{
	struct ib_recv_wr wr;

	kcmping_io_recv_prepare(recv, &wr);
	return ib_post_srq_recv(recv->ring->pool->srq, &wr, NULL);
}

/*
 * A completion can outlast its QP, so @qp is only compared. The queue that is found is not
 * freed until this handler of its own CQ has returned.
 */
static struct kcmping_io_queue *find_queue(struct kcmping_io_pool *pool, const struct ib_cq *cq,
					   const struct ib_qp *qp)
{
	struct kcmping_io_queue *queue;

	spin_lock(&pool->lock);
	hash_for_each_possible(pool->queues, queue, pool_node, (unsigned long)qp)
		if (queue->qp == qp && kcmping_io_recv_cq(queue) == cq)
			break;
	spin_unlock(&pool->lock);
	return queue;
}

static void receive_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct kcmping_io_recv *recv = container_of(wc->wr_cqe, struct kcmping_io_recv, cqe);
	struct kcmping_io_queue *queue = find_queue(recv->ring->pool, cq, wc->qp);

	/* A receive that a closing queue has used up is not replaced, as the run is over. */
	if (queue)
		kcmping_io_queue_receive(queue, recv, wc);
}

/* Add the queue's share of the receives to the SRQ, and send its commands to it from now on. */
int kcmping_io_pool_add_receives(struct kcmping_io_queue *queue)
{
	struct kcmping_io_pool *pool = queue->pool;
	struct kcmping_io_ring *ring;
	int ret = 0;
	u32 i;

	ring = kcmping_io_ring_create(&queue->shape, pool->ep->pd, receive_done);
	if (IS_ERR(ring))
		return PTR_ERR(ring);
	ring->pool = pool;

	mutex_lock(&pool->rings_lock);
	list_add(&ring->node, &pool->rings);
	take_charge(queue, kcmping_io_ring_footprint(&queue->shape));
	mutex_unlock(&pool->rings_lock);

	spin_lock(&pool->lock);
	hash_add(pool->queues, &queue->pool_node, (unsigned long)queue->qp);
	spin_unlock(&pool->lock);

	for (i = 0; !ret && i < ring->count; i++)
		ret = kcmping_io_pool_post(&ring->recvs[i]);
	return ret;
}

/* Send the queue no more commands, if it has been getting any. */
void kcmping_io_pool_leave(struct kcmping_io_queue *queue)
{
	spin_lock(&queue->pool->lock);
	hash_del(&queue->pool_node);
	spin_unlock(&queue->pool->lock);
}

static void release(struct kref *ref)
{
	struct kcmping_io_pool *pool = container_of(ref, struct kcmping_io_pool, ref);
	struct kcmping_io_ring *ring, *next;

	kcmping_core_cq_put(&pool->cq, true);
	if (pool->srq)
		ib_destroy_srq(pool->srq);
	list_for_each_entry_safe(ring, next, &pool->rings, node) {
		kcmping_io_ring_destroy(ring);
		cond_resched();
	}
	kcmping_endpoint_put(pool->ep);
	kcmping_charge_release(&pool->charge);
	mutex_destroy(&pool->rings_lock);
	kfree(pool);
}

/* A queue calls this once its QP is destroyed and it has let go of its CQs. */
void kcmping_io_pool_put(struct kcmping_io_pool *pool)
{
	kref_put(&pool->ref, release);
}
