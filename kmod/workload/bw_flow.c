// SPDX-License-Identifier: GPL-2.0-only
/* The flow that one end of bw posts: as much as its pace allows, with MARKs in between. */

#include "workload/bw.h"
#include "workload/turns.h"

/* How often a target is told how far the flow has come, for its live counters. */
#define MARK_NS (100 * NSEC_PER_MSEC)

/* One MARK is kept for the end of the stage. */
#define MARKS_IN_FLIGHT (KCMPING_MAX_MARKS - 1)

/* A slow flow asks for completions more often, so that its progress shows. */
#define BATCHES_IN_FLIGHT 8

/* What rxe sends without an acknowledgment, at its usual MTU. */
#define MAX_TURN_SIZE SZ_128K

/* How long a server that waits for its turn stays silent. */
#define WAITING_MARK_NS NSEC_PER_SEC

/* The quickest counts, since a thread may be held up in any one. */
#define DELAY_PROBES 2

/*
 * Where the next MARK belongs, or U64_MAX if the clock alone decides. A MARK
 * waits behind the data, so a flight that is slow to drain has several spread
 * over it. So has one that only their answers can release.
 */
static u64 next_mark(const struct kcmping_bw *bw)
{
	struct kcmping_stream *stream = bw->stream;

	if (!bw->paced || stream->out.unacked_marks >= MARKS_IN_FLIGHT ||
	    (!bw->by_marks && bw->pace.flight >= MARKS_IN_FLIGHT * stream->test->window) ||
	    !kcmping_sq_has_room(stream->sq, 1))
		return U64_MAX;
	return bw->marked + DIV_ROUND_UP_ULL(bw->pace.flight, MARKS_IN_FLIGHT);
}

static int mark_if_due(struct kcmping_bw *bw, ktime_t now)
{
	struct kcmping_stream *stream = bw->stream;
	struct kcmping_initiator *out = &stream->out;
	bool by_clock = now >= bw->mark_at && !out->unacked_marks &&
			kcmping_sq_has_room(stream->sq, 1);

	if (!by_clock && (out->posted < next_mark(bw) || out->posted == out->goal))
		return 0;

	bw->mark_at = now + MARK_NS;
	bw->marked = out->posted;
	return kcmping_stream_mark(stream, out->marked);
}

/* Pass the pace on to the stream. That posts by itself, unless the pace had stopped it. */
static int feed(struct kcmping_bw *bw, ktime_t now)
{
	struct kcmping_stream *stream = bw->stream;
	struct kcmping_initiator *out = &stream->out;
	bool stopped;
	int ret;

	do {
		ret = mark_if_due(bw, now);
		if (ret || !bw->paced)
			return ret;

		stopped = out->posted >= out->paced;
		out->paced = min(bw->pace.limit, next_mark(bw));
		out->batch = clamp_t(u64, bw->pace.flight / BATCHES_IN_FLIGHT, 1,
				     stream->test->signal);
		bw->held = out->posted >= bw->pace.limit;
		if (!stopped || out->posted >= out->paced)
			return 0;
		ret = kcmping_stream_pump(stream);
	} while (!ret);
	return ret;
}

/* Has the last operation gone far enough for a MARK to follow it? */
static bool is_sent(const struct kcmping_stream *stream)
{
	const struct kcmping_initiator *out = &stream->out;

	return (kcmping_test_pushes(stream->test) ? out->posted : out->retired) == out->goal;
}

/* Post all up to @goal, unpaced. */
static int send_to(struct kcmping_bw *bw, u64 goal)
{
	struct kcmping_stream *stream = bw->stream;
	ktime_t now;
	int ret;

	stream->out.goal = goal;
	stream->out.paced = U64_MAX;
	ret = kcmping_stream_pump(stream);
	while (!ret && !is_sent(stream))
		ret = kcmping_bw_step(bw, &now);
	return ret;
}

static int await_marks(struct kcmping_bw *bw)
{
	ktime_t now;
	int ret = 0;

	while (!ret && bw->stream->out.unacked_marks)
		ret = kcmping_bw_step(bw, &now);
	return ret;
}

/* Send one message, and set *@max_senders by how long it takes to get through. */
static int use_turn(struct kcmping_bw *bw, const struct kcmping_turn *turn, u32 *max_senders)
{
	struct kcmping_stream *stream = bw->stream;
	struct kcmping_initiator *out = &stream->out;
	ktime_t start = ktime_get(), now;
	int ret;

	ret = send_to(bw, out->posted + stream->shape.segments) ?:
	      kcmping_stream_mark(stream, out->marked);
	while (!ret && kcmping_bw_through(bw) < out->goal)
		ret = kcmping_bw_step(bw, &now);
	if (!ret)
		*max_senders = kcmping_pace_max_senders(&bw->pace, turn->place, ktime_get() - start);
	return ret;
}

