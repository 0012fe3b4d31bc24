// SPDX-License-Identifier: GPL-2.0-only
/* Building, chaining and accounting for send work requests. */

#include "verbs/footprint.h"
#include "verbs/sq.h"

u64 kcmping_sq_footprint(u32 size, u32 nr_msgs, u32 chain_size)
{
	return kcmping_heap_bytes(chain_size * sizeof(struct kcmping_send_wr)) +
	       kcmping_heap_bytes(size * sizeof(struct kcmping_send_ctx)) +
	       kcmping_msg_bufs_footprint(nr_msgs);
}

static const char *opcode_name(enum ib_wr_opcode opcode)
{
	switch (opcode) {
	case IB_WR_SEND:
	case IB_WR_SEND_WITH_INV:
		return "send";
	case IB_WR_RDMA_WRITE:
		return "write";
	case IB_WR_RDMA_READ:
	case IB_WR_RDMA_READ_WITH_INV:
		return "read";
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		return "atomic";
	case IB_WR_REG_MR:
		return "reg_mr";
	default:
		return "local_inv";
	}
}

/* A failed completion has no valid opcode. If it was unsignalled, the latest opcode is assumed. */
static void send_done(struct kcmping_cqe *cqe, const struct ib_wc *wc)
{
	struct kcmping_send_ctx *ctx = container_of(cqe, struct kcmping_send_ctx, cqe);
	struct kcmping_sq *sq = ctx->sq;

	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		kcmping_failed_wc_note(sq->failed, wc, opcode_name(ctx->opcode));
	} else if (ctx != &sq->unsignalled) {
		sq->done[ctx->counter] += ctx->units;
		sq->room += ctx->wrs;
		sq->free_msgs += ctx->msgs;
		ctx->next_free = sq->free_ctxs;
		sq->free_ctxs = ctx;
	}
}

static void init_ctx(struct kcmping_sq *sq, struct kcmping_send_ctx *ctx)
{
	kcmping_cqe_init(&ctx->cqe, send_done);
	ctx->sq = sq;
}

/* @sq starts out zeroed, and is to be destroyed even if this fails. */
int kcmping_sq_init(struct kcmping_sq *sq, const struct kcmping_port *port, u32 size, u32 nr_msgs,
		    u32 chain_size)
{
	u32 i;

	sq->empty_read_sges = port->empty_read_sges;
	sq->invalidate_flags = port->invalidate_flags;
	sq->sends_in_tasklet = port->sends_in_tasklet;
	sq->reg_needs_fence = port->reg_needs_fence;
	sq->size = size;
	sq->room = size;
	sq->nr_msgs = nr_msgs;
	sq->free_msgs = nr_msgs;
	sq->chain_size = chain_size;
	sq->chain = kvcalloc(chain_size, sizeof(*sq->chain), GFP_KERNEL);
	sq->ctxs = kvcalloc(size, sizeof(*sq->ctxs), GFP_KERNEL);
	if (!sq->chain || !sq->ctxs)
		return -ENOMEM;

	init_ctx(sq, &sq->unsignalled);
	for (i = 0; i < size; i++) {
		init_ctx(sq, &sq->ctxs[i]);
		sq->ctxs[i].next_free = sq->free_ctxs;
		sq->free_ctxs = &sq->ctxs[i];
	}
	return kcmping_msg_bufs_init(&sq->msgs, port->ibdev, nr_msgs, DMA_TO_DEVICE);
}

void kcmping_sq_destroy(struct kcmping_sq *sq)
{
	kcmping_msg_bufs_destroy(&sq->msgs);
	kvfree(sq->ctxs);
	kvfree(sq->chain);
}

static struct ib_send_wr *last_wr(struct kcmping_sq *sq)
{
	return &sq->chain[sq->chained - 1].wr;
}

