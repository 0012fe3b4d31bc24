// SPDX-License-Identifier: GPL-2.0-only
/* From events, statuses and silence to a reason and a sentence. */

#include <linux/netdevice.h>

#include "conn/conn.h"

#define EVENT_DELAY_NS NSEC_PER_SEC

/* The reject reasons of the InfiniBand specification that have a story of their own. */
enum {
	REJ_TIMEOUT		= 4,
	REJ_INVALID_SERVICE_ID	= 8,
	REJ_STALE_CONN		= 10,
	REJ_INVALID_GID		= 12,
	REJ_INVALID_MTU		= 26,
	REJ_CONSUMER_DEFINED	= 28,
};

static const char *device_name(const struct kcmping_conn *conn)
{
	return conn->id->hold.ibdev ? kcmping_hold_name(&conn->id->hold) : "the device";
}

static const char *other_end(const struct kcmping_conn *conn)
{
	return kcmping_conn_is_server(conn) ? "client" : "server";
}

/* Removal breaks things in many ways, and they may be seen before it is. */
static bool blame_removal(struct kcmping_conn *conn)
{
	if (kcmping_hold_is_gone(&conn->id->hold))
		kcmping_fail(&conn->err, KCMPING_DEVICE_REMOVED, "%s was removed",
			     device_name(conn));
	return conn->err.reason;
}

static int fail_port_down(struct kcmping_conn *conn)
{
	return kcmping_fail(&conn->err, KCMPING_PORT_DOWN, "port %u of %s went down",
			    conn->id->hold.port, device_name(conn));
}

static bool interface_is_up(int ifindex)
{
	struct net_device *ndev = dev_get_by_index(&init_net, ifindex);
	bool up = ndev && netif_running(ndev) && netif_carrier_ok(ndev);

	dev_put(ndev);
	return up;
}

/*
 * No event says that an address has gone, rxe and siw stop their QPs well before they
 * say that a port is down, and siw never says that a carrier has come. So when packets
 * stop, look at the interface and not at the port.
 */
static enum kcmping_reason interface_fault(const struct kcmping_conn *conn)
{
	bool has_address;

	if (!conn->ifindex || kcmping_cm_has_sa(conn->id))
		return KCMPING_OK;

	/* In this order, as an interface goes down first and then loses its addresses. */
	has_address = kcmping_addr_ifindex(&conn->id->local);
	if (!interface_is_up(conn->ifindex))
		return KCMPING_PORT_DOWN;
	return has_address ? KCMPING_OK : KCMPING_BAD_ADDRESS;
}

/* Can its MADs no longer leave? They need no link to get to their own address. */
bool kcmping_conn_is_cut_off(const struct kcmping_conn *conn)
{
	const struct kcmping_cm_id *id = conn->id;
	enum kcmping_reason fault = kcmping_cm_is_iwarp(id) ? KCMPING_OK : interface_fault(conn);

	return fault == KCMPING_PORT_DOWN ? !kcmping_addr_same_ip(&id->local, &id->peer) : fault;
}

int kcmping_conn_fail_no_link(struct kcmping_conn *conn)
{
	if (blame_removal(conn))
		return -EIO;
	return kcmping_fail(&conn->err, KCMPING_PORT_DOWN, "port %u of %s has no link",
			    conn->id->hold.port, device_name(conn));
}

/* A VLAN can go down by itself, and leave its port as it was. */
static int fail_interface_down(struct kcmping_conn *conn)
{
	return kcmping_fail(&conn->err, KCMPING_PORT_DOWN,
			    "the interface of %pISc, on port %u of %s, went down or lost its link",
			    &conn->id->local, conn->id->hold.port, device_name(conn));
}

static int fail_interface(struct kcmping_conn *conn)
{
	switch (interface_fault(conn)) {
	case KCMPING_PORT_DOWN:
		return fail_interface_down(conn);
	case KCMPING_BAD_ADDRESS:
		return kcmping_fail(&conn->err, KCMPING_BAD_ADDRESS,
				    "%pISc was removed from its interface", &conn->id->local);
	default:
		return 0;
	}
}

