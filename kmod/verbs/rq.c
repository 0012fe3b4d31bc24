// SPDX-License-Identifier: GPL-2.0-only
/* Posting receives in batches, and handing out what arrives in order. */

#include "verbs/footprint.h"
#include "verbs/rq.h"

static u32 batch_for(u32 messages)
{
	return clamp_t(u32, messages / 4, 1, KCMPING_RQ_MAX_BATCH);
}

/*
 * Size the ring so that @messages can always arrive before one is popped. It has two
 * spare batches, so that receives can be reposted in bulk after a send, and not between a
 * message and its reply.
 */
u32 kcmping_rq_size(u32 messages)
{
	return messages + 2 * batch_for(messages);
}

u64 kcmping_rq_footprint(u32 messages)
{
	u32 size = kcmping_rq_size(messages);

	return kcmping_heap_bytes(size * sizeof(struct kcmping_recv_ctx)) +
	       kcmping_msg_bufs_footprint(size);
}

static void sync_for_cpu(struct kcmping_rq *rq, struct kcmping_recv_ctx *recv)
{
	recv->synced = recv->len;
	if (recv->body)
		kcmping_buf_for_cpu(recv->body, 0, recv->synced);
	else
		kcmping_msg_for_cpu(&rq->msgs, recv - rq->recvs, recv->synced);
}

static void sync_for_device(struct kcmping_rq *rq, struct kcmping_recv_ctx *recv)
{
	if (recv->body)
		kcmping_buf_for_device(recv->body, 0, recv->synced);
	else
		kcmping_msg_for_device(&rq->msgs, recv - rq->recvs, recv->synced);
	recv->synced = 0;
}

/* Let the CPU read the oldest message, though it is data. The body must not be shared. */
void kcmping_rq_sync_data(struct kcmping_rq *rq)
{
	sync_for_cpu(rq, &rq->recvs[rq->next_pop]);
}

static void receive_done(struct kcmping_cqe *cqe, const struct ib_wc *wc)
{
	struct kcmping_recv_ctx *recv = container_of(cqe, struct kcmping_recv_ctx, cqe);
	struct kcmping_rq *rq = recv->rq;

	rq->posted--;
	if (unlikely(wc->status != IB_WC_SUCCESS)) {
		kcmping_failed_wc_note(rq->failed, wc, "recv");
		return;
	}

	/* A WRITE with immediate data uses up a receive, and puts nothing in it. */
	recv->len = wc->opcode == IB_WC_RECV ? wc->byte_len : 0;
	recv->invalidated = wc->wc_flags & IB_WC_WITH_INVALIDATE;
	recv->invalidated_key = wc->ex.invalidate_rkey;
	if (!kcmping_recv_is_data(recv))
		sync_for_cpu(rq, recv);
	rq->waiting++;
	rq->total++;
}

/* @rq starts out zeroed, and is to be destroyed even if this fails. */
int kcmping_rq_init(struct kcmping_rq *rq, struct ib_device *ibdev, u32 messages)
{
	u32 slot;
	int ret;

	rq->size = kcmping_rq_size(messages);
	rq->batch = batch_for(messages);
	rq->recvs = kvcalloc(rq->size, sizeof(*rq->recvs), GFP_KERNEL);
	if (!rq->recvs)
		return -ENOMEM;

	ret = kcmping_msg_bufs_init(&rq->msgs, ibdev, rq->size, DMA_FROM_DEVICE);
	for (slot = 0; !ret && slot < rq->size; slot++) {
		kcmping_cqe_init(&rq->recvs[slot].cqe, receive_done);
		rq->recvs[slot].rq = rq;
	}
	return ret;
}

void kcmping_rq_destroy(struct kcmping_rq *rq)
{
	kcmping_msg_bufs_destroy(&rq->msgs);
	kvfree(rq->bodies);
	kvfree(rq->recvs);
}

static u32 advance(const struct kcmping_rq *rq, u32 *position)
{
	u32 old = *position;

	*position = old + 1 == rq->size ? 0 : old + 1;
	return old;
}

static struct ib_sge body_from(const struct kcmping_buf *body, u32 offset)
{
	return (struct ib_sge) {
		.addr = body->addr + offset,
		.length = body->len - offset,
		.lkey = body->lkey,
	};
}

static void prepare(struct kcmping_rq *rq, struct ib_recv_wr *wr, struct ib_sge *sges)
{
	u32 slot = advance(rq, &rq->next_post);
	struct kcmping_recv_ctx *recv = &rq->recvs[slot];

	if (recv->synced)
		sync_for_device(rq, recv);
	*wr = (struct ib_recv_wr) {
		.next = wr + 1,
		.wr_cqe = &recv->cqe.ib,
		.sg_list = sges,
		.num_sge = 1,
	};

	if (rq->nr_bodies == rq->size) {
		recv->body = rq->bodies[slot];
		recv->data = recv->body->data;
		sges[0] = body_from(recv->body, 0);
		return;
	}

	recv->data = kcmping_msg_data(&rq->msgs, slot);
	sges[0] = (struct ib_sge) {
		.addr = kcmping_msg_addr(&rq->msgs, slot),
		.length = KCMPING_MSG_SIZE,
		.lkey = rq->qp->pd->local_dma_lkey,
	};
	if (rq->nr_bodies)
		sges[wr->num_sge++] = body_from(rq->bodies[0], KCMPING_MSG_SIZE);
}

int kcmping_rq_post(struct kcmping_rq *rq, u32 count)
{
	const struct ib_recv_wr *bad;
	u32 i, chained;
	int ret;

	for (; count; count -= chained) {
		chained = min_t(u32, count, KCMPING_RQ_MAX_BATCH);
		for (i = 0; i < chained; i++)
			prepare(rq, &rq->wrs[i], rq->sges[i]);
		rq->wrs[chained - 1].next = NULL;

		/* The drain waits for exactly those that were taken. */
		bad = rq->wrs;
		ret = ib_post_recv(rq->qp, rq->wrs, &bad);
		rq->posted += ret ? bad - rq->wrs : chained;
		if (ret)
			return ret;
	}
	return 0;
}

int kcmping_rq_fill(struct kcmping_rq *rq)
{
	/* After a failure a receive would only be flushed, and so make room for another. */
	if (rq->held_back || rq->failed->status)
		return 0;
	return kcmping_rq_post(rq, kcmping_rq_vacant(rq));
}

/* This posts receives only if the spare ones are used up. */
int kcmping_rq_pop(struct kcmping_rq *rq)
{
	advance(rq, &rq->next_pop);
	rq->waiting--;
	return kcmping_rq_vacant(rq) > 2 * rq->batch ? kcmping_rq_fill(rq) : 0;
}
