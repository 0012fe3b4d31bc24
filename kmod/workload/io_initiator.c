// SPDX-License-Identifier: GPL-2.0-only
/*
 * A client's end of an I/O queue. The handler that ends one I/O starts the next, or a timer
 * does when that is due. All of it runs under the queue's lock.
 */

#include <linux/hrtimer.h>
#include <linux/nospec.h>
#include <rdma/mr_pool.h>

#include "base/compat.h"
#include "verbs/sgl.h"
#include "workload/io_initiator.h"

/* Bottom halves are off while I/Os are submitted, so a full queue is started in parts. */
#define BURST_BYTES SZ_1M

struct slot {
	struct initiator *initiator;
	struct slot *next_free;
	struct kcmping_sgl sgl;
	struct ib_mr *mr;		/* unless the data is inline */
	struct ib_reg_wr reg_wr;
	struct ib_send_wr send_wr;
	struct ib_sge sges[KCMPING_CAPSULE_SGES];
	struct ib_cqe send_cqe;

	ktime_t start;
	u64 sequence;
	bool write;

	/* The I/O is over once neither is awaited. They come in either order. */
	bool awaits_send;
	bool awaits_response;
};

static_assert(sizeof(struct slot) <= KCMPING_IO_SLOT_BYTES);

struct chain {
	struct ib_send_wr *first;
	struct ib_send_wr *last;
};

/* The stage and the tally are the job's, so they are used only until the queue has stopped. */
struct initiator {
	struct kcmping_io_queue queue;
	struct kcmping_io_stage *stage;
	struct kcmping_io_tally *tally;
	struct kcmping_io_cqe reg_cqe;
	struct hrtimer timer;
	ktime_t timer_due;

	struct kcmping_io_progress progress;
	u64 goal;		/* this queue's share of the stage's count */
	bool busy;		/* with the stage */
	u64 sequence;
	u32 read_credit;	/* in percent of an I/O */

	/* What has been prepared and not posted, and the SENDs that have not completed. */
	struct chain regs;
	struct chain sends;
	u32 nr_chained;
	u32 nr_sending;

	struct slot *free;
	struct slot slots[];
};

static struct initiator *to_initiator(struct kcmping_io_queue *queue)
{
	return container_of(queue, struct initiator, queue);
}

static void append(struct chain *chain, struct ib_send_wr *wr)
{
	*(chain->first ? &chain->last->next : &chain->first) = wr;
	chain->last = wr;
	wr->next = NULL;
}

/*
 * rxe repeats a REG_MR that is behind a packet which it retransmits, and then fails the QP. So
 * there the registrations wait until all has been acknowledged, and go ahead of all their SENDs.
 */
static void post_chained(struct initiator *init)
{
	struct kcmping_io_queue *queue = &init->queue;

	if (!init->nr_chained ||
	    (init->regs.first && init->nr_sending && queue->link->ep->port->reg_needs_fence))
		return;

	if (init->regs.first)
		init->regs.last->next = init->sends.first;
	kcmping_io_queue_post(queue, init->regs.first ?: init->sends.first);
	init->nr_sending += init->nr_chained;
	init->nr_chained = 0;
	init->regs.first = NULL;
	init->sends.first = NULL;
}

static int key_access(const struct kcmping_test *test, bool write)
{
	int in = IB_ACCESS_LOCAL_WRITE | IB_ACCESS_REMOTE_WRITE, out = IB_ACCESS_REMOTE_READ;

	if (!kcmping_profile_of(test)->one_way_keys)
		return in | out;
	return write ? out : in;
}

static int register_data(struct initiator *init, struct slot *slot,
			 struct kcmping_wire_command *command)
{
	struct kcmping_io_queue *queue = &init->queue;
	struct kcmping_sgl *sgl = &slot->sgl;
	int mapped;

	/* The pool has at least one for each slot. */
	slot->mr = ib_mr_pool_get(queue->qp, &queue->qp->rdma_mrs);
	mapped = ib_map_mr_sg(slot->mr, sgl->pages, sgl->nr_mapped, NULL,
			      queue->link->ep->port->mr_page_size);
	if (unlikely(mapped != sgl->nr_mapped))
		return mapped < 0 ? mapped : -EINVAL;
	ib_update_fast_reg_key(slot->mr, ib_inc_rkey(slot->mr->rkey));

	slot->reg_wr.mr = slot->mr;
	slot->reg_wr.key = slot->mr->rkey;
	slot->reg_wr.access = key_access(kcmping_io_test(queue), slot->write);
	append(&init->regs, &slot->reg_wr.wr);

