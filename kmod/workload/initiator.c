// SPDX-License-Identifier: GPL-2.0-only
/* The end of a flow that posts the operations. */

#include "workload/stream.h"

static bool take_grant(struct kcmping_stream *stream, const struct kcmping_wire_msg *msg)
{
	struct kcmping_initiator *out = &stream->out;
	u64 returned = kcmping_test_pushes(stream->test) ? out->posted : out->retired;

	if (!stream->shape.grants || out->allowed - returned >= stream->shape.slots)
		return false;

	out->remotes[kcmping_stream_slot(stream, out->allowed++)] = (struct kcmping_remote) {
		.addr = be64_to_cpu(msg->value),
		.rkey = be32_to_cpu(msg->rkey),
	};
	return true;
}

static bool take_mark_ack(struct kcmping_initiator *out, const struct kcmping_wire_msg *msg)
{
	if (!out->unacked_marks || msg->stage < out->acked || msg->stage > out->marked)
		return false;

	out->acked = msg->stage;
	out->confirmed = out->marks[0];
	out->unacked_marks--;
	memmove(out->marks, out->marks + 1, sizeof(out->marks) - sizeof(out->marks[0]));
	return true;
}

static bool take(struct kcmping_stream *stream, const struct kcmping_wire_msg *msg)
{
	struct kcmping_initiator *out = &stream->out;

	switch (msg->type) {
	case KCMPING_MSG_GRANT:
		return take_grant(stream, msg);
	case KCMPING_MSG_CREDIT:
		if (!stream->shape.credits || be64_to_cpu(msg->value) <= out->allowed)
			return false;
		out->allowed = be64_to_cpu(msg->value);
		return true;
	default:
		return take_mark_ack(out, msg);
	}
}

/* A GRANT, CREDIT or MARK_ACK. */
int kcmping_initiator_take(struct kcmping_stream *stream, const struct kcmping_recv_ctx *recv)
{
	if (stream->shape.initiates && take(stream, recv->data))
		return 0;
	return kcmping_link_out_of_turn(stream->link, recv);
}

static void send_done(struct kcmping_stream *stream, u32 slot)
{
	struct kcmping_wire_msg msg = { .type = KCMPING_MSG_DONE };

	kcmping_link_send(stream->link, &msg, sizeof(msg));
	if (stream->test->invalidate & KCMPING_INV_SEND)
		kcmping_sq_with_invalidate(stream->sq, stream->out.remotes[slot].rkey);
}

/* The data of a READ or an atomic is valid only on completion, so its DONE waits for that. */
static int retire(struct kcmping_stream *stream)
{
	u64 completed = stream->sq->done[KCMPING_COUNT_DATA];
	struct kcmping_initiator *out = &stream->out;
	u32 slot;
	int ret;

	if (!stream->shape.grants || kcmping_test_pushes(stream->test)) {
		out->retired = stream->shape.unsignalled ? out->posted : completed;
		return 0;
	}

	for (; out->retired < completed && kcmping_sq_has_room(stream->sq, 1); out->retired++) {
		slot = kcmping_stream_slot(stream, out->retired);
		ret = kcmping_payload_check_buf(stream, out->bufs[slot], out->retired, true);
		if (ret)
			return ret;
		send_done(stream, slot);
	}
	return 0;
}

/* Feed the meter's histogram from now on. The flow is between two messages. */
void kcmping_initiator_start_timing(struct kcmping_stream *stream, bool by_marks)
{
	struct kcmping_stopwatch *watch = &stream->out.watch;
	const struct kcmping_test *test = stream->test;
	u32 stride = max_t(u32, test->signal, DIV_ROUND_UP(test->window, KCMPING_MAX_TIMED / 2));

	watch->by_marks = by_marks;
	watch->stride = roundup(by_marks ? 1 : stride, stream->shape.segments);
	watch->next = stream->out.posted;
}

static ktime_t read_clock(struct kcmping_stopwatch *watch)
{
	if (!watch->now)
		watch->now = ktime_get();
	return watch->now;
}