/* Signal the work request just added. Its completion adds @units to @counter. */
void kcmping_sq_signal(struct kcmping_sq *sq, enum kcmping_sq_counter counter, u32 units)
{
	struct kcmping_send_ctx *ctx = sq->free_ctxs;
	struct ib_send_wr *wr = last_wr(sq);

	sq->free_ctxs = ctx->next_free;
	ctx->opcode = wr->opcode;
	ctx->counter = counter;
	ctx->units = units;
	ctx->wrs = sq->unsignalled.wrs;
	ctx->msgs = sq->unsignalled.msgs;
	sq->unsignalled.wrs = 0;
	sq->unsignalled.msgs = 0;

	wr->wr_cqe = &ctx->cqe.ib;
	wr->send_flags |= IB_SEND_SIGNALED;
}

/* A tasklet runs as bottom halves are enabled again. Otherwise it would wait for ksoftirqd. */
static int post_chain(struct kcmping_sq *sq)
{
	int ret;

	if (!sq->sends_in_tasklet)
		return ib_post_send(sq->qp, &sq->chain[0].wr, NULL);

	local_bh_disable();
	ret = ib_post_send(sq->qp, &sq->chain[0].wr, NULL);
	local_bh_enable();
	return ret;
}

int kcmping_sq_post(struct kcmping_sq *sq)
{
	if (!sq->chained)
		return sq->error;

	/* Only a completion frees slots, so never leave more than half of them unsignalled. */
	if (sq->unsignalled.wrs > sq->size / 2 || sq->unsignalled.msgs > sq->nr_msgs / 2)
		kcmping_sq_signal(sq, KCMPING_COUNT_NONE, 0);

	last_wr(sq)->next = NULL;
	sq->chained = 0;
	if (likely(!sq->error))
		sq->error = post_chain(sq);
	return sq->error;
}

static struct kcmping_send_wr *add(struct kcmping_sq *sq, enum ib_wr_opcode opcode)
{
	struct kcmping_send_wr *send;

	if (sq->chained == sq->chain_size)
		kcmping_sq_post(sq);

	send = &sq->chain[sq->chained++];
	send->wr = (struct ib_send_wr) {
		.next = &send[1].wr,
		.wr_cqe = &sq->unsignalled.cqe.ib,
		.sg_list = &send->sge,
		.opcode = opcode,
	};
	sq->unsignalled.opcode = opcode;
	sq->unsignalled.wrs++;
	sq->room--;
	return send;
}

static struct kcmping_send_wr *add_packets(struct kcmping_sq *sq, enum ib_wr_opcode opcode)
{
	sq->may_retransmit = true;
	return add(sq, opcode);
}

static void set_data(struct kcmping_send_wr *send, u64 addr, u32 len, u32 lkey)
{
	send->sge = (struct ib_sge) { .addr = addr, .length = len, .lkey = lkey };
	send->wr.num_sge = 1;
}

/* The driver copies inline data as it posts, so it wants the CPU's address. */
static void make_inline(struct kcmping_send_wr *send, const void *data)
{
	send->sge.addr = (uintptr_t)data;
	send->wr.send_flags = IB_SEND_INLINE;
}

/* Move the first @len bytes of @buf. @remote is not used by a SEND. */
void kcmping_sq_transfer(struct kcmping_sq *sq, enum ib_wr_opcode opcode,
			 struct kcmping_buf *buf, u32 len, const struct kcmping_remote *remote)
{
	struct kcmping_send_wr *send = add_packets(sq, opcode);

	set_data(send, buf->addr, len, buf->lkey);
	if (len <= sq->max_inline_transfer && (opcode == IB_WR_SEND || opcode == IB_WR_RDMA_WRITE))
		make_inline(send, buf->data);

	switch (opcode) {
	case IB_WR_SEND:
		break;
	case IB_WR_ATOMIC_FETCH_AND_ADD:
		send->atomic = (struct ib_atomic_wr) {
			.wr = send->wr,
			.remote_addr = remote->addr,
			.rkey = remote->rkey,
			.compare_add = 1,
		};
		break;
	case IB_WR_RDMA_READ_WITH_INV:
		send->wr.ex.invalidate_rkey = buf->lkey;
		buf->valid = false;
		fallthrough;
	default:
		send->rdma.remote_addr = remote->addr;
		send->rdma.rkey = remote->rkey;
	}
}

