// SPDX-License-Identifier: GPL-2.0-only
/* A connection's events, kept for its result and sent to the tracepoint. */

#include <linux/atomic.h>
#include <linux/minmax.h>

#include "base/timeline.h"

#define CREATE_TRACE_POINTS
#include "base/trace.h"

const char *const kcmping_event_names[] = {
	"resolve_addr", "addr_resolved", "addr_error",
	"resolve_route", "route_resolved", "route_error",
	"qp_init", "qp_rtr", "qp_rts", "qp_error",
	"req_sent", "req_received", "mra_sent", "mra_received", "rep_sent", "rep_received",
	"rtu_sent", "rtu_received", "rej_sent", "rej_received", "unreachable", "connect_error",
	"comm_est", "first_receive", "notify", "established",
	"finish_sent", "finish_received", "report_sent", "report_received",
	"dreq_sent", "dreq_received", "drep_sent", "drep_received", "disconnected",
	"port_down", "device_removed", "device_fatal",
};

void kcmping_timeline_init(struct kcmping_timeline *timeline)
{
	static atomic_t serial;

	timeline->serial = atomic_inc_return(&serial);
}

static void append(struct kcmping_timeline *timeline, const struct kcmping_timeline_entry *entry)
{
	if (timeline->count < KCMPING_TIMELINE_LEN)
		timeline->entries[timeline->count++] = *entry;
	else
		timeline->lost++;
}

void kcmping_timeline_add_at(struct kcmping_timeline *timeline, enum kcmping_event event,
			     int status, ktime_t time)
{
	struct kcmping_timeline_entry entry = { .time = time, .status = status, .event = event };

	trace_kcmping_event(timeline->serial, kcmping_event_names[event], status, time);
	append(timeline, &entry);
}

static const struct kcmping_timeline_entry *find(const struct kcmping_timeline_entry *entries,
						 u32 count, enum kcmping_event event)
{
	for (; count; count--, entries++)
		if (entries->event == event)
			return entries;
	return NULL;
}

/*
 * Estimate the offset to add to the peer's times. No message arrives before it was sent,
 * so each one bounds the offset from one side. The estimate is the middle of the range
 * that remains.
 */
static bool clock_offset(const struct kcmping_timeline *timeline,
			 const struct kcmping_timeline_entry *peer, u32 count, s64 *offset)
{
	static const struct {
		enum kcmping_event local, peer;
		bool outbound;
	} messages[] = {
		{ KCMPING_EV_REQ_SENT,		KCMPING_EV_REQ_RECEIVED,	true },
		{ KCMPING_EV_REP_RECEIVED,	KCMPING_EV_REP_SENT,		false },
		{ KCMPING_EV_RTU_SENT,		KCMPING_EV_RTU_RECEIVED,	true },
		{ KCMPING_EV_FINISH_SENT,	KCMPING_EV_FINISH_RECEIVED,	true },
		{ KCMPING_EV_REPORT_RECEIVED,	KCMPING_EV_REPORT_SENT,		false },
	};
	s64 low = S64_MIN, high = S64_MAX;
	const struct kcmping_timeline_entry *here, *there;
	int i;

	for (i = 0; i < ARRAY_SIZE(messages); i++) {
		here = find(timeline->entries, timeline->count, messages[i].local);
		there = find(peer, count, messages[i].peer);
		if (!here || !there)
			continue;
		if (messages[i].outbound)
			low = max(low, here->time - there->time);
		else
			high = min(high, here->time - there->time);
	}

	*offset = low / 2 + high / 2;
	return low != S64_MIN && high != S64_MAX;
}

/* Append a server's events to its client's timeline, on the client's clock. */
void kcmping_timeline_merge(struct kcmping_timeline *timeline,
			    const struct kcmping_timeline_entry *peer, u32 count)
{
	struct kcmping_timeline_entry entry;
	s64 offset;

	if (!clock_offset(timeline, peer, count, &offset))
		return;

	for (; count; count--, peer++) {
		entry = *peer;
		entry.time += offset;
		entry.from_peer = true;
		append(timeline, &entry);
	}
}