static bool blame_interface(struct kcmping_conn *conn)
{
	return conn->connected && fail_interface(conn);
}

static int fail_sa(struct kcmping_conn *conn, int errno)
{
	struct kcmping_error *err = &conn->err;
	u32 port = conn->id->hold.port;

	switch (errno) {
	case -ENETDOWN:
		return kcmping_fail_errno(err, KCMPING_PORT_DOWN, errno,
					  "port %u of %s is not active: its link is down",
					  port, device_name(conn));
	case -EAGAIN:
		return kcmping_fail_errno(err, KCMPING_NO_SM, errno,
					  "port %u of %s has a link, but no subnet manager is running, or none has set it up yet",
					  port, device_name(conn));
	case -ETIMEDOUT:
		return kcmping_fail_errno(err, KCMPING_SA_TIMEOUT, errno,
					  "the subnet administrator did not answer the path query of %s",
					  device_name(conn));
	case -EINVAL:
		return kcmping_fail_errno(err, KCMPING_NO_PATH, errno,
					  "the subnet administrator has no path from %s to %pISc: no such port is up, or the two share no partition or class of service",
					  device_name(conn), &conn->id->peer);
	case -EADDRNOTAVAIL:
		return kcmping_fail_errno(err, KCMPING_BAD_GID, errno,
					  "port %u of %s has no GID at that index",
					  port, device_name(conn));
	default:
		return kcmping_fail_call(err, errno, "ask the subnet administrator for a path");
	}
}

int kcmping_conn_fail_route(struct kcmping_conn *conn, int errno)
{
	struct kcmping_error *err = &conn->err;

	if (blame_removal(conn))
		return -EIO;

	kcmping_timeline_add_at(&conn->timeline, KCMPING_EV_ROUTE_ERROR, errno, ktime_get());
	if (errno == -ENOKEY)
		return kcmping_fail(err, KCMPING_NO_PATH, "port %u of %s is not in partition %#06x",
				    conn->id->hold.port, device_name(conn),
				    conn->settings->cm.pkey);
	if (kcmping_cm_has_sa(conn->id))
		return fail_sa(conn, errno);
	if (errno == -ETIMEDOUT)
		return kcmping_fail_errno(err, KCMPING_TIMEOUT, errno,
					  "the route to %pISc was not resolved in time",
					  &conn->id->peer);
	if (errno == -ENOMEM)
		return kcmping_fail_call(err, errno, "resolve the route");
	if (errno == -EINVAL)
		return kcmping_fail_errno(err, KCMPING_NO_ROUTE, errno,
					  "the interface of %pISc has just gone, or its MTU is too small for RoCE",
					  &conn->id->local);
	return kcmping_fail_errno(err, errno == -ENODEV ? KCMPING_NO_DEVICE : KCMPING_NO_ROUTE,
				  errno, "%s has no path to %pISc", device_name(conn),
				  &conn->id->peer);
}

/* A REJ speaks for one device, and a reset need not come from the peer at all. */
static void explain_no_listener(struct kcmping_conn *conn)
{
	const union kcmping_addr *peer = &conn->id->peer;
	u64 service_id = conn->settings->cm.service_id;

	if (service_id != KCMPING_AUTO64)
		kcmping_fail(&conn->err, KCMPING_NO_LISTENER,
			     "nobody listens on service ID %#llx at %pISc", service_id, peer);
	else
		kcmping_fail(&conn->err, KCMPING_NO_LISTENER, "nobody listens on %pISpc%s", peer,
			     kcmping_cm_is_iwarp(conn->id) ?
			     " for iWARP, or a firewall refuses the connection" : "");
}