	command->addr = cpu_to_be64(slot->mr->iova + offset_in_page(sgl->data));
	command->rkey = cpu_to_be32(slot->mr->rkey);
	return 0;
}

/* Make the data reachable, and say in @command how. */
static int attach_data(struct initiator *init, struct slot *slot,
		       struct kcmping_wire_command *command)
{
	int ret;

	slot->send_wr.num_sge = 1;
	if (!kcmping_io_is_inline(kcmping_io_test(&init->queue), slot->write))
		return kcmping_sgl_map(&slot->sgl, slot->write ? DMA_TO_DEVICE : DMA_FROM_DEVICE) ?:
		       register_data(init, slot, command);

	command->flags |= KCMPING_COMMAND_INLINE;
	if (!slot->write)
		return 0;
	ret = kcmping_sgl_map(&slot->sgl, DMA_TO_DEVICE);
	slot->send_wr.num_sge += kcmping_sgl_gather(&slot->sgl, slot->sges[0].lkey, slot->sges + 1);
	return ret;
}

/* Reads and writes are spread evenly, so that even a short run has the mix that was asked for. */
static bool next_is_write(struct initiator *init)
{
	init->read_credit += kcmping_io_test(&init->queue)->read;
	if (init->read_credit < 100)
		return true;
	init->read_credit -= 100;
	return false;
}

static void submit(struct initiator *init, ktime_t due)
{
	struct kcmping_io_queue *queue = &init->queue;
	const struct kcmping_test *test = kcmping_io_test(queue);
	struct slot *slot = init->free;
	u32 tag = slot - init->slots;
	struct kcmping_wire_command *command = kcmping_msg_data(&queue->msgs, tag);
	int ret;

	init->free = slot->next_free;
	init->progress.submitted++;
	slot->sequence = init->sequence++;
	slot->write = next_is_write(init);
	if (test->verify && slot->write)
		kcmping_io_fill(test, slot->sgl.data, slot->sequence);
	slot->start = test->verify && !test->rate ? ktime_get() : due;

	kcmping_msg_for_cpu(&queue->msgs, tag, sizeof(*command));
	*command = (struct kcmping_wire_command) {
		.flags = (slot->write ? KCMPING_COMMAND_WRITE : 0) |
			 (init->stage->warmup ? KCMPING_COMMAND_WARMUP : 0),
		.tag = cpu_to_be16(tag),
		.len = cpu_to_be32(test->size),
		.sequence = cpu_to_be64(slot->sequence),
	};
	ret = attach_data(init, slot, command);
	kcmping_msg_for_device(&queue->msgs, tag, sizeof(*command));
	if (unlikely(ret)) {
		kcmping_io_queue_fail_call(queue, ret, "map an I/O's data");
		return;
	}

	slot->awaits_send = true;
	slot->awaits_response = true;
	append(&init->sends, &slot->send_wr);
	init->nr_chained++;
}

/* When the next I/O is due, or KCMPING_FOREVER if the stage has no more. Queues take turns. */
static ktime_t next_due(const struct initiator *init, ktime_t now)
{
	const struct kcmping_test *test = kcmping_io_test(&init->queue);
	const struct kcmping_io_stage *stage = init->stage;
	u64 done = init->progress.submitted;
	ktime_t due;

	/* A queue has its first I/O however late it has been started. */
	if (done == init->goal || (done && now >= stage->last_start))
		return KCMPING_FOREVER;
	if (!test->rate)
		return now;

	due = stage->start + mul_u64_u32_div(done * stage->queues + test->index, NSEC_PER_SEC,
					     test->rate);
	return due < stage->end ? due : KCMPING_FOREVER;
}

static void call_again_at(struct initiator *init, ktime_t due)
{
	if (due != init->timer_due)
		hrtimer_start(&init->timer, due, HRTIMER_MODE_ABS_SOFT);
	init->timer_due = due;
}

static void leave_stage(struct initiator *init)
{
	init->busy = false;
	if (atomic_dec_and_test(&init->stage->busy))
		kcmping_waiter_wake(init->queue.link->waiter);
}

/* Submit what is due and has a slot, and see that this is called again for the rest. */
static void advance(struct initiator *init, ktime_t now)
{
	u32 size = kcmping_io_test(&init->queue)->size, bytes;
	ktime_t due;

	post_chained(init);
	for (bytes = 0; init->free && !init->queue.stopped; bytes += size) {
		due = next_due(init, now);
		if (due == KCMPING_FOREVER) {
			if (init->progress.completed == init->progress.submitted)
				leave_stage(init);
			return;
		}
		if (due > now || bytes >= BURST_BYTES) {
			/* A timer that is set to the past runs again at once. */
			call_again_at(init, due > now ? due : ktime_get());
			return;
		}
		submit(init, due);
		post_chained(init);
	}
}

