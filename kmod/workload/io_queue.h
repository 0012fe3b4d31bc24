/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_IO_QUEUE_H
#define KCMPING_WORKLOAD_IO_QUEUE_H

/* What the two ends of an I/O queue have in common. */

#include "verbs/core_cq.h"
#include "workload/io.h"

/* Neither end's record of one I/O is larger. */
#define KCMPING_IO_SLOT_BYTES 512

struct kcmping_io_queue;

/* For work requests whose only news is that they have failed. */
struct kcmping_io_cqe {
	struct ib_cqe cqe;
	struct kcmping_io_queue *queue;
	const char *opcode;
};

struct kcmping_io_recv {
	struct ib_cqe cqe;
	struct kcmping_io_ring *ring;
	struct list_head node;		/* for the queue that it has come to */
	const void *head;
	const u8 *data;
	u32 len;			/* of both together, as received */
	u32 synced;			/* the bytes that the CPU may read */
	struct ib_sge sges[2];
};

/* One queue's receives. Those that are given to an SRQ last as long as that does. */
struct kcmping_io_ring {
	struct kcmping_io_queue *queue;	/* or NULL, if it is on a pool's list */
	struct kcmping_io_pool *pool;
	struct list_head node;
	struct kcmping_msg_bufs heads;
	struct kcmping_msg_bufs bodies;
	u32 nr_sges;
	u32 count;
	struct kcmping_io_recv recvs[];
};

/**
 * struct kcmping_io_side - the initiator's or the target's part of a queue
 * @start: allocate for the I/Os, once there is a QP
 * @receive: take a message; called with the lock, which a target may drop for a while
 * @stop: the link is closing, and its owner and its job may be gone after this
 * @reclaim: give back all that I/Os have taken of the QP, which has stopped
 * @free: free the slots and the queue
 */
struct kcmping_io_side {
	int (*start)(struct kcmping_io_queue *queue);
	void (*receive)(struct kcmping_io_queue *queue, struct kcmping_io_recv *recv,
			const struct ib_wc *wc);
	void (*stop)(struct kcmping_io_queue *queue);
	void (*reclaim)(struct kcmping_io_queue *queue);
	void (*free)(struct kcmping_io_queue *queue);
};

/* It is freed with its link's QP. The handlers read link->test, and write nothing in the link. */
struct kcmping_io_queue {
	struct kcmping_own_queues own;
	const struct kcmping_io_side *side;
	struct kcmping_link *link;
	struct kcmping_io_shape shape;
	struct ib_qp *qp;
	struct kcmping_core_cq send_cq;
	struct kcmping_core_cq recv_cq;	/* not used if one CQ serves both directions */
	struct kcmping_io_ring *ring;	/* NULL if it has an SRQ */
	struct kcmping_io_pool *pool;	/* a server's, if it shares anything */
	struct hlist_node pool_node;
	struct kcmping_msg_bufs msgs;	/* a command or a response for each slot */
	struct kcmping_io_cqe kick_cqe;
	struct ib_cqe marker_cqe;

	/* This covers the rest and what each side says, and is held to post. */
	spinlock_t lock;
	bool stopped;			/* it has failed or is closing, so nothing is posted */
	bool closing;
	bool has_sent;			/* until a drain has flushed its sends */
	bool has_received;
	u32 recvs_posted;		/* to its own receive queue */
	struct kcmping_failed_wc failed;
	int call_errno;
	const char *call;
	struct kcmping_error err;
};

static inline const struct kcmping_test *kcmping_io_test(const struct kcmping_io_queue *queue)
{
	return &queue->link->test;
}

static inline struct ib_cq *kcmping_io_recv_cq(const struct kcmping_io_queue *queue)
{
	return queue->recv_cq.cq ?: queue->send_cq.cq;
}

/* io_link.c */
void kcmping_io_queue_init(struct kcmping_io_queue *queue, const struct kcmping_io_side *side,
			   struct kcmping_link *link);

/* io_queue.c: for the link's owner */
int kcmping_io_queue_check(struct kcmping_io_queue *queue);
bool kcmping_io_queue_poll(struct kcmping_io_queue *queue);
void kcmping_io_queue_kick(struct kcmping_io_queue *queue);
void kcmping_io_queue_halt(struct kcmping_io_queue *queue, struct kcmping_result *result);

/* io_queue.c: for the handlers. All but the first two need the lock. */
void kcmping_io_cqe_init(struct kcmping_io_cqe *cqe, struct kcmping_io_queue *queue,
			 const char *opcode);
void kcmping_io_queue_receive(struct kcmping_io_queue *queue, struct kcmping_io_recv *recv,
			      const struct ib_wc *wc);
bool kcmping_io_queue_completed(struct kcmping_io_queue *queue, const struct ib_wc *wc,
				const char *opcode);
struct kcmping_error *kcmping_io_queue_fail(struct kcmping_io_queue *queue);
void kcmping_io_queue_fail_call(struct kcmping_io_queue *queue, int errno, const char *what);
void kcmping_io_queue_post(struct kcmping_io_queue *queue, const struct ib_send_wr *first);
void kcmping_io_queue_repost(struct kcmping_io_queue *queue, struct kcmping_io_recv *recv);

/* io_ring.c */
u64 kcmping_io_ring_footprint(const struct kcmping_io_shape *shape);
struct kcmping_io_ring *kcmping_io_ring_create(const struct kcmping_io_shape *shape,
					       struct ib_pd *pd,
					       void (*done)(struct ib_cq *cq, struct ib_wc *wc));
void kcmping_io_ring_destroy(struct kcmping_io_ring *ring);
void kcmping_io_recv_open(struct kcmping_io_recv *recv, const struct ib_wc *wc, u32 wanted);
void kcmping_io_recv_prepare(struct kcmping_io_recv *recv, struct ib_recv_wr *wr);

/* io_pool.c */
u64 kcmping_io_pool_footprint(const struct kcmping_io_shape *shape);
bool kcmping_io_pool_share(struct kcmping_io_queue *queue, const struct kcmping_io_queue *other);
int kcmping_io_pool_create(struct kcmping_io_queue *queue);
struct ib_srq *kcmping_io_pool_open(struct kcmping_io_queue *queue);
int kcmping_io_pool_add_receives(struct kcmping_io_queue *queue);
int kcmping_io_pool_post(struct kcmping_io_recv *recv);
void kcmping_io_pool_leave(struct kcmping_io_queue *queue);
void kcmping_io_pool_put(struct kcmping_io_pool *pool);

/* io_payload.c */
void kcmping_io_fill(const struct kcmping_test *test, u8 *data, u64 sequence);
bool kcmping_io_is_intact(const struct kcmping_test *test, const u8 *data, u64 sequence,
			  struct kcmping_corruption *found);

#endif
