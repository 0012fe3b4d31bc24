/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_PACE_H
#define KCMPING_WORKLOAD_PACE_H

#include <linux/ktime.h>

#define KCMPING_PACE_ALL_FLOWS U32_MAX

/* What the flows of one end know of the link that they share. It starts out zeroed. */
struct kcmping_bottleneck {
	u64 delay_ns;		/* the quickest round trip with no data */
	u64 message_ns;		/* the shortest round, which is what one message takes */

	/*
	 * turns.c owns these: the limit on flows that send at once, their number, and the
	 * waiters.
	 */
	u32 max_senders;
	u32 senders;
	struct hlist_head waiting;
};

/* How much work had been delivered at a given time. */
struct kcmping_pace_point {
	u64 delivered;
	ktime_t time;
};

/*
 * How much work a flow may have in flight if it is to end on time. This is arithmetic
 * only: the caller says what has been delivered and what the time is, and posts no
 * further than @limit. Positions count units of work from 0.
 */
struct kcmping_pace {
	u32 message;		/* this much may always be in flight */
	u32 window;		/* the most that the queue holds */
	u32 flows;		/* that share the link */
	struct kcmping_bottleneck *shared;

	ktime_t end;
	u64 grace_ns;

	/* A round lasts until the work that was posted at its start has been delivered. */
	struct kcmping_pace_point round;
	u64 round_to;
	ktime_t round_due;
	bool first_round;

	/* The rate, as of the latest round, and where the next will be taken from. */
	u64 seen_work;
	u64 seen_ns;
	struct kcmping_pace_point since;

	u64 flight;
	u64 limit;
};

void kcmping_pace_init(struct kcmping_pace *pace, u32 message, u32 window, u32 flows,
		       struct kcmping_bottleneck *shared);
void kcmping_pace_note_delay(struct kcmping_pace *pace, u64 ns);
bool kcmping_pace_takes_turns(const struct kcmping_pace *pace);
u32 kcmping_pace_max_senders(struct kcmping_pace *pace, u32 messages, u64 ns);
void kcmping_pace_start(struct kcmping_pace *pace, u64 position, ktime_t now, ktime_t end);
void kcmping_pace_revise(struct kcmping_pace *pace, u64 delivered, u64 posted, ktime_t now);

/* A flow that is not throttled recomputes its limit only once in a round. */
static inline void kcmping_pace_update(struct kcmping_pace *pace, u64 delivered, u64 posted,
				       ktime_t now)
{
	if (delivered >= pace->round_to || posted >= pace->limit || now >= pace->round_due)
		kcmping_pace_revise(pace, delivered, posted, now);
}

#endif
