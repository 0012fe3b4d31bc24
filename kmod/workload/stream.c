// SPDX-License-Identifier: GPL-2.0-only
/* Making progress on a stream: dispatching its messages, posting, and synchronising its ends. */

#include "workload/stream.h"

static int take_message(struct kcmping_stream *stream, const struct kcmping_recv_ctx *recv)
{
	struct kcmping_link *link = stream->link;
	bool server = kcmping_link_is_server(link);

	switch (kcmping_link_type(link, recv)) {
	case 0:
		return kcmping_target_take_data(stream, recv);
	case KCMPING_MSG_DONE:
	case KCMPING_MSG_MARK:
		return kcmping_target_take(stream, recv);
	case KCMPING_MSG_CREDIT:
	case KCMPING_MSG_GRANT:
	case KCMPING_MSG_MARK_ACK:
		return kcmping_initiator_take(stream, recv);
	case KCMPING_MSG_START:
		if (!server || stream->started)
			break;
		stream->started = true;
		return 0;
	case KCMPING_MSG_FINISH:
		if (!server || !stream->started ||
		    (stream->shape.is_target && stream->in.acked != KCMPING_STAGE_OVER))
			break;
		stream->finished = true;
		return 0;
	}
	return kcmping_link_out_of_turn(link, recv);
}

/* Do all that can be done without waiting. */
int kcmping_stream_pump(struct kcmping_stream *stream)
{
	struct kcmping_link *link = stream->link;
	const struct kcmping_recv_ctx *recv;
	int ret;

	for (;;) {
		ret = kcmping_link_peek(link, &recv);
		if (ret || !recv)
			break;
		ret = take_message(stream, recv) ?: kcmping_link_pop(link);
		if (ret)
			break;
	}

	if (!ret && stream->shape.is_target)
		ret = kcmping_target_advance(stream);
	if (!ret && stream->shape.initiates)
		ret = kcmping_initiator_advance(stream);
	return ret ?: kcmping_link_post(link);
}

/* Wait for anything to happen, and pump. The caller has pumped since it last changed a goal. */
int kcmping_stream_step(struct kcmping_stream *stream)
{
	kcmping_ready_fn *in_memory = stream->shape.watches_memory ? kcmping_target_has_landed :
				      NULL;

	return kcmping_link_wait_for(stream->link, in_memory, stream) ?:
	       kcmping_stream_pump(stream);
}

/*
 * Tell the target how far this end has come. The MARK travels behind the data
 * that it counts, so its acknowledgment means that the data has arrived; a
 * completion may only mean that it was queued. The caller keeps within
 * KCMPING_MAX_MARKS.
 */
int kcmping_stream_mark(struct kcmping_stream *stream, enum kcmping_stage stage)
{
	struct kcmping_initiator *out = &stream->out;
	struct kcmping_wire_msg msg = { .type = KCMPING_MSG_MARK, .stage = stage };
	u64 position;
	int ret = 0;

	while (!ret && !kcmping_sq_has_room(stream->sq, 1))
		ret = kcmping_stream_step(stream);
	if (ret)
		return ret;

	position = kcmping_test_pushes(stream->test) ? out->posted : out->retired;
	msg.value = cpu_to_be64(kcmping_stream_ops(stream, position));
	out->marked = stage;
	kcmping_initiator_note_mark(out, position);
	kcmping_link_send(stream->link, &msg, sizeof(msg));
	return kcmping_link_post(stream->link);
}

/* After the warm-up: the client's threads wait for each other, and the server for them. */
int kcmping_stream_start(struct kcmping_stream *stream)
{
	struct kcmping_barrier *barrier = stream->worker->barrier;
	struct kcmping_link *link = stream->link;
	int ret = 0;

	if (kcmping_link_is_server(link)) {
		while (!ret && !stream->started)
			ret = kcmping_stream_step(stream);
		return ret;
	}

	kcmping_barrier_arrive(barrier);
	while (!ret && !kcmping_barrier_is_open(barrier))
		ret = kcmping_link_idle(link, KCMPING_FOREVER);
	return ret;
}

int kcmping_stream_await_finish(struct kcmping_stream *stream)
{
	int ret = 0;

	kcmping_link_enter(stream->link, KCMPING_PHASE_FINISH);
	while (!ret && !stream->finished)
		ret = kcmping_stream_step(stream);
	return ret;
}
