// SPDX-License-Identifier: GPL-2.0-only
/* The active side's path. On InfiniBand the subnet administrator has it, if there is one. */

#include "conn/conn.h"

/* A query stays with the SM that it was first sent to, so a new one is made now and then. */
#define FIRST_QUERY_MS	1000
#define LAST_QUERY_MS	4000

/* No event says that an SM has come. */
#define SM_POLL_NS	(100 * NSEC_PER_MSEC)

/* An InfiniBand port whose link is up stays short of ACTIVE until an SM has set it up. */
static int check_port(const struct kcmping_cm_id *id)
{
	enum ib_port_state state;

	if (!kcmping_cm_has_sa(id))
		return 0;

	state = kcmping_port_state(id->hold.ibdev, id->hold.port);
	if (state >= IB_PORT_ACTIVE)
		return 0;
	return state >= IB_PORT_INIT ? -EAGAIN : -ENETDOWN;
}

/* Return the status of the lookup's event, or -ETIME if there is none by @deadline. */
static int await_route(struct kcmping_conn *conn, ktime_t deadline)
{
	struct kcmping_cm_event event;
	int ret = kcmping_cm_get_event(conn->id, &event, deadline);

	if (ret)
		return ret == -ETIMEDOUT ? -ETIME : kcmping_conn_fail_wait(conn, ret);
	if (event.type == KCMPING_EV_ROUTE_RESOLVED || event.type == KCMPING_EV_ROUTE_ERROR)
		return event.status;
	return kcmping_conn_fail_event(conn, &event);
}

/* Keep asking while there is no SM (-EAGAIN) or no answer. Return the last outcome. */
static int find_path(struct kcmping_conn *conn)
{
	ktime_t deadline = kcmping_deadline(conn->settings->timeout);
	unsigned long query_ms = FIRST_QUERY_MS;
	struct kcmping_cm_id *id = conn->id;
	int ret, last = -ETIMEDOUT;
	bool sa_is_there = false;

	while (ktime_before(ktime_get(), deadline)) {
		ret = check_port(id) ?: id->ops->resolve_route(id, query_ms) ?:
		      await_route(conn, deadline);
		if (ret == -EINVAL && kcmping_cm_has_sa(id) && !sa_is_there) {
			/* If it is, it may only just have come, so it is asked once more. */
			sa_is_there = kcmping_cm_sa_is_there(id, deadline);
			if (sa_is_there)
				continue;
			ret = -EAGAIN;
		}

		if (ret == -ETIME)
			break;
		if (ret != -EAGAIN && ret != -ETIMEDOUT)
			return ret;

		last = ret;
		if (ret == -ETIMEDOUT)
			query_ms = min_t(unsigned long, 2 * query_ms, LAST_QUERY_MS);
		else if (await_route(conn, min(kcmping_deadline(SM_POLL_NS), deadline)) != -ETIME)
			return -EIO;
	}
	return last;
}

/* Keep the path for the records, with the MTU that was asked for. */
static int take_path(struct kcmping_conn *conn)
{
	u32 wanted = conn->settings->cm.mtu;
	struct kcmping_cm_id *id = conn->id;
	struct sa_path_rec *path;

	if (kcmping_cm_is_iwarp(id))
		return wanted == KCMPING_AUTO ? 0 :
		       kcmping_fail(&conn->err, KCMPING_UNSUPPORTED,
				    "iWARP has no path MTU to set: TCP chooses its segments");

	path = id->ops->path(id);
	if (wanted != KCMPING_AUTO && wanted > ib_mtu_enum_to_int(path->mtu))
		return kcmping_fail(&conn->err, KCMPING_MTU_MISMATCH,
				    "an MTU of %u was asked for, but the path from %s carries %d",
				    wanted, kcmping_hold_name(&id->hold),
				    ib_mtu_enum_to_int(path->mtu));
	if (wanted != KCMPING_AUTO)
		path->mtu = ib_mtu_int_to_enum(wanted);
	id->path = *path;
	return 0;
}

int kcmping_conn_resolve_route(struct kcmping_conn *conn)
{
	int ret;

	kcmping_conn_enter(conn, KCMPING_PHASE_RESOLVE_ROUTE);
	kcmping_timeline_add(&conn->timeline, KCMPING_EV_RESOLVE_ROUTE);
	ret = find_path(conn);
	return ret ? kcmping_conn_fail_route(conn, ret) : take_path(conn);
}
