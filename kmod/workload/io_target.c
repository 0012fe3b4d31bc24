// SPDX-License-Identifier: GPL-2.0-only
/*
 * A server's end of an I/O queue. Its handlers run in a workqueue. They drop the queue's lock
 * to work on a slot that they have taken, since rdma_rw may sleep.
 *
 * siw lends a WRITE's pages to TCP, which may still have them after the response has completed.
 * So slots are used in rotation: the client then has that response before it can send the
 * command that takes the slot again.
 */

#include <rdma/rw.h>

#include "verbs/sgl.h"
#include "workload/io_target.h"

#define KNOWN_FLAGS (KCMPING_COMMAND_WRITE | KCMPING_COMMAND_INLINE | KCMPING_COMMAND_WARMUP)

struct kcmping_io_slot {
	struct kcmping_io_target *target;
	struct list_head node;
	struct kcmping_wire_command command;
	struct kcmping_sgl sgl;
	struct rdma_rw_ctx rw;
	bool has_rw;
	struct ib_cqe read_cqe;
	struct ib_cqe send_cqe;
	struct ib_send_wr send_wr;
	struct ib_sge sges[KCMPING_CAPSULE_SGES];
};

static_assert(sizeof(struct kcmping_io_slot) <= KCMPING_IO_SLOT_BYTES);

static struct kcmping_io_target *to_target(struct kcmping_io_queue *queue)
{
	return container_of(queue, struct kcmping_io_target, queue);
}

static bool is_write(const struct kcmping_io_slot *slot)
{
	return slot->command.flags & KCMPING_COMMAND_WRITE;
}

static bool is_inline(const struct kcmping_io_slot *slot)
{
	return slot->command.flags & KCMPING_COMMAND_INLINE;
}

static enum dma_data_direction direction_of(const struct kcmping_io_slot *slot)
{
	return is_write(slot) ? DMA_FROM_DEVICE : DMA_TO_DEVICE;
}

/* Return the work requests that move the data, followed by @next or else ending in @cqe. */
static struct ib_send_wr *open_rw(struct kcmping_io_slot *slot, struct ib_cqe *cqe,
				  struct ib_send_wr *next)
{
	struct kcmping_io_target *target = slot->target;
	struct kcmping_io_cqe *quiet = is_write(slot) ? &target->read_cqe : &target->write_cqe;
	struct ib_qp *qp = target->queue.qp;
	struct ib_send_wr *first, *wr;
	int ret;

	ret = rdma_rw_ctx_init(&slot->rw, qp, qp->port, slot->sgl.pages, slot->sgl.nr_pages, 0,
			       be64_to_cpu(slot->command.addr), be32_to_cpu(slot->command.rkey),
			       direction_of(slot));
	if (unlikely(ret < 0))
		return ERR_PTR(ret);
	slot->has_rw = true;

	/* The core drops the error of a work request that has no context. */
	first = rdma_rw_ctx_wrs(&slot->rw, qp, qp->port, cqe, next);
	for (wr = first;; wr = wr->next) {
		wr->wr_cqe = wr->wr_cqe ?: &quiet->cqe;
		if (wr->next == next)
			break;
	}

	/* The list has whole pages, and the data may end before the last one does. */
	wr->sg_list[wr->num_sge - 1].length -= PAGE_ALIGN(slot->sgl.len) - slot->sgl.len;
	return first;
}

static void release_data(struct kcmping_io_slot *slot)
{
	struct ib_qp *qp = slot->target->queue.qp;

	if (slot->has_rw)
		rdma_rw_ctx_destroy(&slot->rw, qp, qp->port, slot->sgl.pages, slot->sgl.nr_pages,
				    direction_of(slot));
	slot->has_rw = false;
	kcmping_sgl_unmap(&slot->sgl);
}

static struct ib_send_wr *prepare_response(struct kcmping_io_slot *slot)
{
	struct kcmping_msg_bufs *msgs = &slot->target->queue.msgs;
	u32 index = slot - slot->target->slots;
	struct kcmping_wire_response *response = kcmping_msg_data(msgs, index);

