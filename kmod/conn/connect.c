// SPDX-License-Identifier: GPL-2.0-only
/* A client's handshake: from an address to a QP that can send. */

#include "conn/conn.h"

/* Find the device and the path. The caller then fills in link->plan. */
int kcmping_link_resolve(struct kcmping_link *link)
{
	int ret = kcmping_link_resolve_addr(link) ?: kcmping_link_resolve_route(link);

	/* kcmping_link_connect() restarts the clock of this phase, so planning is not timed. */
	kcmping_link_enter(link, KCMPING_PHASE_CREATE_QP);
	return ret;
}

static bool withholds_rtu(const struct kcmping_test *test)
{
	return test->fault == KCMPING_FAULT_NO_RTU || test->fault == KCMPING_FAULT_DELAY_RTU;
}

static int check_foreign(struct kcmping_link *link)
{
	const struct kcmping_test *test = &link->test;
	const char *what = NULL;

	if (link->plan.streams || link->plan.needs_kcmping)
		what = kcmping_workload_names[test->workload];
	else if (test->invalidate)
		what = "remote invalidation";
	else if (test->fault)
		what = "a fault";
	if (!what)
		return 0;
	return kcmping_fail(&link->err, KCMPING_PROTOCOL,
			    "%s needs a kcmping server, and %pISpc is something else",
			    what, &link->id->peer);
}

static int take_reply(struct kcmping_link *link)
{
	struct kcmping_cm_id *id = link->id;
	int ret;

	/* The peer considers itself connected, so finish connecting even if its reply is bad. */
	ret = id->ops->ready(id);
	if (!ret && withholds_rtu(&link->test))
		link->rtu_due = link->test.fault == KCMPING_FAULT_NO_RTU ? KCMPING_FOREVER :
				kcmping_deadline(link->test.fault_delay);
	else if (!ret)
		ret = kcmping_link_send_rtu(link);
	if (ret)
		return kcmping_link_fail_call(link, ret, "complete the connection");

	kcmping_link_move(link, KCMPING_LINK_CONNECTED);
	kcmping_timeline_add(&link->timeline, KCMPING_EV_ESTABLISHED);
	link->info.knows_peer = true;
	ret = kcmping_wire_decode_reply(id->peer_param.data, id->peer_param.len, &link->info.peer,
					&link->test, &link->err);
	return ret || !link->info.peer.foreign ? ret : check_foreign(link);
}

/* An older server only knows that it does not know the test. */
static int fail_unaccepted(struct kcmping_link *link, const struct kcmping_cm_event *event)
{
	const struct kcmping_peer *peer = &link->info.peer;
	int ret = kcmping_link_fail_event(link, event);

	if (link->err.reason == KCMPING_UNSUPPORTED && peer->workloads &&
	    peer->workloads <= link->test.workload)
		snprintf(link->err.message, sizeof(link->err.message),
			 "the server refused: its kcmping is too old to have %s; upgrade it",
			 kcmping_workload_names[link->test.workload]);
	return ret;
}

static int await_reply(struct kcmping_link *link)
{
	ktime_t deadline = kcmping_deadline(link->settings->timeout);
	struct kcmping_cm_event event;
	int ret;

	do {
		ret = kcmping_link_next_event(link, &event, deadline);
		if (ret)
			return ret == -ETIMEDOUT ? kcmping_link_fail_unanswered(link) : ret;
	} while (event.type == KCMPING_EV_MRA_RECEIVED || event.type == KCMPING_EV_COMM_EST);

	return event.type == KCMPING_EV_REP_RECEIVED ? take_reply(link) :
	       fail_unaccepted(link, &event);
}

static int check_fault(struct kcmping_link *link)
{
	if (kcmping_link_port(link)->has_rtu ||
	    !(link->id->manual_rtu || link->test.fault == KCMPING_FAULT_NO_DREP))
		return 0;
	return kcmping_fail(&link->err, KCMPING_UNSUPPORTED,
			    "iWARP has no RTU or DREP to withhold");
}

/* Create the QP and ask for link->test, which the server may lower. */
int kcmping_link_connect(struct kcmping_link *link)
{
	struct kcmping_cm_id *id = link->id;
	struct kcmping_wire_request request;
	struct kcmping_conn_param conn_param;
	int ret;

	if (kcmping_cm_check_alive(&id->dev, &link->err))
		return -EIO;

	kcmping_link_enter(link, KCMPING_PHASE_CREATE_QP);
	id->manual_rtu = withholds_rtu(&link->test);
	ret = check_fault(link) ?: kcmping_cm_check_abandoned(id, &link->err) ?:
	      kcmping_link_create_qp(link);
	if (ret)
		return ret;

	kcmping_link_enter(link, KCMPING_PHASE_CONNECT);
	kcmping_wire_encode_request(&request, id->ops->kind, &link->test);
	conn_param = kcmping_link_conn_param(link, &request, sizeof(request));
	ret = kcmping_cm_connect(id, &conn_param);
	if (ret)
		return kcmping_link_fail_call(link, ret, "send the request");

	kcmping_link_move(link, KCMPING_LINK_REQ_SENT);
	ret = await_reply(link);

	/* Starting a thread to send the request is no part of the CM's time. */
	link->phase_start = max(link->phase_start, READ_ONCE(id->asked_at));
	kcmping_link_enter(link, KCMPING_PHASE_START);
	return ret;
}
