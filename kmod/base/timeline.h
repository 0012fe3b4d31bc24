/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_TIMELINE_H
#define KCMPING_BASE_TIMELINE_H

#include <linux/ktime.h>

/* What can happen to a connection. These go on the wire as numbers: only append. */
enum kcmping_event {
	KCMPING_EV_RESOLVE_ADDR,
	KCMPING_EV_ADDR_RESOLVED,
	KCMPING_EV_ADDR_ERROR,
	KCMPING_EV_RESOLVE_ROUTE,
	KCMPING_EV_ROUTE_RESOLVED,
	KCMPING_EV_ROUTE_ERROR,
	KCMPING_EV_QP_INIT,
	KCMPING_EV_QP_RTR,
	KCMPING_EV_QP_RTS,
	KCMPING_EV_QP_ERROR,
	KCMPING_EV_REQ_SENT,
	KCMPING_EV_REQ_RECEIVED,
	KCMPING_EV_MRA_SENT,
	KCMPING_EV_MRA_RECEIVED,
	KCMPING_EV_REP_SENT,
	KCMPING_EV_REP_RECEIVED,
	KCMPING_EV_RTU_SENT,
	KCMPING_EV_RTU_RECEIVED,
	KCMPING_EV_REJ_SENT,
	KCMPING_EV_REJ_RECEIVED,
	KCMPING_EV_UNREACHABLE,
	KCMPING_EV_CONNECT_ERROR,
	KCMPING_EV_COMM_EST,
	KCMPING_EV_FIRST_RECEIVE,
	KCMPING_EV_NOTIFY,
	KCMPING_EV_ESTABLISHED,
	KCMPING_EV_FINISH_SENT,
	KCMPING_EV_FINISH_RECEIVED,
	KCMPING_EV_REPORT_SENT,
	KCMPING_EV_REPORT_RECEIVED,
	KCMPING_EV_DREQ_SENT,
	KCMPING_EV_DREQ_RECEIVED,
	KCMPING_EV_DREP_SENT,
	KCMPING_EV_DREP_RECEIVED,
	KCMPING_EV_DISCONNECTED,
	KCMPING_EV_PORT_DOWN,
	KCMPING_EV_DEVICE_REMOVED,
	KCMPING_EV_DEVICE_FATAL,
	KCMPING_NR_EVENTS
};

#define KCMPING_TIMELINE_LEN 40

struct kcmping_timeline_entry {
	ktime_t time;
	int status;
	u8 event;
	bool from_peer;
};

/* One connection's events, written only by its thread. */
struct kcmping_timeline {
	u32 serial;		/* tells connections apart in a trace */
	u32 count;
	u32 lost;
	struct kcmping_timeline_entry entries[KCMPING_TIMELINE_LEN];
};

extern const char *const kcmping_event_names[KCMPING_NR_EVENTS];

void kcmping_timeline_init(struct kcmping_timeline *timeline);
void kcmping_timeline_add_at(struct kcmping_timeline *timeline, enum kcmping_event event,
			     int status, ktime_t time);
void kcmping_timeline_merge(struct kcmping_timeline *timeline,
			    const struct kcmping_timeline_entry *peer, u32 count);

static inline void kcmping_timeline_add(struct kcmping_timeline *timeline,
					enum kcmping_event event)
{
	kcmping_timeline_add_at(timeline, event, 0, ktime_get());
}

#endif