static void begin_timed_op(struct kcmping_stream *stream)
{
	struct kcmping_stopwatch *watch = &stream->out.watch;

	watch->previous = watch->latest;
	watch->latest.end = watch->next + stream->shape.segments;
	watch->latest.posted_at = read_clock(watch);
	watch->next += watch->stride;
	if (!watch->by_marks)
		kfifo_put(&watch->running, watch->latest);
}

static void end_timed_ops(struct kcmping_stream *stream)
{
	struct kcmping_stopwatch *watch = &stream->out.watch;
	u64 delivered = watch->by_marks ? stream->out.confirmed : stream->out.retired;
	struct kcmping_timed_op op;

	while (kfifo_peek(&watch->running, &op) && op.end <= delivered) {
		kcmping_meter_add_rtt(&stream->worker->meter, read_clock(watch) - op.posted_at);
		kfifo_skip(&watch->running);
	}
}

/* A MARK is about to follow the data up to @position. */
void kcmping_initiator_note_mark(struct kcmping_initiator *out, u64 position)
{
	struct kcmping_stopwatch *watch = &out->watch;
	struct kcmping_timed_op *op = watch->latest.end <= position ? &watch->latest :
				      &watch->previous;

	out->marks[out->unacked_marks++] = position;
	if (!watch->by_marks || !op->end)
		return;

	kfifo_put(&watch->running, *op);
	op->end = 0;
}

static void set_tag(struct kcmping_stream *stream, struct kcmping_buf *buf)
{
	u32 last = stream->shape.last_len - 1;

	buf->data[last] = kcmping_payload_tag(stream, stream->out.posted);
	kcmping_buf_for_device(buf, last, 1);
}

static void post_segment(struct kcmping_stream *stream)
{
	const struct kcmping_stream_shape *shape = &stream->shape;
	bool pushes = kcmping_test_pushes(stream->test);
	struct kcmping_initiator *out = &stream->out;
	struct kcmping_buf *buf = out->bufs[out->slot];

	if (shape->rotates) {
		if (pushes)
			kcmping_payload_fill(stream, buf, out->posted, true);
		if (stream->test->per_io)
			kcmping_sq_register(stream->sq, buf);
	} else if (shape->watches_memory && out->segment + 1 == shape->segments) {
		set_tag(stream, buf);
	}

	if (out->posted == out->watch.next)
		begin_timed_op(stream);
	kcmping_sq_transfer(stream->sq, out->opcode, buf, kcmping_stream_len(stream, out->segment),
			    &out->remotes[out->slot]);
	if (shape->dones && pushes)
		send_done(stream, out->slot);

	out->posted++;
	if (++out->slot == shape->slots)
		out->slot = 0;
	if (++out->segment == shape->segments)
		out->segment = 0;
}

static bool may_post(const struct kcmping_stream *stream, u64 limit)
{
	return stream->out.posted < limit && kcmping_sq_has_room(stream->sq, KCMPING_SQ_BURST);
}

/* Fill the window. The last of a batch is always signalled: nothing else may follow it. */
static void post(struct kcmping_stream *stream)
{
	struct kcmping_initiator *out = &stream->out;
	u64 limit = min3(out->goal, out->allowed, out->paced);
	u32 window = stream->test->window, batch = 0;

	if (stream->shape.unsignalled) {
		while (may_post(stream, limit))
			post_segment(stream);
		out->retired = out->posted;
		return;
	}

	/*
	 * Wait until there is room for a batch. Otherwise each small completion would be
	 * refilled by an equally small batch, and the small batches of a paced start
	 * would never grow.
	 */
	if (out->retired + window - out->posted < min(out->batch, window / 4))
		return;

	limit = min(limit, out->retired + window);
	while (may_post(stream, limit)) {
		post_segment(stream);
		if (++batch == out->batch || !may_post(stream, limit)) {
			kcmping_sq_signal(stream->sq, KCMPING_COUNT_DATA, batch);
			batch = 0;
		}
	}
	out->peak = max_t(u32, out->peak, out->posted - out->retired);
}

int kcmping_initiator_advance(struct kcmping_stream *stream)
{
	int ret = retire(stream);

	stream->out.watch.now = 0;
	end_timed_ops(stream);
	if (stream->echoes)
		stream->out.goal = kcmping_stream_ops_in(stream) * stream->shape.segments;
	if (!ret)
		post(stream);
	return ret;
}