static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	struct initiator *init = container_of(timer, struct initiator, timer);

	spin_lock_bh(&init->queue.lock);
	init->timer_due = 0;
	if (init->busy)
		advance(init, ktime_get());
	spin_unlock_bh(&init->queue.lock);
	return HRTIMER_NORESTART;
}

static void verify(struct initiator *init, const struct slot *slot, const u8 *data)
{
	const struct kcmping_test *test = kcmping_io_test(&init->queue);
	struct kcmping_corruption found;

	if (test->verify && !kcmping_io_is_intact(test, data, slot->sequence, &found))
		kcmping_fail_corrupt(kcmping_io_queue_fail(&init->queue), "read", &found);
}

static void detach_data(struct initiator *init, struct slot *slot)
{
	struct ib_qp *qp = init->queue.qp;

	if (slot->mr)
		ib_mr_pool_put(qp, &qp->rdma_mrs, slot->mr);
	slot->mr = NULL;
	kcmping_sgl_unmap(&slot->sgl);
}

static void finish(struct initiator *init, struct slot *slot)
{
	bool has_read = slot->mr && !slot->write;
	ktime_t now;

	detach_data(init, slot);
	now = ktime_get();
	if (has_read)
		verify(init, slot, slot->sgl.data);
	if (unlikely(init->queue.stopped))
		return;

	if (!init->stage->warmup) {
		spin_lock(&init->tally->lock);
		kcmping_hist_add(&init->tally->rtt[slot->write], now - slot->start);
		spin_unlock(&init->tally->lock);
	}
	init->progress.completed++;
	slot->next_free = init->free;
	init->free = slot;
	advance(init, now);
}

static void send_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct slot *slot = container_of(wc->wr_cqe, struct slot, send_cqe);
	struct initiator *init = slot->initiator;

	spin_lock_bh(&init->queue.lock);
	if (likely(kcmping_io_queue_completed(&init->queue, wc, "send"))) {
		init->nr_sending--;
		slot->awaits_send = false;
		if (slot->awaits_response)
			post_chained(init);
		else
			finish(init, slot);
	}
	spin_unlock_bh(&init->queue.lock);
}

/* Find the I/O that a response ends. Return what is wrong with the response, or NULL. */
static const char *match(struct initiator *init, const struct kcmping_io_recv *recv,
			 const struct ib_wc *wc, struct slot **found)
{
	const struct kcmping_wire_response *response = recv->head;
	const struct kcmping_io_shape *shape = &init->queue.shape;
	bool invalidated = wc->wc_flags & IB_WC_WITH_INVALIDATE;
	struct slot *slot;
	u32 tag;

	if (recv->len < shape->head_len)
		return "is cut short";
	tag = be16_to_cpu(READ_ONCE(response->tag));
	if (tag >= shape->slots)
		return "is to no command";

	slot = &init->slots[array_index_nospec(tag, shape->slots)];
	if (!slot->awaits_response || be64_to_cpu(response->sequence) != slot->sequence)
		return "is to no command";
	if (recv->len != shape->head_len + (slot->mr || slot->write ? 0 : shape->data_len))
		return "has the wrong length";
	if (invalidated != !!slot->mr || (invalidated && wc->ex.invalidate_rkey != slot->mr->rkey))
		return "does not invalidate the I/O's own key";

	*found = slot;
	return NULL;
}

static void receive(struct kcmping_io_queue *queue, struct kcmping_io_recv *recv,
		    const struct ib_wc *wc)
{
	struct initiator *init = to_initiator(queue);
	struct slot *slot;
	const char *fault = match(init, recv, wc, &slot);

	if (unlikely(fault)) {
		kcmping_fail(kcmping_io_queue_fail(queue), KCMPING_PROTOCOL,
			     "the server sent a response that %s", fault);
		return;
	}

	if (!slot->mr && !slot->write)
		verify(init, slot, recv->data);
	kcmping_io_queue_repost(queue, recv);
	slot->awaits_response = false;
	if (!slot->awaits_send)
		finish(init, slot);
}