/* A server probes a silent client, but a client gives up, so it gets a MARK now and then. */
static int wait_in_line(struct kcmping_bw *bw, const struct kcmping_turn *turn, ktime_t until)
{
	struct kcmping_stream *stream = bw->stream;
	ktime_t now = ktime_get(), mark_at = KCMPING_FOREVER;
	int ret = 0;

	if (kcmping_link_is_server(stream->link))
		mark_at = now + WAITING_MARK_NS;

	while (!ret && !kcmping_turn_has_come(turn) && now < until) {
		ret = kcmping_link_idle(stream->link, min(until, mark_at)) ?:
		      kcmping_stream_pump(stream);
		now = ktime_get();
		kcmping_bw_count(bw, now);
		if (ret || now < mark_at)
			continue;

		mark_at = now + WAITING_MARK_NS;
		if (!stream->out.unacked_marks)
			ret = kcmping_stream_mark(stream, stream->out.marked);
	}
	return ret;
}

/* No message is sent if the turn has not come by @until, or if turns have ceased. */
static int take_turn(struct kcmping_bw *bw, ktime_t until)
{
	struct kcmping_turn turn = { .waiter = bw->stream->worker->waiter };
	u32 max_senders = 0;
	int ret;

	kcmping_turn_ask(bw->pace.shared, &turn);
	ret = wait_in_line(bw, &turn, until);
	if (!ret && kcmping_turn_has_come(&turn) && kcmping_pace_takes_turns(&bw->pace))
		ret = use_turn(bw, &turn, &max_senders);
	kcmping_turn_end(bw->pace.shared, &turn, max_senders);
	return ret ?: await_marks(bw);
}

/* Every QP is measured with at least one message, however late its turn comes. */
static int take_turns(struct kcmping_bw *bw, u64 goal, ktime_t end)
{
	struct kcmping_initiator *out = &bw->stream->out;
	u64 from = out->posted;
	int ret = 0;

	while (!ret && out->posted < goal && kcmping_pace_takes_turns(&bw->pace)) {
		bool owed = bw->meter->running && out->posted == from;

		if (!owed && ktime_get() >= end)
			break;
		ret = take_turn(bw, owed ? KCMPING_FOREVER : end);
	}
	return ret;
}

static int flood(struct kcmping_bw *bw, u64 goal, ktime_t end, bool paced)
{
	struct kcmping_stream *stream = bw->stream;
	struct kcmping_initiator *out = &stream->out;
	u32 segments = stream->shape.segments;
	ktime_t now = ktime_get();
	int ret;

	kcmping_pace_start(&bw->pace, out->posted, now, end);
	bw->paced = paced;
	bw->held = false;
	bw->mark_at = now + MARK_NS;
	bw->marked = out->posted;
	out->goal = goal;
	out->paced = paced ? out->posted : U64_MAX;

	ret = kcmping_stream_pump(stream) ?: feed(bw, now);
	while (!ret && !is_sent(stream)) {
		ret = kcmping_bw_step(bw, &now);
		if (now >= end)
			break;
		ret = ret ?: feed(bw, now);
	}

	/* Only whole messages count, so one that has been begun is completed. */
	return ret ?: send_to(bw, out->posted + (segments - out->segment) % segments);
}

/*
 * Turns keep RC from retransmitting what is only queued; TCP sees to that itself.
 * A large message can take several round trips, and so pass for a full link.
 */
static bool suits_turns(const struct kcmping_stream *stream)
{
	return kcmping_link_port(stream->link)->has_retry_timers &&
	       stream->test->size <= MAX_TURN_SIZE;
}

/* Run this end's flow for @duration (0 for no limit) or to the test's count. */
int kcmping_bw_run_flow(struct kcmping_bw *bw, u64 duration)
{
	struct kcmping_stream *stream = bw->stream;
	const struct kcmping_test *test = stream->test;
	struct kcmping_initiator *out = &stream->out;
	u64 from = out->posted;
	u64 goal = test->count ? from + test->count * stream->shape.segments : U64_MAX;
	ktime_t end = duration ? kcmping_deadline(duration) : KCMPING_FOREVER;
	bool paced = duration || !test->count;
	int ret = 0;

	bw->paced = false;
	out->batch = test->signal;
	out->peak = 0;
	if (paced && suits_turns(stream))
		ret = take_turns(bw, goal, end);
	if (ret || (ktime_get() >= end && (out->posted > from || !bw->meter->running)))
		return ret;
	return flood(bw, goal, end, paced);
}

/* A MARK ahead of all data tells flows that share a link how long that link is. */
static int probe_delay(struct kcmping_bw *bw)
{
	ktime_t start = ktime_get();
	int ret = kcmping_stream_mark(bw->stream, KCMPING_STAGE_NONE) ?: await_marks(bw);

	if (!ret)
		kcmping_pace_note_delay(&bw->pace, ktime_get() - start);
	return ret;
}

int kcmping_bw_open_flow(struct kcmping_bw *bw)
{
	struct kcmping_stream *stream = bw->stream;
	const struct kcmping_test *test = stream->test;
	u32 flows = min_t(u32, test->connections, KCMPING_MAX_THREADS);
	int i, ret = kcmping_stream_pump(stream);

	/* iWARP completes a SEND or a WRITE once TCP has taken it, and TCP takes megabytes. */
	bw->by_marks = !kcmping_link_port(stream->link)->completes_on_ack && kcmping_test_pushes(test);
	kcmping_pace_init(&bw->pace, stream->shape.segments, test->window, flows,
			  &bw->meter->result->shared);

	for (i = 0; !ret && flows > 1 && stream->shape.initiates && i < DELAY_PROBES; i++)
		ret = probe_delay(bw);
	return ret;
}