static void explain_foreign_reject(struct kcmping_conn *conn, int status)
{
	const union kcmping_addr *peer = &conn->id->peer;
	struct kcmping_error *err = &conn->err;

	switch (status) {
	case REJ_INVALID_SERVICE_ID:
		explain_no_listener(conn);
		break;
	case -ECONNREFUSED:
		/* An iWARP card says this of a reject too, which has private data. */
		if (!conn->id->offer.len)
			explain_no_listener(conn);
		break;
	case REJ_CONSUMER_DEFINED:
		/* rdma_cm turns a request for another address away just as a silent user would. */
		if (!memchr_inv(conn->id->offer.data, 0, conn->id->offer.len))
			kcmping_fail(err, KCMPING_WRONG_ADDRESS,
				     "%pISpc refused without a word: its listener said no or was closing, or is most likely on another address",
				     peer);
		break;
	case -ECONNRESET:
		/* siw says this of a reject, and of any reply that arrives with TCP's FIN. */
		if (!conn->id->offer.len)
			kcmping_fail(err, KCMPING_REJECTED,
				     "%pISpc rejected the request, or hung up before its answer was read",
				     peer);
		break;
	case REJ_INVALID_GID:
		kcmping_fail(err, KCMPING_BAD_GID,
			     "%pISpc has no path back to this end's GID: it has no route here, or no GID of this RoCE version",
			     peer);
		break;
	case REJ_INVALID_MTU:
		kcmping_fail(err, KCMPING_MTU_MISMATCH, "%pISpc cannot take the path MTU of %d",
			     peer, ib_mtu_enum_to_int(conn->id->path.mtu));
		break;
	case REJ_STALE_CONN:
		kcmping_fail(err, KCMPING_REJECTED,
			     "%pISpc still had an old connection to this QP, and has dropped it",
			     peer);
		break;
	}
	kcmping_fail(err, KCMPING_REJECTED, "%pISpc rejected the request", peer);
}

static void explain_reject(struct kcmping_conn *conn, int status)
{
	const struct kcmping_cm_offer *offer = &conn->id->offer;
	struct kcmping_error *err = &conn->err;

	if (kcmping_conn_is_server(conn)) {
		kcmping_fail(err, KCMPING_PEER_GONE, "the client gave up while connecting");
	} else if (conn->connected || conn->id->replied_at) {
		/* A server can only reject an open connection if it never saw the RTU. */
		kcmping_fail(err, KCMPING_NOT_ESTABLISHED,
			     "the server gave up on the connection, or was stopped, before the RTU reached its CM");
	} else if (kcmping_wire_decode_reject(offer->data, offer->len, &conn->info.peer, err)) {
		conn->info.knows_peer = true;
		err->from_peer = true;
	} else {
		explain_foreign_reject(conn, status);
		err->from_peer = true;
	}

	if (status > 0)
		kcmping_error_set_status(err, KCMPING_STATUS_REJECT, status,
					 kcmping_cm_reject_name(status));
	else
		kcmping_error_set_status(err, KCMPING_STATUS_ERRNO, status, NULL);
}

static int fail_unestablished(struct kcmping_conn *conn, int errno)
{
	if (kcmping_cm_is_iwarp(conn->id))
		return kcmping_fail_errno(&conn->err, KCMPING_TIMEOUT, errno,
					  "the client never completed the MPA handshake: it has gone, or packets were lost");
	if (conn->queue.rq.total || conn->comm_est)
		return kcmping_fail_errno(&conn->err, KCMPING_NOT_ESTABLISHED, errno,
					  "data arrived but no RTU, and with notify=%s the CM was not told",
					  kcmping_notify_names[conn->settings->notify]);
	return kcmping_fail_errno(&conn->err, KCMPING_TIMEOUT, errno,
				  "the client never confirmed the connection: it has gone, or the REP or the RTU was lost");
}

