/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CONN_LINK_H
#define KCMPING_CONN_LINK_H

#include "base/budget.h"
#include "base/wire.h"
#include "cm/reaper.h"
#include "conn/endpoint.h"
#include "conn/failure.h"
#include "verbs/qp.h"

/* A link only ever moves down this list. kcmping_link_move() has the moves. */
enum kcmping_link_state {
	/* A client's handshake */
	KCMPING_LINK_RESOLVING,
	KCMPING_LINK_REQ_SENT,

	/* A server's */
	KCMPING_LINK_REQ_RECEIVED,
	KCMPING_LINK_MRA_SENT,		/* the client has asked for a late REP */
	KCMPING_LINK_REP_SENT,
	KCMPING_LINK_ESTABLISHED,	/* as far as the CM goes; the QP cannot send yet */

	KCMPING_LINK_CONNECTED,
	KCMPING_LINK_DREQ_SENT,

	/* The peer, the CM or the device has ended it: */
	KCMPING_LINK_REQ_ABORTED,	/* while its request was unanswered */
	KCMPING_LINK_ABORTED,		/* at another point of the handshake */
	KCMPING_LINK_DISCONNECTED,	/* after that */

	KCMPING_LINK_LINGERING,		/* closed, but its id is left for the reaper */
	KCMPING_LINK_CLOSED,
	KCMPING_NR_LINK_STATES
};

/* What is known of a connection, kept for results. */
struct kcmping_link_info {
	char device[KCMPING_DEVICE_NAME_LEN];
	u32 device_port;
	union kcmping_addr local;
	union kcmping_addr remote;
	bool knows_peer;
	struct kcmping_peer peer;
	enum kcmping_established_by established_by;

	enum kcmping_transport transport;
	struct sa_path_rec path;
	bool has_qp;
	struct {
		u32 max_inline;
		u8 max_rd_atomic;
		u8 max_dest_rd_atomic;

		bool has_retry_timers;	/* and so the rest */
		u32 gid_index;
		u32 mtu;
		u8 ack_timeout;
		u8 retry_count;
		u8 rnr_retry;
		u8 rnr_timer;
	} qp;
};

struct kcmping_link;

/**
 * struct kcmping_queue_ops - queues that a workload brings, whose completion handlers do its work
 * @create: set link->ep, and fill in the CQs and the capacities; returns an errno
 * @start: get ready for messages on link->qp.ibqp; explains a failure in link->err
 * @collect: bring link->qp.failed and link->qp.rq.total up to date, as polling would
 * @stop: post nothing more; called first as the link is closed, in any state
 * @drain: as kcmping_qp_drain(); may be skipped
 * @destroy: call kcmping_qp_destroy() and free the rest; perhaps after the job has gone
 */
struct kcmping_queue_ops {
	int (*create)(struct kcmping_link *link, struct ib_qp_init_attr *attr);
	int (*start)(struct kcmping_link *link);
	void (*collect)(struct kcmping_link *link);
	void (*stop)(struct kcmping_link *link);
	void (*drain)(struct kcmping_link *link);
	void (*destroy)(struct kcmping_link *link);
};

struct kcmping_own_queues {
	const struct kcmping_queue_ops *ops;
};

/*
 * One CM id and its QP, at either end of a connection. It belongs to the owner of
 * its endpoint, and no order is assumed between its CM events and its completions.
 */
struct kcmping_link {
	const struct kcmping_settings *settings;
	struct kcmping_waiter *waiter;
	struct list_head node;		/* for the owner's use */

	enum kcmping_link_state state;
	struct kcmping_cm_event end;	/* the event that ended it */

	struct kcmping_cm_id *id;
	struct kcmping_qp qp;
	struct kcmping_own_queues *own_queues;	/* if set, in place of the QP's and ep->cq */
	struct kcmping_endpoint *ep;	/* set as the QP is made */
	struct kcmping_charge charge;	/* for all its memory; taken before any is allocated */
	struct kcmping_leftover leftover;
	ktime_t packets_gone;		/* if not 0, its QP is not destroyed before this */

	/* What the two ends have agreed. */
	struct kcmping_test test;
	struct kcmping_plan plan;
	int ifindex;			/* its address's interface when the QP was made, or 0 */
	u8 initiator_depth;
	u32 rank;			/* its CPU, counting from the nearest to the device */
	ktime_t span_start;		/* of the operation that is being timed, or 0 */

	/* The handshake's timers. */
	ktime_t rtu_due;		/* client: if the RTU is withheld on request; otherwise 0 */
	ktime_t accept_due;		/* server: for a late REP, and then for a notify */
	ktime_t start_by;		/* server: when a client that never starts is dropped */
	enum kcmping_established_by proof;	/* server: what stands in for the RTU */

	/* What it leaves for its result. */
	enum kcmping_phase phase;
	enum kcmping_phase *shown_phase;
	ktime_t phase_start;
	u64 phase_ns[KCMPING_NR_TIMED_PHASES];
	struct kcmping_link_info info;
	struct kcmping_timeline timeline;
	bool owed_reason;		/* the server has closed a link that this one speaks for */
	bool has_report;
	struct kcmping_report report;
	struct kcmping_error err;
	const char *warning;
};

static inline bool kcmping_link_is_server(const struct kcmping_link *link)
{
	return link->settings->role == KCMPING_SERVER;
}

/* This is valid from when the link's address is resolved until it is closed. */
static inline const struct kcmping_port *kcmping_link_port(const struct kcmping_link *link)
{
	return kcmping_devref_port(&link->id->dev);
}

static inline bool kcmping_link_has_ended(const struct kcmping_link *link)
{
	return link->state >= KCMPING_LINK_REQ_ABORTED;
}

static inline bool kcmping_link_has_lost_cq(const struct kcmping_link *link)
{
	return link->ep && READ_ONCE(link->ep->cq.failed);
}

/* Has its QP been able to send? This is false again once the link is closed. */
static inline bool kcmping_link_was_connected(const struct kcmping_link *link)
{
	return link->state == KCMPING_LINK_CONNECTED || link->state == KCMPING_LINK_DREQ_SENT ||
	       link->state == KCMPING_LINK_DISCONNECTED;
}

struct kcmping_link *kcmping_link_create(const struct kcmping_settings *settings,
					 struct kcmping_waiter *waiter, struct kcmping_cm_id *id);
bool kcmping_link_move(struct kcmping_link *link, enum kcmping_link_state state);
void kcmping_link_enter(struct kcmping_link *link, enum kcmping_phase phase);

bool kcmping_link_take_events(struct kcmping_link *link);
int kcmping_link_next_event(struct kcmping_link *link, struct kcmping_cm_event *event,
			    ktime_t deadline);
int kcmping_link_send_rtu(struct kcmping_link *link);

int kcmping_link_fail_with(struct kcmping_link *link, struct kcmping_failure *failure);
int kcmping_link_fail(struct kcmping_link *link, enum kcmping_cause cause, int errno);

#endif
