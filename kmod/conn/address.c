// SPDX-License-Identifier: GPL-2.0-only
/* Resolving the server's address. If that fails the errno seldom says why, but the route does. */

#include "cm/origin.h"
#include "conn/conn.h"

/*
 * If the ARP reply arrives before rdma_resolve_ip() has queued its request, it goes
 * unnoticed until the timeout. So start with a short timeout, and keep doubling it.
 */
#define FIRST_TIMEOUT_MS	4
#define LAST_TIMEOUT_MS		1024

static enum kcmping_cause no_device_cause(const struct kcmping_cm_id *id,
					  const struct kcmping_hop *hop)
{
	/* A source has been checked by now, and had a device and a GID. */
	if (!kcmping_addr_is_any(&id->local))
		return KCMPING_CAUSE_SOURCE_LOST_DEVICE;
	return hop ? KCMPING_CAUSE_HOP_HAS_NO_DEVICE : KCMPING_CAUSE_ROUTE_HAS_NO_DEVICE;
}

/* The kernel says EADDRNOTAVAIL for four quite different things. */
static enum kcmping_cause not_available_cause(const struct kcmping_cm_id *id,
					      const struct kcmping_hop *hop)
{
	if (!kcmping_addr_is_any(&id->local) && !kcmping_addr_ifindex(&id->local))
		return KCMPING_CAUSE_ADDRESS_REMOVED;
	if (!hop)
		return KCMPING_CAUSE_NO_ROUTE_OR_SOURCE;
	return hop->routed && hop->infiniband ? KCMPING_CAUSE_ROUTED_INFINIBAND :
	       KCMPING_CAUSE_NO_CM_PORT;
}

/* Only a neighbour was asked, so a peer behind a router cannot be called silent. */
static enum kcmping_cause no_neighbour_cause(const struct kcmping_hop *hop)
{
	if (!hop->has_link)
		return KCMPING_CAUSE_HOP_HAS_NO_LINK;
	if (hop->routed)
		return KCMPING_CAUSE_ROUTER_SILENT;
	return hop->prefix_len == KCMPING_HOP_ASSUMED ? KCMPING_CAUSE_HOP_HAS_NO_ROUTE :
	       KCMPING_CAUSE_NEIGHBOUR_SILENT;
}

/* @hop is NULL if there is no route. */
static enum kcmping_cause cause_of(const struct kcmping_cm_id *id, const struct kcmping_hop *hop,
				   int errno)
{
	switch (errno) {
	case -ETIMEDOUT:
		return hop ? no_neighbour_cause(hop) : KCMPING_CAUSE_CALL_FAILED;
	case -ENODEV:
		return no_device_cause(id, hop);
	case -EADDRNOTAVAIL:
		return not_available_cause(id, hop);
	case -ENETUNREACH:
	case -EHOSTUNREACH:
		return KCMPING_CAUSE_NO_ROUTE;
	case -EACCES:
	case -EINVAL:
		return KCMPING_CAUSE_ROUTE_FORBIDS;
	case -EAFNOSUPPORT:
		return KCMPING_CAUSE_NO_IPV6;
	default:
		return KCMPING_CAUSE_CALL_FAILED;
	}
}

static int fail(struct kcmping_link *link, int errno)
{
	struct kcmping_failure failure = { .name = "resolve the address" };
	const struct kcmping_cm_id *id = link->id;
	struct kcmping_hop hop;
	int ret;

	kcmping_timeline_add_at(&link->timeline, KCMPING_EV_ADDR_ERROR, errno, ktime_get());

	/* This is the route that the lookup took, unless it has changed since. */
	ret = kcmping_hop_find(&hop, &id->local, &id->peer,
			       id->ifindex ?: kcmping_addr_scope(&id->peer));
	failure.hop = ret ? NULL : &hop;
	failure.status = ret && errno == -ETIMEDOUT ? ret : errno;
	failure.cause = cause_of(id, failure.hop, failure.status);
	return kcmping_link_fail_with(link, &failure);
}

/* Return -EAGAIN if the lookup has timed out before @deadline. */
static int look_up(struct kcmping_link *link, unsigned long timeout_ms, ktime_t deadline)
{
	struct kcmping_cm_event event;
	int ret = link->id->ops->resolve_addr(link->id, timeout_ms);

	if (ret)
		return fail(link, ret);

	ret = kcmping_link_next_event(link, &event, deadline);
	if (ret)
		return ret == -ETIMEDOUT ? fail(link, ret) : ret;
	if (event.type == KCMPING_EV_ADDR_ERROR)
		return event.status == -ETIMEDOUT ? -EAGAIN : fail(link, event.status);
	return event.type == KCMPING_EV_ADDR_RESOLVED ? 0 : kcmping_link_fail_event(link, &event);
}

/* Find the device and the port. */
int kcmping_link_resolve_addr(struct kcmping_link *link)
{
	ktime_t deadline = kcmping_deadline(link->settings->timeout);
	unsigned long timeout_ms = FIRST_TIMEOUT_MS;
	int ret;

	kcmping_link_enter(link, KCMPING_PHASE_RESOLVE_ADDR);
	ret = kcmping_origin_choose(link->id);
	if (ret)
		return ret;

	/* This restarts the phase's clock, as that choice is no part of the CM's time. */
	kcmping_link_enter(link, KCMPING_PHASE_RESOLVE_ADDR);
	kcmping_timeline_add(&link->timeline, KCMPING_EV_RESOLVE_ADDR);
	do {
		ret = look_up(link, timeout_ms, deadline);
		timeout_ms = min_t(unsigned long, 2 * timeout_ms, LAST_TIMEOUT_MS);
	} while (ret == -EAGAIN);

	return ret ?: link->id->ops->bind(link->id);
}