	kcmping_msg_for_cpu(msgs, index, sizeof(*response));
	response->tag = slot->command.tag;
	response->sequence = slot->command.sequence;
	kcmping_msg_for_device(msgs, index, sizeof(*response));

	slot->send_wr.num_sge = 1;
	slot->send_wr.opcode = is_inline(slot) ? IB_WR_SEND : IB_WR_SEND_WITH_INV;
	slot->send_wr.ex.invalidate_rkey = be32_to_cpu(slot->command.rkey);
	return &slot->send_wr;
}

/* Return a read's data and its response, as one chain. */
static struct ib_send_wr *prepare_read(struct kcmping_io_slot *slot)
{
	const struct kcmping_test *test = kcmping_io_test(&slot->target->queue);
	struct ib_send_wr *response = prepare_response(slot);
	int ret;

	if (test->verify)
		kcmping_io_fill(test, slot->sgl.data, be64_to_cpu(slot->command.sequence));
	if (!is_inline(slot))
		return open_rw(slot, NULL, response);

	ret = kcmping_sgl_map(&slot->sgl, DMA_TO_DEVICE);
	response->num_sge += kcmping_sgl_gather(&slot->sgl, slot->sges[0].lkey, slot->sges + 1);
	return ret ? ERR_PTR(ret) : response;
}

/* A write's @data has arrived. Return its response, or NULL once the queue has been failed. */
static struct ib_send_wr *accept_write(struct kcmping_io_slot *slot, const u8 *data)
{
	struct kcmping_io_queue *queue = &slot->target->queue;
	const struct kcmping_test *test = kcmping_io_test(queue);
	struct kcmping_corruption found;

	if (!test->verify ||
	    kcmping_io_is_intact(test, data, be64_to_cpu(slot->command.sequence), &found))
		return prepare_response(slot);

	spin_lock_bh(&queue->lock);
	kcmping_fail_corrupt(kcmping_io_queue_fail(queue), "write", &found);
	spin_unlock_bh(&queue->lock);
	return NULL;
}

/* An I/O counts as its response is posted, so the client never knows of one that has not. */
static void count(struct kcmping_io_slot *slot)
{
	struct kcmping_io_served *served = &slot->target->served;

	if (slot->command.flags & KCMPING_COMMAND_WARMUP) {
		served->warmup_ops++;
		return;
	}
	served->counts.ops++;
	*(is_write(slot) ? &served->counts.rx_bytes : &served->counts.tx_bytes) += slot->sgl.len;
}

/* Post what has been prepared, with the lock. */
static void post(struct kcmping_io_slot *slot, const struct ib_send_wr *first, bool responds)
{
	struct kcmping_io_queue *queue = &slot->target->queue;

	if (IS_ERR(first))
		kcmping_io_queue_fail_call(queue, PTR_ERR(first), "map an I/O's data");
	if (queue->stopped)
		return;

	kcmping_io_queue_post(queue, first);
	if (responds)
		count(slot);
}

/* Copy the command, which the client could still change. Return what is wrong with it, or NULL. */
static const char *take_command(struct kcmping_io_slot *slot, const struct kcmping_io_recv *recv)
{
	const struct kcmping_io_queue *queue = &slot->target->queue;
	const struct kcmping_test *test = kcmping_io_test(queue);
	struct kcmping_wire_command *command = &slot->command;
	u32 head_len = queue->shape.head_len;

	if (recv->len < head_len)
		return "is cut short";
	memcpy(command, recv->head, sizeof(*command));

	if (command->flags & ~KNOWN_FLAGS)
		return "has an unknown flag";
	if (be16_to_cpu(command->tag) >= test->window)
		return "has a tag beyond the depth";
	if (be32_to_cpu(command->len) != test->size)
		return "is not for the agreed size";
	if (is_inline(slot) != kcmping_io_is_inline(test, is_write(slot)))
		return "has its data in the wrong place";
	if (recv->len != head_len + (is_inline(slot) && is_write(slot) ? test->size : 0))
		return "has the wrong length";
	if (is_inline(slot) ? command->addr || command->rkey :
			      be64_to_cpu(command->addr) > U64_MAX - test->size)
		return "has a bad address or key";
	return NULL;
}

