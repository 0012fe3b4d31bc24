// SPDX-License-Identifier: GPL-2.0-only
/* The end of a flow that the operations are aimed at. */

#include "workload/stream.h"

static int check_send(struct kcmping_stream *stream, const struct kcmping_recv_ctx *recv)
{
	kcmping_rq_sync_data(&stream->link->qp.rq);
	return kcmping_payload_check(stream, recv->data, stream->in.checked, false);
}

/* Anything that is not a control message. */
int kcmping_target_take_data(struct kcmping_stream *stream, const struct kcmping_recv_ctx *recv)
{
	struct kcmping_target *in = &stream->in;
	int ret;

	if (stream->test->op != KCMPING_SEND || !stream->shape.is_target ||
	    recv->len != kcmping_stream_len(stream, in->segment))
		return kcmping_link_out_of_turn(stream->link, recv);

	ret = stream->test->verify ? check_send(stream, recv) : 0;
	if (ret)
		return ret;

	in->checked++;
	if (++in->segment == stream->shape.segments)
		in->segment = 0;
	return 0;
}

static bool take_done(struct kcmping_stream *stream, const struct kcmping_recv_ctx *recv)
{
	bool invalidates = stream->test->invalidate & KCMPING_INV_SEND;
	struct kcmping_target *in = &stream->in;
	struct kcmping_buf *buf;

	if (!stream->shape.dones || recv->invalidated != invalidates)
		return false;
	if (!stream->shape.grants) {
		in->checked++;
		return true;
	}

	buf = in->bufs[kcmping_stream_slot(stream, in->arrived)];
	if (in->arrived == in->granted || (invalidates && recv->invalidated_key != buf->rkey))
		return false;
	if (invalidates)
		buf->valid = false;
	in->arrived++;
	return true;
}

static bool take_mark(struct kcmping_target *in, const struct kcmping_wire_msg *msg)
{
	u64 ops = be64_to_cpu(msg->value);

	if (ops < in->marked_ops || msg->stage < in->marked || msg->stage > in->marked + 1 ||
	    in->marked == KCMPING_STAGE_OVER)
		return false;

	if (in->marked == KCMPING_STAGE_NONE)
		in->warmup_ops = ops;
	in->marked_ops = ops;
	in->marked = msg->stage;
	in->acks_due++;
	return true;
}

/* A DONE or MARK. */
int kcmping_target_take(struct kcmping_stream *stream, const struct kcmping_recv_ctx *recv)
{
	const struct kcmping_wire_msg *msg = recv->data;

	if (stream->shape.is_target && (msg->type == KCMPING_MSG_DONE ?
					take_done(stream, recv) : take_mark(&stream->in, msg)))
		return 0;
	return kcmping_link_out_of_turn(stream->link, recv);
}

/* Has the last byte of the next message been written? */
bool kcmping_target_has_landed(void *arg)
{
	struct kcmping_stream *stream = arg;
	struct kcmping_buf *buf = stream->in.bufs[stream->shape.segments - 1];
	u32 last = stream->shape.last_len - 1;

	/* The byte is not given back to the device, which may be about to write it. */
	kcmping_buf_for_cpu(buf, last, 1);
	return READ_ONCE(buf->data[last]) == kcmping_payload_tag(stream, stream->in.checked);
}

/* As storage protocols do: the peer's access ends before the data is trusted. */
static u64 close_slots(struct kcmping_stream *stream)
{
	struct kcmping_target *in = &stream->in;

	if (!stream->test->per_io || stream->test->invalidate & KCMPING_INV_SEND)
		return in->arrived;

	for (; in->closing < in->arrived && kcmping_sq_has_room(stream->sq, 1); in->closing++) {
		kcmping_sq_invalidate(stream->sq,
				      in->bufs[kcmping_stream_slot(stream, in->closing)]);
		kcmping_sq_signal(stream->sq, KCMPING_COUNT_INVALIDATE, 1);
	}
	return stream->sq->done[KCMPING_COUNT_INVALIDATE];
}

static void grant(struct kcmping_stream *stream)
{
	struct kcmping_target *in = &stream->in;
	struct kcmping_buf *buf = in->bufs[kcmping_stream_slot(stream, in->granted)];
	struct kcmping_wire_msg msg = { .type = KCMPING_MSG_GRANT };

	if (!kcmping_test_pushes(stream->test))
		kcmping_payload_fill(stream, buf, in->granted, false);
	if (stream->test->per_io)
		kcmping_sq_register(stream->sq, buf);

	msg.value = cpu_to_be64(buf->addr);
	msg.rkey = cpu_to_be32(buf->rkey);
	kcmping_link_send(stream->link, &msg, sizeof(msg));
	in->granted++;
}

static int recycle_slots(struct kcmping_stream *stream)
{
	struct kcmping_target *in = &stream->in;
	u64 closed = close_slots(stream);
	struct kcmping_buf *buf;
	int ret;

	for (; in->checked < closed; in->checked++) {
		buf = in->bufs[kcmping_stream_slot(stream, in->checked)];
		ret = stream->test->op == KCMPING_READ ? 0 :
		      kcmping_payload_check_buf(stream, buf, in->checked, false);
		if (ret)
			return ret;
	}

	while (in->granted < in->checked + stream->shape.slots &&
	       in->marked != KCMPING_STAGE_OVER &&
	       kcmping_sq_has_room(stream->sq, KCMPING_REGISTER_WRS + 1))
		grant(stream);
	return 0;
}

/* Credit is given a quarter of the window at a time, which bounds the CREDITs in flight. */
static void give_credit(struct kcmping_stream *stream)
{
	struct kcmping_wire_msg msg = { .type = KCMPING_MSG_CREDIT };
	u32 window = stream->test->window;
	u64 limit = stream->in.checked + window;

	if (limit - stream->in.granted < DIV_ROUND_UP(window, 4) ||
	    !kcmping_sq_has_room(stream->sq, 1))
		return;

	stream->in.granted = limit;
	msg.value = cpu_to_be64(limit);
	kcmping_link_send(stream->link, &msg, sizeof(msg));
}

/* Acknowledge MARKs only once their data has been checked, so that damage is reported first. */
static void acknowledge(struct kcmping_stream *stream)
{
	struct kcmping_target *in = &stream->in;
	struct kcmping_wire_msg msg = { .type = KCMPING_MSG_MARK_ACK, .stage = in->marked };

	if (kcmping_stream_ops_in(stream) < in->marked_ops)
		return;

	for (; in->acks_due && kcmping_sq_has_room(stream->sq, 1); in->acks_due--)
		kcmping_link_send(stream->link, &msg, sizeof(msg));
	if (!in->acks_due)
		in->acked = in->marked;
}

int kcmping_target_advance(struct kcmping_stream *stream)
{
	const struct kcmping_stream_shape *shape = &stream->shape;
	int ret = 0;

	if (shape->grants)
		ret = recycle_slots(stream);
	else if (shape->credits)
		give_credit(stream);
	else if (shape->watches_memory && kcmping_target_has_landed(stream))
		stream->in.checked += shape->segments;

	if (!ret && stream->in.acks_due)
		acknowledge(stream);
	return ret;
}
