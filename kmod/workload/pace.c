// SPDX-License-Identifier: GPL-2.0-only
/*
 * Pacing a timed flow so that it ends on time. Posted work cannot be cancelled, so a flow
 * posts only what its measured rate will deliver within a time limit, the horizon. The
 * horizon shrinks as the end of the run nears.
 */

#include <linux/compiler.h>
#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/minmax.h>

#include "workload/pace.h"

/* A long queue adds nothing to the rate, but lets a flow fill a long link in few round trips. */
#define LONE_QUEUE_NS	(2ULL * NSEC_PER_SEC)

/*
 * Flows on one link wait behind each other's data, and would retransmit if that took
 * long. So they get a short queue, or QUEUE_DELAYS idle round trips if that is longer.
 */
#define SHARED_QUEUE_NS	(200ULL * NSEC_PER_MSEC)
#define QUEUE_DELAYS	8

/* The part of its duration that a flow may have queued at the end, to keep the link busy. */
#define GRACE_SHARE	16

/*
 * A traffic shaper passes a short burst at line rate, so one round can overstate the
 * rate. The data in flight therefore grows by at most this factor in a round.
 */
#define MAX_GROWTH	16

void kcmping_pace_init(struct kcmping_pace *pace, u32 message, u32 window, u32 flows,
		       struct kcmping_bottleneck *shared)
{
	*pace = (struct kcmping_pace) {
		.message	= message,
		.window		= window,
		.flows		= flows ?: 1,
		.shared		= shared,
	};
}

/* This takes no lock. A race may keep the larger of two new minima, which is close enough. */
static void keep_least(u64 *least_ns, u64 ns)
{
	u64 old = READ_ONCE(*least_ns);

	if (!old || ns < old)
		WRITE_ONCE(*least_ns, ns);
}

/* A round trip with no data took @ns. A lone flow has no use for it. */
void kcmping_pace_note_delay(struct kcmping_pace *pace, u64 ns)
{
	keep_least(&pace->shared->delay_ns, ns);
}

static u64 longest_queue(const struct kcmping_pace *pace)
{
	if (pace->flows == 1)
		return LONE_QUEUE_NS;
	return clamp(QUEUE_DELAYS * READ_ONCE(pace->shared->delay_ns), SHARED_QUEUE_NS,
		     LONE_QUEUE_NS);
}

/* Subtract the idle round trip from @ns. What remains grows with the amount of data sent. */
static u64 busy(const struct kcmping_pace *pace, u64 ns)
{
	return ns - min(ns, READ_ONCE(pace->shared->delay_ns));
}

/* Even one message from each flow can be too much, until the link has shown room for all. */
bool kcmping_pace_takes_turns(const struct kcmping_pace *pace)
{
	return pace->flows > 1 && READ_ONCE(pace->shared->max_senders) != KCMPING_PACE_ALL_FLOWS;
}

/*
 * Estimate how many flows may send at once without queueing for over SHARED_QUEUE_NS. The
 * sample is a message that took @ns, with @messages in flight including itself.
 */
u32 kcmping_pace_max_senders(struct kcmping_pace *pace, u32 messages, u64 ns)
{
	u64 room_ns, max_senders;

	keep_least(&pace->shared->message_ns, ns);
	room_ns = busy(pace, READ_ONCE(pace->shared->message_ns)) + SHARED_QUEUE_NS;
	max_senders = DIV64_U64_ROUND_UP(messages * room_ns, busy(pace, ns) ?: 1);
	return max_senders >= pace->flows ? KCMPING_PACE_ALL_FLOWS : max_t(u32, max_senders, 2);
}

/*
 * Return how much time's worth of work may be in flight. A lone flow may queue half of
 * the time that is left, so it ends on time even if its rate halves. Flows that share a
 * link get less, as they overestimate their rates: the first to start measures the whole
 * link, the second half of it, and so on, which adds up to about the logarithm of their
 * number.
 *
 * One message's round trip is added, or a link with a long delay would go idle.
 */
static u64 horizon(const struct kcmping_pace *pace, ktime_t now)
{
	u64 left = now < pace->end ? pace->end - now : 0;
	u64 queue = div_u64(left, 2 + ilog2(pace->flows)) + pace->grace_ns;

	return READ_ONCE(pace->shared->message_ns) + min(queue, longest_queue(pace));
}

static void set_limit(struct kcmping_pace *pace, u64 delivered, u64 horizon_ns)
{
	u64 ns = min(horizon_ns, MAX_GROWTH * pace->seen_ns);
	u64 work = ns ? mul_u64_u64_div_u64(pace->seen_work, ns, pace->seen_ns) : 0;

	pace->flight = max_t(u64, work, pace->message);
	pace->limit = delivered + pace->flight;
}

static void begin_round(struct kcmping_pace *pace, u64 delivered, u64 posted, ktime_t now)
{
	struct kcmping_pace_point here = { .delivered = delivered, .time = now };
	u64 horizon_ns = horizon(pace, now);

	/*
	 * Work that is still in flight may have arrived already, with only its
	 * acknowledgment delayed. That would inflate this round's rate, so measure from
	 * the previous round's start.
	 */
	pace->since = posted > delivered ? pace->round : here;
	pace->round = here;
	pace->round_due = now + horizon_ns;

	/* The caller is about to post what the new limit allows. */
	set_limit(pace, delivered, horizon_ns);
	pace->round_to = max(posted + 1, delivered + min_t(u64, pace->flight, pace->window));
}

/* What took one flow @ns alone takes this long if they all do it at once. */
static u64 when_shared(const struct kcmping_pace *pace, u64 ns)
{
	return ns + busy(pace, ns) * (pace->flows - 1);
}

static void end_round(struct kcmping_pace *pace, const struct kcmping_pace_point *since,
		      u64 delivered, ktime_t now)
{
	keep_least(&pace->shared->message_ns, now - pace->round.time);
	pace->seen_work = delivered - since->delivered;
	pace->seen_ns = max_t(s64, now - since->time, 1);

	/* In its first round a flow may have run ahead of the others, so assume an equal share. */
	if (pace->first_round)
		pace->seen_ns = max(pace->seen_ns,
				    when_shared(pace, READ_ONCE(pace->shared->message_ns)));
	pace->first_round = false;
}

/* Begin a stage that lasts until @end. All work before @position has been delivered. */
void kcmping_pace_start(struct kcmping_pace *pace, u64 position, ktime_t now, ktime_t end)
{
	pace->end = end;
	pace->first_round = true;
	pace->grace_ns = now < end ? (u64)(end - now) / GRACE_SHARE : 0;

	/* A flow that has not measured its own rate starts from the shared time for one message. */
	if (!pace->seen_ns) {
		pace->seen_work = pace->message;
		pace->seen_ns = READ_ONCE(pace->shared->message_ns);
	}

	/* In the stage before, each flow may have had the link to itself. */
	pace->seen_ns = when_shared(pace, pace->seen_ns);
	begin_round(pace, position, position, now);
}

/* A round that outlasts its horizon was sized to a rate that no longer holds, and is cut short. */
void kcmping_pace_revise(struct kcmping_pace *pace, u64 delivered, u64 posted, ktime_t now)
{
	bool overdue = now >= pace->round_due && delivered > pace->round.delivered;

	if (delivered >= pace->round_to || overdue) {
		end_round(pace, overdue ? &pace->round : &pace->since, delivered, now);
		begin_round(pace, delivered, posted, now);
	} else {
		set_limit(pace, delivered, horizon(pace, now));
	}
}