/* This drops the lock for a while. */
static void execute(struct kcmping_io_slot *slot, struct kcmping_io_recv *recv)
	__must_hold(&slot->target->queue.lock)
{
	struct kcmping_io_queue *queue = &slot->target->queue;
	const char *fault = take_command(slot, recv);
	bool responds = !is_write(slot) || is_inline(slot);
	struct ib_send_wr *first;

	if (unlikely(fault)) {
		kcmping_fail(kcmping_io_queue_fail(queue), KCMPING_PROTOCOL,
			     "the client sent a command that %s", fault);
		return;
	}

	spin_unlock_bh(&queue->lock);
	if (!is_write(slot))
		first = prepare_read(slot);
	else if (responds)
		first = accept_write(slot, recv->data);
	else
		first = open_rw(slot, &slot->read_cqe, NULL);
	cond_resched();
	spin_lock_bh(&queue->lock);

	/* The response lets the client send another command, so its receive goes first. */
	kcmping_io_queue_repost(queue, recv);
	post(slot, first, responds);
}

/*
 * Begin the commands for which there are slots. The others keep their receives, so a client
 * that goes beyond its depth gets no more of this host's memory.
 */
static void run_backlog(struct kcmping_io_target *target)
{
	struct kcmping_io_slot *slot;
	struct kcmping_io_recv *recv;

	while (target->live && !target->queue.stopped && !list_empty(&target->backlog) &&
	       !list_empty(&target->free)) {
		slot = list_first_entry(&target->free, struct kcmping_io_slot, node);
		recv = list_first_entry(&target->backlog, struct kcmping_io_recv, node);
		list_del(&slot->node);
		list_del(&recv->node);
		execute(slot, recv);
	}
}

static void receive(struct kcmping_io_queue *queue, struct kcmping_io_recv *recv,
		    const struct ib_wc *wc)
{
	list_add_tail(&recv->node, &to_target(queue)->backlog);
	run_backlog(to_target(queue));
}

static void read_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct kcmping_io_slot *slot = container_of(wc->wr_cqe, struct kcmping_io_slot, read_cqe);
	struct kcmping_io_queue *queue = &slot->target->queue;
	struct ib_send_wr *response;

	spin_lock_bh(&queue->lock);
	if (likely(kcmping_io_queue_completed(queue, wc, "read"))) {
		spin_unlock_bh(&queue->lock);
		release_data(slot);
		response = accept_write(slot, slot->sgl.data);
		cond_resched();
		spin_lock_bh(&queue->lock);
		post(slot, response, true);
	}
	spin_unlock_bh(&queue->lock);
}

static void send_done(struct ib_cq *cq, struct ib_wc *wc)
{
	struct kcmping_io_slot *slot = container_of(wc->wr_cqe, struct kcmping_io_slot, send_cqe);
	struct kcmping_io_target *target = slot->target;

	spin_lock_bh(&target->queue.lock);
	if (likely(kcmping_io_queue_completed(&target->queue, wc, "send"))) {
		release_data(slot);
		list_add_tail(&slot->node, &target->free);
		run_backlog(target);
	}
	spin_unlock_bh(&target->queue.lock);
}

