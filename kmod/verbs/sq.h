/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_SQ_H
#define KCMPING_VERBS_SQ_H

#include "verbs/buf.h"
#include "verbs/cq.h"
#include "verbs/msg_bufs.h"

/* What a signalled work request counts towards. */
enum kcmping_sq_counter {
	KCMPING_COUNT_NONE,
	KCMPING_COUNT_DATA,
	KCMPING_COUNT_INVALIDATE,
	KCMPING_COUNT_KICK,
	KCMPING_NR_SQ_COUNTERS
};

/*
 * A signalled work request's context. Its completion frees its own slot in the queue and
 * those of the unsignalled ones before it. The contexts are not a ring, because siw can
 * complete a SEND ahead of an earlier READ.
 */
struct kcmping_send_ctx {
	struct kcmping_cqe cqe;
	struct kcmping_sq *sq;
	struct kcmping_send_ctx *next_free;
	enum ib_wr_opcode opcode;
	enum kcmping_sq_counter counter;
	u32 units;
	u32 wrs;
	u32 msgs;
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

/* For an empty operation. Nothing checks it, but iWARP cards give 0 and 1 meanings of their own. */
#define KCMPING_EMPTY_RKEY	2

/* The most that a caller may ask kcmping_sq_has_room() for. */
#define KCMPING_SQ_BURST	4
#define KCMPING_SQ_MIN_SIZE	(2 * KCMPING_SQ_BURST)

/* The most that kcmping_sq_register() adds. */
#define KCMPING_REGISTER_WRS	2

/*
 * A send queue. Callers check for room, add work requests to a chain, and post
 * it. Adding cannot fail: an error is kept for kcmping_sq_post() to return.
 */
struct kcmping_sq {
	struct ib_qp *qp;
	struct kcmping_failed_wc *failed;
	int empty_read_sges;
	int invalidate_flags;
	bool sends_in_tasklet;
	bool reg_needs_fence;
	bool may_retransmit;	/* something has been sent since the last LOCAL_INV */
	u32 size;
	u32 room;
	u32 max_inline;		/* of a message */
	u32 max_inline_transfer;
	int error;
	u64 done[KCMPING_NR_SQ_COUNTERS];

	struct kcmping_send_wr *chain;
	u32 chain_size;
	u32 chained;

	struct kcmping_send_ctx *ctxs;
	struct kcmping_send_ctx *free_ctxs;
	/* Counts the slots and buffers that were used since the last signalled work request. */
	struct kcmping_send_ctx unsignalled;

	struct kcmping_msg_bufs msgs;
	u32 nr_msgs;
	u32 free_msgs;
	u32 next_msg;
};

u64 kcmping_sq_footprint(u32 size, u32 nr_msgs, u32 chain_size);
int kcmping_sq_init(struct kcmping_sq *sq, const struct kcmping_port *port, u32 size, u32 nr_msgs,
		    u32 chain_size);
void kcmping_sq_destroy(struct kcmping_sq *sq);

/* For @wrs work requests, of which one may be a message. */
static inline bool kcmping_sq_has_room(const struct kcmping_sq *sq, u32 wrs)
{
	return sq->room >= wrs && sq->free_msgs;
}

void kcmping_sq_transfer(struct kcmping_sq *sq, enum ib_wr_opcode opcode,
			 struct kcmping_buf *buf, u32 len, const struct kcmping_remote *remote);
void kcmping_sq_message(struct kcmping_sq *sq, const void *data, u32 len, u32 padding);
void kcmping_sq_with_invalidate(struct kcmping_sq *sq, u32 rkey);
void kcmping_sq_fence(struct kcmping_sq *sq);
void kcmping_sq_register(struct kcmping_sq *sq, struct kcmping_buf *buf);
void kcmping_sq_invalidate(struct kcmping_sq *sq, struct kcmping_buf *buf);
void kcmping_sq_empty(struct kcmping_sq *sq, bool read);
void kcmping_sq_signal(struct kcmping_sq *sq, enum kcmping_sq_counter counter, u32 units);
int kcmping_sq_post(struct kcmping_sq *sq);

#endif
