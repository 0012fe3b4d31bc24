// SPDX-License-Identifier: GPL-2.0-only
/*
 * Work that has been posted cannot be taken back, so a flow posts only what the
 * rate it has seen will carry within a horizon, which nears as the end does.
 */

#include <linux/compiler.h>
#include <linux/log2.h>
#include <linux/math64.h>
#include <linux/minmax.h>

#include "workload/pace.h"

/* A long queue adds nothing to the rate, but lets a flow fill a long link in few round trips. */
#define LONE_QUEUE_NS	(2ULL * NSEC_PER_SEC)

/*
 * Flows wait behind each other's queues, and would retransmit if that took long.
 * They get a longer queue only for a link that has shown itself to be long.
 */
#define SHARED_QUEUE_NS	(200ULL * NSEC_PER_MSEC)
#define QUEUE_DELAYS	8

/* The part of its duration that a flow may have queued at the end, to keep the link busy. */
#define GRACE_SHARE	16

/* A shaper lets a short burst through at any speed, so one round proves only so much. */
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

/* If two flows race here, either's time was the least until now, and will do. */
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

/* The part of @ns for which the link was busy, and that more work would add to. */
static u64 busy(const struct kcmping_pace *pace, u64 ns)
{
	return ns - min(ns, READ_ONCE(pace->shared->delay_ns));
}

/* Even one message from each flow can be too much, until the link has shown room for all. */
bool kcmping_pace_takes_turns(const struct kcmping_pace *pace)
{
	return pace->flows > 1 && READ_ONCE(pace->shared->max_senders) != KCMPING_PACE_ALL_FLOWS;
}

/* For how many flows is there room, if the last of @messages was through after @ns? */
u32 kcmping_pace_max_senders(struct kcmping_pace *pace, u32 messages, u64 ns)
{
	u64 room_ns, max_senders;

	keep_least(&pace->shared->message_ns, ns);
	room_ns = busy(pace, READ_ONCE(pace->shared->message_ns)) + SHARED_QUEUE_NS;
	max_senders = DIV64_U64_ROUND_UP(messages * room_ns, busy(pace, ns) ?: 1);
	return max_senders >= pace->flows ? KCMPING_PACE_ALL_FLOWS : max_t(u32, max_senders, 2);
}

/*
 * Half of the time that is left allows for a rate that halves. Flows get less:
 * the first of them to start sees the whole link, the second half of it and so
 * on, and those shares add up to about the logarithm of their number.
 *
 * A round trip is not queueing, so it comes on top, or a long link would run dry.
 */
static u64 horizon(const struct kcmping_pace *pace, ktime_t now)
{
	u64 left = now < pace->end ? pace->end - now : 0;
	u64 queue = div_u64(left, 2 + ilog2(pace->flows)) + pace->grace_ns;

	return READ_ONCE(pace->shared->message_ns) + min(queue, longest_queue(pace));
}

static void set_limit(struct kcmping_pace *pace, u64 through, u64 horizon_ns)
{
	u64 ns = min(horizon_ns, MAX_GROWTH * pace->seen_ns);
	u64 work = ns ? mul_u64_u64_div_u64(pace->seen_work, ns, pace->seen_ns) : 0;

	pace->flight = max_t(u64, work, pace->message);
	pace->limit = through + pace->flight;
}

static void begin_round(struct kcmping_pace *pace, u64 through, u64 posted, ktime_t now)
{
	struct kcmping_pace_point here = { .through = through, .time = now };
	u64 horizon_ns = horizon(pace, now);

	/*
	 * What is still in flight may have arrived long ago, with only the news of it
	 * late. It would make this round look fast, so the one before counts too.
	 */
	pace->since = posted > through ? pace->round : here;
	pace->round = here;
	pace->round_due = now + horizon_ns;

	/* The caller is about to post what the new limit allows. */
	set_limit(pace, through, horizon_ns);
	pace->round_to = max(posted + 1, through + min_t(u64, pace->flight, pace->window));
}

/* What took one flow @ns alone takes this long if they all do it at once. */
static u64 when_shared(const struct kcmping_pace *pace, u64 ns)
{
	return ns + busy(pace, ns) * (pace->flows - 1);
}

static void end_round(struct kcmping_pace *pace, const struct kcmping_pace_point *since,
		      u64 through, ktime_t now)
{
	keep_least(&pace->shared->message_ns, now - pace->round.time);
	pace->seen_work = through - since->through;
	pace->seen_ns = max_t(s64, now - since->time, 1);

	/* A flow that got in ahead of the others will have to wait for them the next time. */
	if (pace->first_round)
		pace->seen_ns = max(pace->seen_ns,
				    when_shared(pace, READ_ONCE(pace->shared->message_ns)));
	pace->first_round = false;
}

/* Begin a stage that lasts until @end, with all before @position through. */
void kcmping_pace_start(struct kcmping_pace *pace, u64 position, ktime_t now, ktime_t end)
{
	pace->end = end;
	pace->first_round = true;
	pace->grace_ns = now < end ? (u64)(end - now) / GRACE_SHARE : 0;

	/* A flow that has yet to end a round of its own goes by the others'. */
	if (!pace->seen_ns) {
		pace->seen_work = pace->message;
		pace->seen_ns = READ_ONCE(pace->shared->message_ns);
	}

	/* In the stage before, each flow may have had the link to itself. */
	pace->seen_ns = when_shared(pace, pace->seen_ns);
	begin_round(pace, position, position, now);
}

/* A round that outlasts its horizon was sized to a rate that no longer holds, and is cut short. */
void kcmping_pace_revise(struct kcmping_pace *pace, u64 through, u64 posted, ktime_t now)
{
	bool overdue = now >= pace->round_due && through > pace->round.through;

	if (through >= pace->round_to || overdue) {
		end_round(pace, overdue ? &pace->round : &pace->since, through, now);
		begin_round(pace, through, posted, now);
	} else {
		set_limit(pace, through, horizon(pace, now));
	}
}
