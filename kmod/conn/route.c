// SPDX-License-Identifier: GPL-2.0-only
/* A client's path. On InfiniBand the subnet administrator has it, if there is one. */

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

	if (!kcmping_devref_port(&id->dev)->has_sa)
		return 0;

	state = kcmping_port_state(id->dev.ibdev, id->dev.port);
	if (state >= IB_PORT_ACTIVE)
		return 0;
	return state >= IB_PORT_INIT ? -EAGAIN : -ENETDOWN;
}

/* Return the status of the lookup's event, or -ETIME if there is none by @deadline. */
static int await_route(struct kcmping_link *link, ktime_t deadline)
{
	struct kcmping_cm_event event;
	int ret = kcmping_link_next_event(link, &event, deadline);

	if (ret)
		return ret == -ETIMEDOUT ? -ETIME : ret;
	if (event.type == KCMPING_EV_ROUTE_RESOLVED || event.type == KCMPING_EV_ROUTE_ERROR)
		return event.status;
	return kcmping_link_fail_event(link, &event);
}

/* Keep asking while there is no SM (-EAGAIN) or no answer. Return the last outcome. */
static int find_path(struct kcmping_link *link)
{
	ktime_t deadline = kcmping_deadline(link->settings->timeout);
	unsigned long query_ms = FIRST_QUERY_MS;
	struct kcmping_cm_id *id = link->id;
	int ret, last = -ETIMEDOUT;
	bool sa_is_there = false;

	while (ktime_before(ktime_get(), deadline)) {
		ret = check_port(id) ?: id->ops->resolve_route(id, query_ms) ?:
		      await_route(link, deadline);
		if (ret == -EINVAL && kcmping_link_port(link)->has_sa && !sa_is_there) {
			/*
			 * ib_sa returns -EINVAL both for "no such path" and for "no SA",
			 * so check for an SA. If there is one, it may have started after
			 * the query failed, so repeat the query once.
			 */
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
		else if (await_route(link, min(kcmping_deadline(SM_POLL_NS), deadline)) != -ETIME)
			return -EIO;
	}
	return last;
}

/* Keep the path for the records, with the MTU that was asked for. */
static int take_path(struct kcmping_link *link)
{
	u32 wanted = link->settings->cm.mtu;
	struct kcmping_cm_id *id = link->id;
	struct sa_path_rec *path;

	if (!kcmping_link_port(link)->has_path)
		return wanted == KCMPING_AUTO ? 0 :
		       kcmping_fail(&link->err, KCMPING_UNSUPPORTED,
				    "iWARP has no path MTU to set: TCP chooses its segments");

	path = id->ops->path(id);
	if (wanted != KCMPING_AUTO && wanted > kcmping_mtu_bytes(path->mtu))
		return kcmping_fail(&link->err, KCMPING_MTU_MISMATCH,
				    "an MTU of %u was asked for, but the path from %s carries %u",
				    wanted, kcmping_devref_name(&id->dev),
				    kcmping_mtu_bytes(path->mtu));
	if (wanted != KCMPING_AUTO)
		path->mtu = ib_mtu_int_to_enum(wanted);
	id->path = *path;
	return 0;
}

static enum kcmping_cause sa_cause(int errno)
{
	switch (errno) {
	case -ENETDOWN:
		return KCMPING_CAUSE_PORT_INACTIVE;
	case -EAGAIN:
		return KCMPING_CAUSE_NO_SM;
	case -ETIMEDOUT:
		return KCMPING_CAUSE_SA_SILENT;
	case -EINVAL:
		return KCMPING_CAUSE_SA_HAS_NO_PATH;
	case -EADDRNOTAVAIL:
		return KCMPING_CAUSE_NO_GID_AT_INDEX;
	default:
		return KCMPING_CAUSE_CALL_FAILED;
	}
}

static enum kcmping_cause ethernet_cause(int errno)
{
	switch (errno) {
	case -ETIMEDOUT:
		return KCMPING_CAUSE_ROUTE_TIMED_OUT;
	case -ENOMEM:
		return KCMPING_CAUSE_CALL_FAILED;
	case -EINVAL:
		return KCMPING_CAUSE_INTERFACE_UNFIT;
	default:
		return KCMPING_CAUSE_NO_PATH;
	}
}

static int fail(struct kcmping_link *link, int errno)
{
	struct kcmping_failure failure = { .status = errno };

	if (link->err.reason)
		return -EIO;

	kcmping_timeline_add_at(&link->timeline, KCMPING_EV_ROUTE_ERROR, errno, ktime_get());
	if (errno == -ENOKEY) {
		failure.cause = KCMPING_CAUSE_NOT_IN_PARTITION;
		failure.status = 0;
		failure.number = link->settings->cm.pkey;
	} else if (kcmping_link_port(link)->has_sa) {
		failure.cause = sa_cause(errno);
		failure.name = "ask the subnet administrator for a path";
	} else {
		failure.cause = ethernet_cause(errno);
		failure.name = "resolve the route";
	}
	return kcmping_link_fail_with(link, &failure);
}

int kcmping_link_resolve_route(struct kcmping_link *link)
{
	int ret;

	kcmping_link_enter(link, KCMPING_PHASE_RESOLVE_ROUTE);
	kcmping_timeline_add(&link->timeline, KCMPING_EV_RESOLVE_ROUTE);
	ret = find_path(link);
	return ret ? fail(link, ret) : take_path(link);
}