static int init_slot(struct initiator *init, u32 tag)
{
	struct kcmping_io_queue *queue = &init->queue;
	const struct kcmping_test *test = kcmping_io_test(queue);
	struct slot *slot = &init->slots[tag];

	slot->initiator = init;
	slot->send_cqe.done = send_done;
	slot->reg_wr.wr = (struct ib_send_wr) {
		.wr_cqe = &init->reg_cqe.cqe,
		.opcode = IB_WR_REG_MR,
	};
	slot->send_wr = (struct ib_send_wr) {
		.wr_cqe = &slot->send_cqe,
		.sg_list = slot->sges,
		.opcode = IB_WR_SEND,
		.send_flags = IB_SEND_SIGNALED,
	};
	slot->sges[0] = (struct ib_sge) {
		.addr = kcmping_msg_addr(&queue->msgs, tag),
		.length = kcmping_profile_of(test)->command_size,
		.lkey = queue->qp->pd->local_dma_lkey,
	};
	return kcmping_sgl_init(&slot->sgl, queue->qp->device, test->size, test->offset);
}

static int start(struct kcmping_io_queue *queue)
{
	const struct kcmping_test *test = kcmping_io_test(queue);
	const struct kcmping_port *port = queue->link->ep->port;
	bool gaps = kcmping_profile_of(test)->uses_gap_mrs && port->has_gap_mrs;
	u32 mr_pages = PAGE_ALIGN(test->offset + test->size) / port->mr_page_size, tag;
	int ret = 0;

	for (tag = 0; !ret && tag < queue->shape.slots; tag++) {
		ret = kcmping_link_check(queue->link) ?: init_slot(to_initiator(queue), tag);
		cond_resched();
	}
	return ret ?: ib_mr_pool_init(queue->qp, &queue->qp->rdma_mrs, test->queue_size,
				      gaps ? IB_MR_TYPE_SG_GAPS : IB_MR_TYPE_MEM_REG, mr_pages, 0);
}

static void stop(struct kcmping_io_queue *queue)
{
	hrtimer_cancel(&to_initiator(queue)->timer);
}

static void reclaim(struct kcmping_io_queue *queue)
{
	struct initiator *init = to_initiator(queue);
	u32 tag;

	for (tag = 0; tag < queue->shape.slots; tag++)
		if (init->slots[tag].mr)
			ib_mr_pool_put(queue->qp, &queue->qp->rdma_mrs, init->slots[tag].mr);
	ib_mr_pool_destroy(queue->qp, &queue->qp->rdma_mrs);
}

static void free_initiator(struct kcmping_io_queue *queue)
{
	struct initiator *init = to_initiator(queue);
	u32 tag;

	for (tag = 0; tag < queue->shape.slots; tag++) {
		kcmping_sgl_destroy(&init->slots[tag].sgl);
		cond_resched();
	}
	kvfree(init);
}

static const struct kcmping_io_side initiator_side = {
	.start		= start,
	.receive	= receive,
	.stop		= stop,
	.reclaim	= reclaim,
	.free		= free_initiator,
};

/* Give a queue to @link, which has been planned. Return NULL for lack of memory. */
struct kcmping_io_queue *kcmping_io_initiator_create(struct kcmping_link *link,
						     struct kcmping_io_stage *stage,
						     struct kcmping_io_tally *tally)
{
	struct initiator *init = kvzalloc(struct_size(init, slots, link->test.window), GFP_KERNEL);

	if (!init)
		return NULL;

	kcmping_io_queue_init(&init->queue, &initiator_side, link);
	kcmping_io_cqe_init(&init->reg_cqe, &init->queue, "reg_mr");
	hrtimer_setup(&init->timer, timer_fired, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_SOFT);
	init->stage = stage;
	init->tally = tally;
	return &init->queue;
}

/* Begin the stage on an idle queue, with as many slots as the server has granted. */
void kcmping_io_initiator_begin(struct kcmping_io_queue *queue)
{
	const struct kcmping_test *test = kcmping_io_test(queue);
	struct initiator *init = to_initiator(queue);
	struct kcmping_io_stage *stage = init->stage;
	u32 tag;

	spin_lock_bh(&queue->lock);
	init->free = NULL;
	for (tag = test->window; tag--;) {
		init->slots[tag].next_free = init->free;
		init->free = &init->slots[tag];
	}

	init->goal = stage->count ? kcmping_share(stage->count, stage->queues, test->index) :
		     U64_MAX;
	init->read_credit = test->index * test->read % 100;
	init->progress = (struct kcmping_io_progress) {};
	init->busy = true;
	advance(init, ktime_get());
	spin_unlock_bh(&queue->lock);
}

struct kcmping_io_progress kcmping_io_initiator_progress(struct kcmping_io_queue *queue)
{
	struct kcmping_io_progress progress;

	spin_lock_bh(&queue->lock);
	progress = to_initiator(queue)->progress;
	spin_unlock_bh(&queue->lock);
	return progress;
}
