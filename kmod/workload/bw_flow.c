// SPDX-License-Identifier: GPL-2.0-only
/* The flow that one end of bw posts: as much as its pace allows, with MARKs in between. */

#include "workload/bw.h"
#include "workload/turns.h"

/* How often a target is told how far the flow has come, for its live counters. */
#define MARK_NS (100 * NSEC_PER_MSEC)

/* One of the MARKs that may be in flight is reserved for the end of the stage. */
#define MARKS_IN_FLIGHT (KCMPING_MAX_MARKS - 1)

/* A slow flow asks for completions more often, so that its progress shows. */
#define BATCHES_IN_FLIGHT 8

/* rxe sends this much without waiting for an acknowledgment, at its usual MTU. */
#define MAX_TURN_SIZE SZ_128K

/* A server that is waiting for its turn sends a MARK this often. */
#define WAITING_MARK_NS NSEC_PER_SEC

/* The idle round trip is timed this often and the least is used, as scheduling can delay one. */
#define DELAY_PROBES 2

/*
 * Return the position at which the next MARK is due, or U64_MAX if only the timer sends
 * one. A MARK queues behind the data, so on a slow link several are spread over the data
 * in flight, to report progress as it drains. The same is done if MARK_ACKs are the only
 * proof of delivery, since the pace cannot advance without them.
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

/*
 * Apply the pace's limit and batch size to the stream. The stream posts more as
 * completions come in, so it needs to be pumped here only if it had stopped at the old
 * limit.
 */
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
		bw->throttled = out->posted >= bw->pace.limit;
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

/* Send one message, and estimate from its delivery time how many flows may send at once. */
static int use_turn(struct kcmping_bw *bw, const struct kcmping_turn *turn, u32 *max_senders)
{
	struct kcmping_stream *stream = bw->stream;
	struct kcmping_initiator *out = &stream->out;
	ktime_t start = ktime_get(), now;
	int ret;

	ret = send_to(bw, out->posted + stream->shape.segments) ?:
	      kcmping_stream_mark(stream, out->marked);
	while (!ret && kcmping_bw_delivered(bw) < out->goal)
		ret = kcmping_bw_step(bw, &now);
	if (!ret)
		*max_senders = kcmping_pace_max_senders(&bw->pace, turn->place,
							ktime_get() - start);
	return ret;
}

/*
 * Wait for @turn, or until @until. A client times out if its server is silent, so a
 * waiting server sends MARKs. A waiting client need not, because its server probes it
 * before giving up.
 */
static int wait_for_turn(struct kcmping_bw *bw, const struct kcmping_turn *turn, ktime_t until)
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

/*
 * Wait for a turn and send one message. Nothing is sent if the turn has not come by
 * @until, or if the link has meanwhile proved fast enough for all flows to send at once.
 */
static int take_turn(struct kcmping_bw *bw, ktime_t until)
{
	struct kcmping_turn turn = { .waiter = bw->stream->worker->waiter };
	u32 max_senders = 0;
	int ret;

	kcmping_turn_ask(bw->pace.shared, &turn);
	ret = wait_for_turn(bw, &turn, until);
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
	bw->throttled = false;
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
 * Taking turns keeps queues short, so that RC does not retransmit packets that are only
 * delayed. iWARP does not need that, since TCP adapts its own timer. Large messages do
 * not take turns either: one can need several round trips, which would be mistaken for
 * congestion.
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

/* Time a MARK before any data is sent, to give flows that share a link its idle round trip. */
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
	bw->by_marks = !kcmping_link_port(stream->link)->completes_on_ack &&
		       kcmping_test_pushes(test);
	kcmping_pace_init(&bw->pace, stream->shape.segments, test->window, flows,
			  &bw->meter->result->shared);

	for (i = 0; !ret && flows > 1 && stream->shape.initiates && i < DELAY_PROBES; i++)
		ret = probe_delay(bw);
	return ret;
}
