/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_RQ_H
#define KCMPING_VERBS_RQ_H

#include "verbs/buf.h"
#include "verbs/cq.h"
#include "verbs/msg_bufs.h"

#define KCMPING_RQ_MAX_BATCH 8

/* A receive's context. The message in it stays valid until kcmping_rq_pop(). */
struct kcmping_recv_ctx {
	struct kcmping_cqe cqe;
	struct kcmping_rq *rq;
	const void *data;		/* with a shared body, only KCMPING_MSG_SIZE bytes */
	struct kcmping_buf *body;	/* if it has one to itself */
	u32 len;
	u32 synced;			/* the bytes that the CPU may read */
	u32 invalidated_key;
	bool invalidated;
};

/*
 * A ring of receives, which control messages and SEND data share. Each has a small buffer.
 * For large SENDs, either each has a body in place of that, or they all have one body as
 * their second SGE. The latter saves memory if nobody looks at the data.
 */
struct kcmping_rq {
	struct ib_qp *qp;
	struct kcmping_failed_wc *failed;
	u32 size;
	u32 batch;
	struct kcmping_msg_bufs msgs;
	struct kcmping_recv_ctx *recvs;
	struct kcmping_buf **bodies;
	u32 nr_bodies;
	u32 data_len;		/* a message of this length is data, however short */
	bool held_back;		/* not refilled until it has its bodies */

	u32 next_post, next_pop;
	u32 posted;
	u32 waiting;		/* completed, and not yet popped */
	u64 total;

	struct ib_recv_wr wrs[KCMPING_RQ_MAX_BATCH];
	struct ib_sge sges[KCMPING_RQ_MAX_BATCH][2];
};

u32 kcmping_rq_size(u32 messages);
u64 kcmping_rq_footprint(u32 messages);
int kcmping_rq_init(struct kcmping_rq *rq, struct ib_device *ibdev, u32 messages);
void kcmping_rq_destroy(struct kcmping_rq *rq);

int kcmping_rq_post(struct kcmping_rq *rq, u32 count);
int kcmping_rq_fill(struct kcmping_rq *rq);
int kcmping_rq_pop(struct kcmping_rq *rq);
void kcmping_rq_sync_data(struct kcmping_rq *rq);

static inline u32 kcmping_rq_vacant(const struct kcmping_rq *rq)
{
	return rq->size - rq->posted - rq->waiting;
}

/* Post receives if a batch of them is due. */
static inline int kcmping_rq_refill(struct kcmping_rq *rq)
{
	return kcmping_rq_vacant(rq) < rq->batch ? 0 : kcmping_rq_fill(rq);
}

static inline bool kcmping_recv_is_data(const struct kcmping_recv_ctx *recv)
{
	return recv->len > KCMPING_MSG_SIZE || recv->len == recv->rq->data_len;
}

static inline const struct kcmping_recv_ctx *kcmping_rq_peek(const struct kcmping_rq *rq)
{
	return rq->waiting ? &rq->recvs[rq->next_pop] : NULL;
}

#endif