static int init_slot(struct kcmping_io_target *target, u32 index)
{
	struct kcmping_io_queue *queue = &target->queue;
	const struct kcmping_test *test = kcmping_io_test(queue);
	struct kcmping_io_slot *slot = &target->slots[index];
	int ret = kcmping_sgl_init(&slot->sgl, queue->qp->device, test->size, 0);

	if (ret)
		return ret;

	slot->target = target;
	slot->read_cqe.done = read_done;
	slot->send_cqe.done = send_done;
	slot->send_wr = (struct ib_send_wr) {
		.wr_cqe = &slot->send_cqe,
		.sg_list = slot->sges,
		.send_flags = IB_SEND_SIGNALED,
	};
	slot->sges[0] = (struct ib_sge) {
		.addr = kcmping_msg_addr(&queue->msgs, index),
		.length = kcmping_profile_of(test)->response_size,
		.lkey = queue->qp->pd->local_dma_lkey,
	};
	list_add_tail(&slot->node, &target->free);
	return 0;
}

/*
 * The core has filled the QP's pool if rdma_rw may register memory, as it does under
 * ib_core.force_mr. It invalidates an MR before each use but the first. On rxe that
 * LOCAL_INV is also the fence that a REG_MR needs, so the first use gets one too.
 */
static int prepare_mrs(struct kcmping_io_queue *queue)
{
	const struct kcmping_port *port = queue->link->ep->port;
	struct ib_mr *mr;

	if (list_empty(&queue->qp->rdma_mrs))
		return 0;

	list_for_each_entry(mr, &queue->qp->rdma_mrs, qp_entry)
		mr->need_inval = port->reg_needs_fence;
	return kcmping_plan_require(port->local_inv, "LOCAL_INV, which ib_core.force_mr needs",
				    port, &queue->link->err);
}

static int start(struct kcmping_io_queue *queue)
{
	struct kcmping_io_target *target = to_target(queue);
	int ret = prepare_mrs(queue);
	u32 i;

	if (ret)
		return ret;

	target->slots = kvcalloc(queue->shape.slots, sizeof(*target->slots), GFP_KERNEL);
	if (!target->slots)
		return -ENOMEM;

	for (i = 0; !ret && i < queue->shape.slots; i++) {
		ret = kcmping_link_check(queue->link) ?: init_slot(target, i);
		cond_resched();
	}
	return ret;
}

static void stop(struct kcmping_io_queue *queue)
{
	kcmping_io_group_leave(to_target(queue));
}

static void reclaim(struct kcmping_io_queue *queue)
{
	struct kcmping_io_target *target = to_target(queue);
	u32 i;

	/* A handler may be in the middle of an I/O, without the lock. */
	kcmping_core_cq_flush(&queue->recv_cq);
	kcmping_core_cq_flush(&queue->send_cq);

	for (i = 0; target->slots && i < queue->shape.slots; i++)
		if (target->slots[i].has_rw)
			release_data(&target->slots[i]);
}

static void free_target(struct kcmping_io_queue *queue)
{
	struct kcmping_io_target *target = to_target(queue);
	u32 i;

	for (i = 0; target->slots && i < queue->shape.slots; i++) {
		kcmping_sgl_destroy(&target->slots[i].sgl);
		cond_resched();
	}
	kvfree(target->slots);
	kfree(target);
}

static const struct kcmping_io_side target_side = {
	.start		= start,
	.receive	= receive,
	.stop		= stop,
	.reclaim	= reclaim,
	.free		= free_target,
};

/* Give a queue to @link, which has been planned. Return NULL for lack of memory. */
struct kcmping_io_target *kcmping_io_target_create(struct kcmping_link *link)
{
	struct kcmping_io_target *target = kzalloc(sizeof(*target), GFP_KERNEL);

	if (!target)
		return NULL;

	kcmping_io_queue_init(&target->queue, &target_side, link);
	kcmping_io_cqe_init(&target->write_cqe, &target->queue, "write");
	kcmping_io_cqe_init(&target->read_cqe, &target->queue, "read");
	INIT_LIST_HEAD(&target->backlog);
	INIT_LIST_HEAD(&target->free);
	return target;
}

/* Commands can arrive before the connection is confirmed, and have waited for this. */
void kcmping_io_target_go_live(struct kcmping_io_target *target)
{
	spin_lock_bh(&target->queue.lock);
	target->live = true;
	run_backlog(target);
	spin_unlock_bh(&target->queue.lock);
}