static int fail_unanswered(struct kcmping_conn *conn, int errno)
{
	const union kcmping_addr *peer = &conn->id->peer;
	struct kcmping_error *err = &conn->err;

	if ((kcmping_conn_is_cut_off(conn) && fail_interface(conn)) ||
	    kcmping_cm_check_alive(&conn->id->hold, err))
		return -EIO;

	if (kcmping_conn_is_server(conn))
		return fail_unestablished(conn, errno);
	if (kcmping_cm_is_iwarp(conn->id))
		return kcmping_fail_errno(err, KCMPING_TIMEOUT, errno,
					  "%pISpc is silent: no answer to the TCP connect or to the MPA request",
					  peer);
	if (READ_ONCE(conn->id->posted) & BIT_ULL(KCMPING_EV_MRA_RECEIVED))
		return kcmping_fail_errno(err, KCMPING_TIMEOUT, errno,
					  "%pISpc has the request and asked for time, but its answer was late or lost",
					  peer);
	return kcmping_fail_errno(err, KCMPING_TIMEOUT, errno,
				  "%pISpc is silent: the REQ or its answer was lost or is late, or %s",
				  peer, kcmping_cm_has_sa(conn->id) ? "that host has no CM loaded" :
				  "that address has no RoCE of this version, or no route back");
}

/* An iWARP connect has tried other ports by now. */
static int fail_source_port(struct kcmping_conn *conn, int errno)
{
	const union kcmping_addr *source = &conn->id->local;

	if (!kcmping_addr_ifindex(source))
		return kcmping_fail_errno(&conn->err, KCMPING_BAD_ADDRESS, errno,
					  "%pISc was removed from its interface", source);
	return kcmping_fail_errno(&conn->err, KCMPING_ADDRESS_IN_USE, errno,
				  "TCP has no source port free in net.ipv4.ip_local_port_range, or cannot use %pISc as it is in a VRF",
				  source);
}

static int fail_connect(struct kcmping_conn *conn, int errno)
{
	const union kcmping_addr *peer = &conn->id->peer;

	switch (errno) {
	case -ETIMEDOUT:
		return fail_unanswered(conn, errno);
	case -ENETUNREACH:
	case -EHOSTUNREACH:
		return kcmping_fail_errno(&conn->err, KCMPING_NO_ROUTE, errno,
					  "%pISc cannot be reached: this host or a router has no way to it, or a firewall says so",
					  peer);
	case -EADDRINUSE:
	case -EADDRNOTAVAIL:
		return fail_source_port(conn, errno);
	case -EPROTO:
	case -ECONNRESET:
		return kcmping_fail_errno(&conn->err, KCMPING_PROTOCOL, errno,
					  "%pISpc hung up, or does not answer as an RDMA peer",
					  peer);
	default:
		return kcmping_fail_call(&conn->err, errno, "connect");
	}
}

int kcmping_conn_fail_event(struct kcmping_conn *conn, const struct kcmping_cm_event *event)
{
	struct kcmping_error *err = &conn->err;

	if (blame_removal(conn))
		return -EIO;

	switch (event->type) {
	case KCMPING_EV_ADDR_ERROR:
		return kcmping_conn_fail_addr(conn, event->status);
	case KCMPING_EV_REJ_RECEIVED:
		explain_reject(conn, event->status);
		return -EIO;
	case KCMPING_EV_UNREACHABLE:
	case KCMPING_EV_CONNECT_ERROR:
		return fail_connect(conn, event->status);
	case KCMPING_EV_DISCONNECTED:
		if (blame_interface(conn))
			return -EIO;
		return kcmping_fail(err, KCMPING_PEER_GONE, "the %s disconnected before the end",
				    other_end(conn));
	case KCMPING_EV_QP_ERROR:
		return kcmping_fail(err, KCMPING_COMPLETION, "the device stopped the QP: %s",
				    ib_event_msg(event->status));
	case KCMPING_EV_PORT_DOWN:
		return fail_port_down(conn);
	case KCMPING_EV_DEVICE_REMOVED:
		return kcmping_fail(err, KCMPING_DEVICE_REMOVED, "%s was removed",
				    device_name(conn));
	default:
		return kcmping_fail(err, KCMPING_PROTOCOL, "the CM reported %s out of turn",
				    kcmping_event_names[event->type]);
	}
}

/*
 * A call fails if the peer has ended the connection first, and then that is the
 * cause. The CM refuses calls with EINVAL from before it delivers the event.
 */
