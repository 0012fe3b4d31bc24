// SPDX-License-Identifier: GPL-2.0-only
/* The active side: from an address to a QP that can send. */

#include "cm/origin.h"
#include "conn/conn.h"

/*
 * An ARP reply that beats rdma_resolve_ip() to its queue goes unnoticed until
 * the timeout. So ask for a short one, and keep doubling it.
 */
#define FIRST_SLICE_MS	4
#define LAST_SLICE_MS	1024

/* Each keeps a thread, a QP and a socket for some seconds, however short the timeout. */
#define MAX_ABANDONED	512

/* Wait for @wanted. A timeout of the address lookup is returned without blame. */
static int expect(struct kcmping_conn *conn, enum kcmping_event wanted, ktime_t deadline)
{
	struct kcmping_cm_event event;
	int ret;

	for (;;) {
		ret = kcmping_cm_get_event(conn->id, &event, deadline);
		if (ret)
			return kcmping_conn_fail_wait(conn, ret);
		if (event.type == wanted)
			return 0;
		if (event.type == KCMPING_EV_ADDR_ERROR && event.status == -ETIMEDOUT)
			return -EAGAIN;
		if (event.type != KCMPING_EV_MRA_RECEIVED && event.type != KCMPING_EV_COMM_EST)
			return kcmping_conn_fail_event(conn, &event);
	}
}

static int resolve_addr(struct kcmping_conn *conn)
{
	ktime_t deadline = kcmping_deadline(conn->settings->timeout);
	unsigned long slice = FIRST_SLICE_MS;
	struct kcmping_cm_id *id = conn->id;
	int ret;

	kcmping_conn_enter(conn, KCMPING_PHASE_RESOLVE_ADDR);
	ret = kcmping_origin_choose(id);
	if (ret)
		return ret;

	/* Again, as that choice is no part of the CM's time. */
	kcmping_conn_enter(conn, KCMPING_PHASE_RESOLVE_ADDR);
	kcmping_timeline_add(&conn->timeline, KCMPING_EV_RESOLVE_ADDR);
	do {
		ret = id->ops->resolve_addr(id, slice);
		if (ret)
			return kcmping_conn_fail_addr(conn, ret);
		ret = expect(conn, KCMPING_EV_ADDR_RESOLVED, deadline);
		slice = min_t(unsigned long, 2 * slice, LAST_SLICE_MS);
	} while (ret == -EAGAIN);

	return ret ?: id->ops->bind(id);
}

/* Find the device and the path. The caller then fills in conn->plan. */
int kcmping_conn_resolve(struct kcmping_conn *conn)
{
	int ret = resolve_addr(conn) ?: kcmping_conn_resolve_route(conn);

	/* Entered again by kcmping_conn_connect(), so that planning is not timed. */
	kcmping_conn_enter(conn, KCMPING_PHASE_CREATE_QP);
	return ret;
}

int kcmping_conn_send_rtu(struct kcmping_conn *conn)
{
	conn->rtu_due = 0;
	return kcmping_cm_send_rtu(conn->id);
}

static bool withholds_rtu(const struct kcmping_test *test)
{
	return test->fault == KCMPING_FAULT_NO_RTU || test->fault == KCMPING_FAULT_DELAY_RTU;
}

static int check_foreign(struct kcmping_conn *conn)
{
	const struct kcmping_test *test = &conn->test;
	const char *what = NULL;

	if (conn->plan.streams)
		what = kcmping_workload_names[test->workload];
	else if (test->invalidate)
		what = "remote invalidation";
	else if (test->fault)
		what = "a fault";
	if (!what)
		return 0;
	return kcmping_fail(&conn->err, KCMPING_PROTOCOL,
			    "%s needs a kcmping server, and %pISpc is something else",
			    what, &conn->id->peer);
}

static int take_reply(struct kcmping_conn *conn)
{
	struct kcmping_cm_id *id = conn->id;
	int ret;

	/* Connected as far as the peer knows, so even a bad reply ends in a DREQ. */
	ret = id->ops->ready(id);
	if (!ret && withholds_rtu(&conn->test))
		conn->rtu_due = conn->test.fault == KCMPING_FAULT_NO_RTU ? KCMPING_FOREVER :
				kcmping_deadline(conn->test.fault_delay);
	else if (!ret)
		ret = kcmping_conn_send_rtu(conn);
	if (ret)
		return kcmping_conn_fail_call(conn, ret, "complete the connection");

	conn->connected = true;
	kcmping_timeline_add(&conn->timeline, KCMPING_EV_ESTABLISHED);
	conn->info.knows_peer = true;
	ret = kcmping_wire_decode_reply(id->offer.data, id->offer.len, &conn->info.peer,
					&conn->test, &conn->err);
	return ret || !conn->info.peer.foreign ? ret : check_foreign(conn);
}

static int check_iwarp(struct kcmping_conn *conn)
{
	if (conn->id->manual_rtu || conn->test.fault == KCMPING_FAULT_NO_DREP)
		return kcmping_fail(&conn->err, KCMPING_UNSUPPORTED,
				    "iWARP has no RTU or DREP to withhold");
	if (kcmping_conns_abandoned() >= MAX_ABANDONED)
		return kcmping_fail(&conn->err, KCMPING_LIMIT,
				    "%d iWARP connects that timed out or were stopped have yet to end",
				    MAX_ABANDONED);
	return 0;
}

/* Create the QP and ask for conn->test, which the server may lower. */
int kcmping_conn_connect(struct kcmping_conn *conn)
{
	struct kcmping_cm_id *id = conn->id;
	struct kcmping_wire_request request;
	struct kcmping_cm_offer offer;
	int ret;

	if (kcmping_cm_check_alive(&id->hold, &conn->err))
		return -EIO;

	kcmping_conn_enter(conn, KCMPING_PHASE_CREATE_QP);
	id->manual_rtu = withholds_rtu(&conn->test);
	if (kcmping_cm_is_iwarp(id) && check_iwarp(conn))
		return -EIO;
	ret = kcmping_conn_create_qp(conn);
	if (ret)
		return ret;

	kcmping_conn_enter(conn, KCMPING_PHASE_CONNECT);
	kcmping_wire_encode_request(&request, id->ops->kind, &conn->test);
	offer = kcmping_conn_offer(conn, &request, sizeof(request));
	ret = kcmping_cm_connect(id, &offer);
	if (ret)
		return kcmping_conn_fail_call(conn, ret, "send the request");

	ret = expect(conn, KCMPING_EV_REP_RECEIVED, kcmping_deadline(conn->settings->timeout)) ?:
	      take_reply(conn);

	/* Starting a thread to send the request is no part of the CM's time. */
	conn->phase_start = max(conn->phase_start, READ_ONCE(id->asked_at));
	kcmping_conn_enter(conn, KCMPING_PHASE_START);
	return ret;
}
