/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_RQ_H
#define KCMPING_VERBS_RQ_H

#include "verbs/buf.h"
#include "verbs/cells.h"

#define KCMPING_RQ_MAX_BATCH 8

/* A message that has arrived. It stays put until kcmping_rq_pop(). */
struct kcmping_arrival {
	const void *head;		/* its first KCMPING_CELL_SIZE bytes */
	struct kcmping_buf *body;	/* the rest, at their own offsets */
	u32 len;
	u32 invalidated_key;
	bool invalidated;
};

/*
 * A ring of receives. Control messages and SEND data share it, so every
 * receive has a cell of its own for the start of a message, and a large one
 * spills into a body. Bodies can be shared while nobody looks at the data.
 */
struct kcmping_rq {
	struct ib_qp *qp;
	struct ib_cqe cqe;
	u32 size;
	u32 batch;
	struct kcmping_cells cells;
	struct kcmping_arrival *arrivals;
	struct kcmping_buf **bodies;
	u32 nr_bodies;
	bool held_back;		/* not refilled: it lacks bodies, or the QP has failed */

	/* Three positions that chase each other round the ring, and their gaps. */
	u32 next_post, next_complete, next_pop;
	u32 posted, waiting;
	u64 total;

	struct ib_recv_wr wrs[KCMPING_RQ_MAX_BATCH];
	struct ib_sge sges[KCMPING_RQ_MAX_BATCH][2];
};

u32 kcmping_rq_size(u32 messages);
u64 kcmping_rq_footprint(u32 messages);
int kcmping_rq_init(struct kcmping_rq *rq, struct ib_device *ibdev, u32 messages);
void kcmping_rq_destroy(struct kcmping_rq *rq);

int kcmping_rq_post(struct kcmping_rq *rq, u32 count);
int kcmping_rq_refill(struct kcmping_rq *rq);
void kcmping_rq_complete(struct kcmping_rq *rq, const struct ib_wc *wc);
int kcmping_rq_pop(struct kcmping_rq *rq);

static inline u32 kcmping_rq_vacant(const struct kcmping_rq *rq)
{
	return rq->size - rq->posted - rq->waiting;
}

static inline const struct kcmping_arrival *kcmping_rq_peek(const struct kcmping_rq *rq)
{
	return rq->waiting ? &rq->arrivals[rq->next_pop] : NULL;
}

#endif