int kcmping_conn_fail_call(struct kcmping_conn *conn, int errno, const char *what)
{
	ktime_t deadline = kcmping_deadline(errno == -EINVAL ? EVENT_DELAY_NS : 0);
	int ret = 0;

	while (!kcmping_conn_take_events(conn) && !ret)
		ret = kcmping_wait(conn->waiter, deadline);

	if (blame_removal(conn))
		return -EIO;
	if (conn->end.time)
		return kcmping_conn_fail_event(conn, &conn->end);
	if (ret == -ECANCELED && errno == -EINVAL)
		return kcmping_fail_cancelled(&conn->err);
	if (errno == -ECONNRESET || errno == -EPIPE)
		return kcmping_fail_errno(&conn->err, KCMPING_PEER_GONE, errno,
					  "the %s closed the connection", other_end(conn));
	return kcmping_fail_call(&conn->err, errno, what);
}

int kcmping_conn_fail_completion(struct kcmping_conn *conn)
{
	const struct kcmping_failed_wc *wc = &conn->queue.failed;
	struct kcmping_error *err = &conn->err;

	if (blame_removal(conn) || blame_interface(conn))
		return -EIO;
	if (!wc->status)
		return kcmping_fail_errno(err, KCMPING_PEER_GONE, -ENOTCONN,
					  "the connection was closed before the end");

	if (wc->status == IB_WC_RETRY_EXC_ERR)
		kcmping_fail(err, KCMPING_PEER_GONE,
			     "the %s stopped acknowledging: it has gone, or packets of a %u-byte message are being dropped or take longer than ack_timeout",
			     other_end(conn), conn->test.size);
	else if (wc->status == IB_WC_WR_FLUSH_ERR)
		kcmping_fail(err, KCMPING_COMPLETION,
			     "the QP stopped and flushed its work, without saying why");
	else
		kcmping_fail(err, KCMPING_COMPLETION, "a %s failed: %s", wc->opcode,
			     ib_wc_status_msg(wc->status));

	kcmping_error_set_status(err, KCMPING_STATUS_WC, wc->status, ib_wc_status_msg(wc->status));
	err->opcode = wc->opcode;
	err->vendor_err = wc->vendor_err;
	return -EIO;
}

static int fail_silence(struct kcmping_conn *conn)
{
	const struct kcmping_peer *peer = &conn->info.peer;
	struct kcmping_error *err = &conn->err;

	if (kcmping_conn_is_server(conn) && !conn->queue.rq.total)
		return kcmping_fail_errno(err, KCMPING_TIMEOUT, -ETIMEDOUT,
					  "the client connected but never started");
	if (kcmping_conn_is_server(conn))
		return kcmping_fail_errno(err, KCMPING_PEER_GONE, -ETIMEDOUT,
					  "the client went quiet and did not answer a probe");

	/* A server that takes no receive as proof stays mute for as long as the RTU is lost. */
	if (!conn->queue.rq.total && !peer->foreign && !kcmping_cm_is_iwarp(conn->id) &&
	    !(peer->notify & KCMPING_NOTIFY_RECEIVE))
		return kcmping_fail_errno(err, KCMPING_NOT_ESTABLISHED, -ETIMEDOUT,
					  "the server accepted and then never answered: it has notify=%s, so its CM must still be waiting for the RTU",
					  kcmping_notify_names[peer->notify]);
	return kcmping_fail_errno(err, KCMPING_TIMEOUT, -ETIMEDOUT, "the server %s",
				  conn->queue.rq.total ? "stopped answering" :
				  "accepted and then never answered");
}

/* @errno is from kcmping_wait(). */
int kcmping_conn_fail_wait(struct kcmping_conn *conn, int errno)
{
	if (blame_removal(conn))
		return -EIO;
	if (errno == -ECANCELED)
		return kcmping_fail_cancelled(&conn->err);

	switch (conn->phase) {
	case KCMPING_PHASE_RESOLVE_ADDR:
		return kcmping_conn_fail_addr(conn, errno);
	case KCMPING_PHASE_CONNECT:
	case KCMPING_PHASE_ACCEPT:
		return fail_unanswered(conn, errno);
	default:
		return blame_interface(conn) ? -EIO : fail_silence(conn);
	}
}
