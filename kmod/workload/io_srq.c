// SPDX-License-Identifier: GPL-2.0-only
/*
 * Shared receive queues. One serves those queues of one client that have the same completion
 * vector. Each brings a receive for every command that it may have in flight, so none can
 * starve another, and iWARP never finds the SRQ empty.
 */

#include <linux/hashtable.h>

#include "workload/io_queue.h"

/* The most that a driver's ring has for one receive. */
#define ENTRY_BYTES 128

/* Each queue that uses it has a reference, and a reference to the device. */
struct kcmping_io_srq {
	struct kref ref;
	struct kcmping_endpoint *ep;
	struct ib_srq *ibsrq;
	u32 room;			/* for more receives; covered by the lock of their group */

	struct mutex rings_lock;	/* covers the next two */
	struct list_head rings;
	struct kcmping_charge charge;

	spinlock_t lock;		/* covers queues */
	DECLARE_HASHTABLE(queues, 6);
};

u64 kcmping_io_srq_footprint(const struct kcmping_io_shape *shape)
{
	return kcmping_heap_bytes(sizeof(struct kcmping_io_srq)) +
	       kcmping_ring_bytes(shape->srq_size, ENTRY_BYTES);
}

/* What a queue adds to an SRQ outlives its link, and so does the charge for that. */
static void take_charge(struct kcmping_io_queue *queue, u64 bytes)
{
	kcmping_charge_move(&queue->srq->charge, &queue->link->charge, bytes);
}

static bool is_alike(const struct kcmping_io_queue *a, const struct kcmping_io_queue *b)
{
	return kcmping_link_port(a->link) == kcmping_link_port(b->link) &&
	       kcmping_link_vector(a->link) == kcmping_link_vector(b->link) &&
	       !memcmp(&a->shape, &b->shape, sizeof(a->shape));
}

/* Let @queue have the SRQ of @other, which is in the same group, if that suits it. */
bool kcmping_io_srq_share(struct kcmping_io_queue *queue, const struct kcmping_io_queue *other)
{
	struct kcmping_io_srq *srq = other->srq;

	if (!srq || srq->room < queue->shape.receives || !is_alike(queue, other))
		return false;

	kref_get(&srq->ref);
	srq->room -= queue->shape.receives;
	queue->srq = srq;
	return true;
}

int kcmping_io_srq_create(struct kcmping_io_queue *queue)
{
	struct kcmping_io_srq *srq = kzalloc(sizeof(*srq), GFP_KERNEL);
	const struct kcmping_io_shape *shape = &queue->shape;
	struct ib_srq_init_attr attr = {
		.attr = { .max_wr = shape->srq_size, .max_sge = 1 + shape->splits_receives },
		.srq_type = IB_SRQT_BASIC,
	};
	int ret;

	if (!srq)
		return -ENOMEM;

	srq->ep = kcmping_endpoint_create_bare(kcmping_link_port(queue->link), queue->link->waiter);
	ret = PTR_ERR_OR_ZERO(srq->ep);
	if (ret)
		goto free_srq;
	srq->ibsrq = ib_create_srq(srq->ep->pd, &attr);
	ret = PTR_ERR_OR_ZERO(srq->ibsrq);
	if (ret)
		goto put_ep;

	kref_init(&srq->ref);
	mutex_init(&srq->rings_lock);
	INIT_LIST_HEAD(&srq->rings);
	spin_lock_init(&srq->lock);
	hash_init(srq->queues);
	srq->room = shape->srq_size - shape->receives;
	queue->srq = srq;
	take_charge(queue, kcmping_io_srq_footprint(shape));
	return 0;

put_ep:
	kcmping_endpoint_put(srq->ep);
free_srq:
	kfree(srq);
	return ret;
}

/* Give the queue's link the SRQ's PD, and return what its QP is to be created with. */
struct ib_srq *kcmping_io_srq_open(struct kcmping_io_queue *queue)
{
	queue->link->ep = kcmping_endpoint_get(queue->srq->ep);
	return queue->srq->ibsrq;
}

int kcmping_io_srq_post(struct kcmping_io_recv *recv)
{
	struct ib_recv_wr wr;

	kcmping_io_recv_prepare(recv, &wr);
	return ib_post_srq_recv(recv->ring->srq->ibsrq, &wr, NULL);
}

/*
 * A completion can outlast its QP, so @qp is only compared. The queue that is found is not
 * freed until this handler of its own CQ has returned.
 */
static struct kcmping_io_queue *find_queue(struct kcmping_io_srq *srq, const struct ib_cq *cq,
					   const struct ib_qp *qp)
{
	struct kcmping_io_queue *queue;

	spin_lock(&srq->lock);
	hash_for_each_possible(srq->queues, queue, srq_node, (unsigned long)qp)
		if (queue->qp == qp && kcmping_io_recv_cq(queue) == cq)
			break;
	spin_unlock(&srq->lock);
	return queue;
}

static void receive_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct kcmping_io_recv *recv = container_of(wc->wr_cqe, struct kcmping_io_recv, cqe);
	struct kcmping_io_queue *queue = find_queue(recv->ring->srq, cq, wc->qp);

	/* A receive that a closing queue has used up is not replaced, as the run is over. */
	if (queue)
		kcmping_io_queue_receive(queue, recv, wc);
}

/* Add the queue's share of the receives, and send its commands to it from now on. */
int kcmping_io_srq_join(struct kcmping_io_queue *queue)
{
	struct kcmping_io_srq *srq = queue->srq;
	struct kcmping_io_ring *ring;
	int ret = 0;
	u32 i;

	ring = kcmping_io_ring_create(&queue->shape, srq->ep->pd, receive_done);
	if (IS_ERR(ring))
		return PTR_ERR(ring);
	ring->srq = srq;

	mutex_lock(&srq->rings_lock);
	list_add(&ring->node, &srq->rings);
	take_charge(queue, kcmping_io_ring_footprint(&queue->shape));
	mutex_unlock(&srq->rings_lock);

	spin_lock(&srq->lock);
	hash_add(srq->queues, &queue->srq_node, (unsigned long)queue->qp);
	spin_unlock(&srq->lock);

	for (i = 0; !ret && i < ring->count; i++)
		ret = kcmping_io_srq_post(&ring->recvs[i]);
	return ret;
}

/* The queue need not have joined. */
void kcmping_io_srq_leave(struct kcmping_io_queue *queue)
{
	spin_lock(&queue->srq->lock);
	hash_del(&queue->srq_node);
	spin_unlock(&queue->srq->lock);
}

static void release(struct kref *ref)
{
	struct kcmping_io_srq *srq = container_of(ref, struct kcmping_io_srq, ref);
	struct kcmping_io_ring *ring, *next;

	ib_destroy_srq(srq->ibsrq);
	list_for_each_entry_safe(ring, next, &srq->rings, node) {
		kcmping_io_ring_destroy(ring);
		cond_resched();
	}
	kcmping_endpoint_put(srq->ep);
	kcmping_charge_release(&srq->charge);
	mutex_destroy(&srq->rings_lock);
	kfree(srq);
}

/* A queue calls this once its QP is destroyed and it has let go of its CQs. */
void kcmping_io_srq_put(struct kcmping_io_srq *srq)
{
	kref_put(&srq->ref, release);
}
