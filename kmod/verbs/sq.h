/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_SQ_H
#define KCMPING_VERBS_SQ_H

#include "verbs/buf.h"
#include "verbs/cells.h"

/* What a signalled work request counts towards. */
enum kcmping_tally {
	KCMPING_TALLY_NONE,
	KCMPING_TALLY_DATA,
	KCMPING_TALLY_INVALIDATE,
	KCMPING_TALLY_NUDGE,
	KCMPING_NR_TALLIES
};

/*
 * What a completion gives back: its own work request and the unsignalled ones
 * before it. Each has its own, because siw completes a SEND ahead of a READ.
 */
struct kcmping_ticket {
	struct ib_cqe cqe;
	struct kcmping_ticket *next_free;
	enum ib_wr_opcode opcode;
	enum kcmping_tally tally;
	u32 units;
	u32 wrs;
	u32 cells;
};

struct kcmping_remote {
	u64 addr;
	u32 rkey;
};

struct kcmping_send_wr {
	union {
		struct ib_send_wr wr;
		struct ib_rdma_wr rdma;
		struct ib_atomic_wr atomic;
		struct ib_reg_wr reg;
	};
	struct ib_sge sge;
};

/* The most that a caller may ask kcmping_sq_has_room() for. */
#define KCMPING_SQ_BURST	4
#define KCMPING_SQ_MIN_SIZE	(2 * KCMPING_SQ_BURST)

/*
 * A send queue. Callers check for room, add work requests to a chain, and post
 * it. Adding cannot fail: an error is kept for kcmping_sq_post() to return.
 */
struct kcmping_sq {
	struct ib_qp *qp;
	u32 size;
	u32 room;
	u32 max_inline;		/* of a message */
	u32 max_inline_transfer;
	int error;
	u64 done[KCMPING_NR_TALLIES];

	struct kcmping_send_wr *chain;
	u32 chain_size;
	u32 chained;

	struct kcmping_ticket *tickets;
	struct kcmping_ticket *free_tickets;
	struct kcmping_ticket unsignalled;	/* gathers the next ticket's wrs and cells */

	struct kcmping_cells cells;
	u32 nr_cells;
	u32 free_cells;
	u32 next_cell;
};

u64 kcmping_sq_footprint(u32 size, u32 nr_cells, u32 chain_size);
int kcmping_sq_init(struct kcmping_sq *sq, struct ib_device *ibdev, u32 size, u32 nr_cells,
		    u32 chain_size);
void kcmping_sq_destroy(struct kcmping_sq *sq);

/* For @wrs work requests, of which one may be a message. */
static inline bool kcmping_sq_has_room(const struct kcmping_sq *sq, u32 wrs)
{
	return sq->room >= wrs && sq->free_cells;
}

void kcmping_sq_transfer(struct kcmping_sq *sq, enum ib_wr_opcode opcode,
			 struct kcmping_buf *buf, u32 len, const struct kcmping_remote *remote);
void kcmping_sq_message(struct kcmping_sq *sq, const void *data, u32 len, u32 padding);
void kcmping_sq_with_invalidate(struct kcmping_sq *sq, u32 rkey);
void kcmping_sq_fence(struct kcmping_sq *sq);
void kcmping_sq_register(struct kcmping_sq *sq, struct kcmping_buf *buf);
void kcmping_sq_invalidate(struct kcmping_sq *sq, struct kcmping_buf *buf);
void kcmping_sq_empty(struct kcmping_sq *sq, bool read);
void kcmping_sq_signal(struct kcmping_sq *sq, enum kcmping_tally tally, u32 units);
int kcmping_sq_post(struct kcmping_sq *sq);

void kcmping_sq_complete(struct kcmping_sq *sq, struct kcmping_ticket *ticket);

#endif
