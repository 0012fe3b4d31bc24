// SPDX-License-Identifier: GPL-2.0-only
/* Why an address was not resolved. The errno seldom says, so the route is looked at. */

#include "base/hop.h"
#include "conn/conn.h"

/* The route that the address lookup has taken, unless it has changed since. */
static int find_hop(const struct kcmping_cm_id *id, struct kcmping_hop *hop)
{
	int scope = kcmping_addr_scope(&id->peer);

	return kcmping_hop_find(hop, &id->local, &id->peer, id->ifindex ?: scope);
}

static int fail_no_device(struct kcmping_conn *conn)
{
	const struct kcmping_cm_id *id = conn->id;
	struct kcmping_hop hop;

	/* A source has been checked by now, and had a device and a GID. */
	if (!kcmping_addr_is_any(&id->local))
		return kcmping_fail_errno(&conn->err, KCMPING_NO_DEVICE, -ENODEV,
					  "the RDMA device of %pISc has just gone, or has no GID for it of the port's default RoCE version",
					  &id->local);
	if (find_hop(id, &hop))
		return kcmping_fail_errno(&conn->err, KCMPING_NO_DEVICE, -ENODEV,
					  "the route to %pISc does not leave through an RDMA device",
					  &id->peer);
	return kcmping_fail_errno(&conn->err, KCMPING_NO_DEVICE, -ENODEV,
				  "the route to %pISc leaves through %s, which has no RDMA device, or none with a GID for %pISc",
				  &id->peer, hop.name, &hop.source);
}

/* The kernel has one errno for four quite different things. */
static int fail_not_available(struct kcmping_conn *conn)
{
	const struct kcmping_cm_id *id = conn->id;
	struct kcmping_error *err = &conn->err;
	const int errno = -EADDRNOTAVAIL;
	struct kcmping_hop hop;

	if (!kcmping_addr_is_any(&id->local) && !kcmping_addr_ifindex(&id->local))
		return kcmping_fail_errno(err, KCMPING_BAD_ADDRESS, errno,
					  "%pISc was removed from its interface", &id->local);
	if (find_hop(id, &hop))
		return kcmping_fail_errno(err, KCMPING_NO_ROUTE, errno,
					  "there is no route to %pISc, or no address to reach it from",
					  &id->peer);
	if (hop.routed && hop.infiniband)
		return kcmping_fail_errno(err, KCMPING_NO_ROUTE, errno,
					  "%pISc is behind a router, and on InfiniBand only ibacm can resolve such an address",
					  &id->peer);
	return kcmping_fail_errno(err, KCMPING_ADDRESS_IN_USE, errno,
				  "rdma_cm has no source port left in net.ipv4.ip_local_port_range");
}

static int fail_lookup(struct kcmping_conn *conn, int errno)
{
	const union kcmping_addr *peer = &conn->id->peer;
	struct kcmping_error *err = &conn->err;

	switch (errno) {
	case -ENODEV:
		return fail_no_device(conn);
	case -EADDRNOTAVAIL:
		return fail_not_available(conn);
	case -ENETUNREACH:
	case -EHOSTUNREACH:
		return kcmping_fail_errno(err, KCMPING_NO_ROUTE, errno,
					  "there is no route to %pISc", peer);
	case -EACCES:
	case -EINVAL:
		return kcmping_fail_errno(err, KCMPING_NO_ROUTE, errno,
					  "a route or a rule forbids or discards what is sent to %pISc",
					  peer);
	case -EAFNOSUPPORT:
		return kcmping_fail_errno(err, KCMPING_NO_ROUTE, errno,
					  "IPv6 is switched off on this host");
	default:
		return kcmping_fail_call(err, errno, "resolve the address");
	}
}

/* Only a peer on the link was asked, and so only that can be called silent. */
static int fail_no_neighbour(struct kcmping_conn *conn, int errno)
{
	const union kcmping_addr *peer = &conn->id->peer;
	const char *protocol = peer->sa.sa_family == AF_INET ? "ARP" : "neighbour discovery";
	struct kcmping_error *err = &conn->err;
	struct kcmping_hop hop;
	int ret = find_hop(conn->id, &hop);

	if (ret)
		return fail_lookup(conn, ret);

	if (!hop.has_link)
		return kcmping_fail_errno(err, KCMPING_PORT_DOWN, errno,
					  "%s, the way to %pISc, has no link%s", hop.name, peer,
					  hop.infiniband ? " or no subnet manager" : "");
	if (hop.routed)
		return kcmping_fail_errno(err, KCMPING_TIMEOUT, errno,
					  "the router for %pISc is silent: on %s it did not answer %s",
					  peer, hop.name, protocol);
	if (hop.prefix_len == KCMPING_HOP_ASSUMED)
		return kcmping_fail_errno(err, KCMPING_TIMEOUT, errno,
					  "%s has no route to %pISc, and nothing on its own link answered %s",
					  hop.name, peer, protocol);
	return kcmping_fail_errno(err, KCMPING_TIMEOUT, errno,
				  "%pISc is silent: on %s it did not answer %s", peer, hop.name,
				  protocol);
}

int kcmping_conn_fail_addr(struct kcmping_conn *conn, int errno)
{
	kcmping_timeline_add_at(&conn->timeline, KCMPING_EV_ADDR_ERROR, errno, ktime_get());
	return errno == -ETIMEDOUT ? fail_no_neighbour(conn, errno) : fail_lookup(conn, errno);
}