/* Have the device fetch the latest message from its buffer. */
static void fetch_message(struct kcmping_sq *sq, struct ib_send_wr *wr)
{
	u32 msg = (sq->next_msg ?: sq->nr_msgs) - 1;

	kcmping_msg_for_device(&sq->msgs, msg, wr->sg_list->length);
	wr->sg_list->addr = kcmping_msg_addr(&sq->msgs, msg);
	wr->send_flags &= ~IB_SEND_INLINE;
}

/* SEND a copy of @data, followed by @padding zeroes. */
void kcmping_sq_message(struct kcmping_sq *sq, const void *data, u32 len, u32 padding)
{
	struct kcmping_send_wr *send = add_packets(sq, IB_WR_SEND);
	void *copy = kcmping_msg_data(&sq->msgs, sq->next_msg);

	if (++sq->next_msg == sq->nr_msgs)
		sq->next_msg = 0;
	sq->free_msgs--;
	sq->unsignalled.msgs++;

	memcpy_and_pad(copy, len + padding, data, len, 0);
	set_data(send, 0, len + padding, sq->qp->pd->local_dma_lkey);
	if (len + padding <= sq->max_inline)
		make_inline(send, copy);
	else
		fetch_message(sq, &send->wr);
}

/* Turn the message just added into a SEND_WITH_INV, which siw cannot send inline. */
void kcmping_sq_with_invalidate(struct kcmping_sq *sq, u32 rkey)
{
	struct ib_send_wr *wr = last_wr(sq);

	wr->opcode = IB_WR_SEND_WITH_INV;
	wr->ex.invalidate_rkey = rkey;
	if (wr->send_flags & IB_SEND_INLINE)
		fetch_message(sq, wr);
}

/* Hold the work request just added until the READs before it have completed. */
void kcmping_sq_fence(struct kcmping_sq *sq)
{
	last_wr(sq)->send_flags |= IB_SEND_FENCE;
}

void kcmping_sq_invalidate(struct kcmping_sq *sq, struct kcmping_buf *buf)
{
	struct ib_send_wr *wr = &add(sq, IB_WR_LOCAL_INV)->wr;

	wr->ex.invalidate_rkey = buf->rkey;
	wr->send_flags = sq->invalidate_flags;
	sq->may_retransmit = false;
	buf->valid = false;
}

/*
 * Register @buf under a new key, invalidating the old one first if need be. Nothing may be
 * using the old one. A LOCAL_INV also serves as a fence: rxe holds it until all before it has
 * been acknowledged, and accepts it for an MR that is already free.
 */
void kcmping_sq_register(struct kcmping_sq *sq, struct kcmping_buf *buf)
{
	struct kcmping_send_wr *send;
	int ret;

	if (!buf->mr)
		return;
	if (buf->valid || (sq->reg_needs_fence && sq->may_retransmit))
		kcmping_sq_invalidate(sq, buf);

	ret = kcmping_buf_rekey(buf);
	if (ret && !sq->error)
		sq->error = ret;

	send = add(sq, IB_WR_REG_MR);
	send->reg.mr = buf->mr;
	send->reg.key = buf->rkey;
	send->reg.access = buf->access;
	buf->valid = true;
}

/*
 * An empty READ or WRITE, which needs no key and no receive. irdma and cxgb4 read a first
 * SGE even if there is none, while ionic takes one of no bytes for 2 GiB. So there is a
 * blank SGE, which is counted only where it has to be.
 */
void kcmping_sq_empty(struct kcmping_sq *sq, bool read)
{
	struct kcmping_send_wr *send = add_packets(sq, read ? IB_WR_RDMA_READ : IB_WR_RDMA_WRITE);

	send->sge = (struct ib_sge) {};
	if (read && sq->empty_read_sges)
		set_data(send, kcmping_msg_addr(&sq->msgs, 0), 0, sq->qp->pd->local_dma_lkey);
	send->rdma.remote_addr = 0;
	send->rdma.rkey = KCMPING_EMPTY_RKEY;
}
