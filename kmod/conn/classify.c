// SPDX-License-Identifier: GPL-2.0-only
/* From an event, a failed completion or silence to the cause of a link's failure. */

#include <linux/netdevice.h>

#include "conn/conn.h"
#include "conn/nvme_reject.h"

/* The reject reasons of the InfiniBand specification that say more than "no". */
enum {
	REJ_INVALID_SERVICE_ID	= 8,
	REJ_STALE_CONN		= 10,
	REJ_INVALID_GID		= 12,
	REJ_INVALID_MTU		= 26,
	REJ_CONSUMER_DEFINED	= 28,
};

static int fail_naming(struct kcmping_link *link, enum kcmping_cause cause, int errno,
		       const char *name)
{
	struct kcmping_failure failure = { .cause = cause, .status = errno, .name = name };

	return kcmping_link_fail_with(link, &failure);
}

/* A call failed for a reason of this host's own; @what completes "cannot ...". */
int kcmping_link_fail_local(struct kcmping_link *link, int errno, const char *what)
{
	return fail_naming(link, KCMPING_CAUSE_CALL_FAILED, errno, what);
}

static bool interface_is_up(int ifindex)
{
	struct net_device *ndev = dev_get_by_index(&init_net, ifindex);
	bool up = ndev && netif_running(ndev) && netif_carrier_ok(ndev);

	dev_put(ndev);
	return up;
}

/*
 * No event says that an address has gone, and the port's state is no guide: a VLAN can
 * go down by itself, rxe and siw stop their QPs well before they say that a port is down,
 * and siw never says that a carrier has come. So when packets stop, look at the interface.
 */
static bool find_interface_fault(const struct kcmping_link *link, enum kcmping_cause *cause)
{
	bool has_address, up;

	if (!link->ifindex || kcmping_link_port(link)->has_sa)
		return false;

	/* In this order, as an interface goes down first and then loses its addresses. */
	has_address = kcmping_addr_ifindex(&link->id->local);
	up = interface_is_up(link->ifindex);
	*cause = up ? KCMPING_CAUSE_ADDRESS_REMOVED : KCMPING_CAUSE_INTERFACE_WENT_DOWN;
	return !up || !has_address;
}

/* Find an interface fault that blocks the CM. Datagrams to the local address need no carrier. */
static bool find_cut(const struct kcmping_link *link, enum kcmping_cause *cause)
{
	const struct kcmping_cm_id *id = link->id;

	if (!link->ifindex || !kcmping_link_port(link)->has_rtu ||
	    !find_interface_fault(link, cause))
		return false;
	return *cause == KCMPING_CAUSE_ADDRESS_REMOVED ||
	       !kcmping_addr_same_ip(&id->local, &id->peer);
}

/* Can the datagrams of its CM no longer leave this host? */
bool kcmping_link_is_cut_off(const struct kcmping_link *link)
{
	enum kcmping_cause cause;

	return find_cut(link, &cause);
}

/* Is it cut off by more than a lost carrier, which leaves the routes in place? */
bool kcmping_link_is_unroutable(const struct kcmping_link *link)
{
	struct net_device *ndev = dev_get_by_index(&init_net, link->ifindex);
	bool running = ndev && netif_running(ndev);

	dev_put(ndev);
	return !running || !kcmping_addr_ifindex(&link->id->local);
}

/* What looks like the peer's doing may be the loss of this end's interface. */
static int blame_interface(struct kcmping_link *link)
{
	enum kcmping_cause cause;

	if (!kcmping_link_was_connected(link) || !find_interface_fault(link, &cause))
		return 0;
	return kcmping_link_fail(link, cause, 0);
}

static enum kcmping_cause foreign_reject_cause(const struct kcmping_link *link, int status)
{
	const struct kcmping_conn_param *conn_param = &link->id->peer_param;
	bool by_service_id = link->settings->cm.service_id != KCMPING_AUTO64;

	switch (status) {
	case REJ_INVALID_SERVICE_ID:
		return by_service_id ? KCMPING_CAUSE_NO_SERVICE : KCMPING_CAUSE_NO_LISTENER;
	case -ECONNREFUSED:
		/* An iWARP card says this of a reject too, which has private data. */
		return conn_param->len ? KCMPING_CAUSE_REJECTED : KCMPING_CAUSE_NO_LISTENER;
	case REJ_CONSUMER_DEFINED:
		/* rdma_cm turns down a request for another address with no private data. */
		return memchr_inv(conn_param->data, 0, conn_param->len) ? KCMPING_CAUSE_REJECTED :
		       KCMPING_CAUSE_REJECTED_SILENTLY;
	case -ECONNRESET:
		/* siw says this of a reject, and of any reply that arrives with TCP's FIN. */
		return conn_param->len ? KCMPING_CAUSE_REJECTED : KCMPING_CAUSE_REJECTED_OR_RESET;
	case REJ_INVALID_GID:
		return KCMPING_CAUSE_REJECTED_GID;
	case REJ_INVALID_MTU:
		return KCMPING_CAUSE_REJECTED_MTU;
	case REJ_STALE_CONN:
		return KCMPING_CAUSE_REJECTED_STALE;
	default:
		return KCMPING_CAUSE_REJECTED;
	}
}

static void recognise_nvme(const struct kcmping_link *link, struct kcmping_failure *failure)
{
	const struct kcmping_conn_param *conn_param = &link->id->peer_param;

	/* Any other reason is the peer's CM speaking, and not its listener. */
	if (failure->status > 0 && failure->status != REJ_CONSUMER_DEFINED)
		return;

	failure->number = kcmping_nvme_reject_status(conn_param->data, conn_param->len);
	if (failure->number)
		failure->cause = KCMPING_CAUSE_REJECTED_BY_NVME;
}

/* A kcmping server's REJ has its own reason and message, so only the CM's status is added. */
static int take_reject(struct kcmping_link *link, struct kcmping_failure *failure)
{
	const struct kcmping_conn_param *conn_param = &link->id->peer_param;

	if (link->err.reason || kcmping_devref_is_gone(&link->id->dev) ||
	    !kcmping_wire_decode_reject(conn_param->data, conn_param->len, &link->info.peer,
					&link->err))
		return kcmping_link_fail_with(link, failure);

	link->info.knows_peer = true;
	kcmping_explain_status(failure, &link->err);
	return -EIO;
}

static int fail_rejected(struct kcmping_link *link, int status)
{
	struct kcmping_failure failure = {
		.cause = KCMPING_CAUSE_CLIENT_GAVE_UP,
		.status_kind = status > 0 ? KCMPING_STATUS_REJECT : KCMPING_STATUS_ERRNO,
		.status = status,
	};

	if (kcmping_link_is_server(link)) {
		if (status == REJ_STALE_CONN)
			failure.cause = KCMPING_CAUSE_REJECTED_STALE;
		return kcmping_link_fail_with(link, &failure);
	}

	/* A server can only reject after its own reply if it never saw the RTU. */
	if (link->id->replied_at) {
		failure.cause = KCMPING_CAUSE_SERVER_GAVE_UP;
		return kcmping_link_fail_with(link, &failure);
	}

	failure.cause = foreign_reject_cause(link, status);
	failure.from_peer = true;
	if (failure.cause == KCMPING_CAUSE_REJECTED)
		recognise_nvme(link, &failure);
	if (failure.cause == KCMPING_CAUSE_NO_SERVICE)
		failure.number = link->settings->cm.service_id;
	if (failure.cause == KCMPING_CAUSE_REJECTED_MTU)
		failure.number = kcmping_mtu_bytes(link->id->path.mtu);
	return take_reject(link, &failure);
}

static enum kcmping_cause unanswered_cause(const struct kcmping_link *link)
{
	const struct kcmping_cm_id *id = link->id;
	bool has_data = link->qp.rq.total || kcmping_cm_has_seen(id, KCMPING_EV_COMM_EST);

	if (kcmping_link_is_server(link))
		return has_data && kcmping_link_port(link)->has_rtu ? KCMPING_CAUSE_RTU_LOST :
		       KCMPING_CAUSE_REPLY_UNCONFIRMED;
	return kcmping_cm_has_seen(id, KCMPING_EV_MRA_RECEIVED) ? KCMPING_CAUSE_REPLY_LATE :
	       KCMPING_CAUSE_REQUEST_UNANSWERED;
}

/* The REQ or the REP has met no answer. */
int kcmping_link_fail_unanswered(struct kcmping_link *link)
{
	const struct kcmping_devref *dev = &link->id->dev;
	enum kcmping_cause cause;

	if (find_cut(link, &cause))
		return kcmping_link_fail(link, cause, 0);
	if (!kcmping_devref_is_gone(dev) && kcmping_cm_check_alive(dev, &link->err))
		return -EIO;
	return fail_naming(link, unanswered_cause(link), -ETIMEDOUT,
			   kcmping_notify_names[link->settings->notify]);
}

static int fail_connect(struct kcmping_link *link, int errno)
{
	switch (errno) {
	case -ETIMEDOUT:
		return kcmping_link_fail_unanswered(link);
	case -ENETUNREACH:
	case -EHOSTUNREACH:
		return kcmping_link_fail(link, KCMPING_CAUSE_UNREACHABLE, errno);
	case -EADDRINUSE:
	case -EADDRNOTAVAIL:
		/* This is a TCP connect, which has tried other source ports by now. */
		return kcmping_link_fail(link, kcmping_addr_ifindex(&link->id->local) ?
					 KCMPING_CAUSE_NO_TCP_PORT : KCMPING_CAUSE_ADDRESS_REMOVED,
					 errno);
	case -EAFNOSUPPORT:
		return kcmping_link_fail(link, KCMPING_CAUSE_IPV4_ONLY, errno);
	case -EPROTO:
	case -ECONNRESET:
		return kcmping_link_fail(link, KCMPING_CAUSE_NOT_AN_RDMA_PEER, errno);
	default:
		return kcmping_link_fail_local(link, errno, "connect");
	}
}

/* @event has ended the link, or is not the one that was awaited. */
int kcmping_link_fail_event(struct kcmping_link *link, const struct kcmping_cm_event *event)
{
	switch (event->type) {
	case KCMPING_EV_REJ_RECEIVED:
		return fail_rejected(link, event->status);
	case KCMPING_EV_UNREACHABLE:
	case KCMPING_EV_CONNECT_ERROR:
		return fail_connect(link, event->status);
	case KCMPING_EV_DISCONNECTED:
		return blame_interface(link) ?:
		       kcmping_link_fail(link, KCMPING_CAUSE_DISCONNECTED, 0);
	case KCMPING_EV_QP_ERROR:
		return fail_naming(link, KCMPING_CAUSE_QP_ERROR, 0, ib_event_msg(event->status));
	case KCMPING_EV_PORT_DOWN:
		return kcmping_link_fail(link, KCMPING_CAUSE_PORT_WENT_DOWN, 0);
	case KCMPING_EV_DEVICE_REMOVED:
		return kcmping_link_fail(link, KCMPING_CAUSE_DEVICE_REMOVED, 0);
	case KCMPING_EV_DEVICE_FATAL:
		return kcmping_link_fail(link, KCMPING_CAUSE_DEVICE_FATAL, 0);
	default:
		return fail_naming(link, KCMPING_CAUSE_UNEXPECTED_EVENT, 0,
				   kcmping_event_names[event->type]);
	}
}

/* The QP has stopped, and no event says why. */
int kcmping_link_fail_completion(struct kcmping_link *link)
{
	const struct kcmping_failed_wc *wc = &link->qp.failed;
	struct kcmping_failure failure = {
		.cause = KCMPING_CAUSE_BAD_COMPLETION,
		.status_kind = KCMPING_STATUS_WC,
		.status = wc->status,
		.opcode = wc->opcode,
		.vendor_err = wc->vendor_err,
		.number = link->test.size,
	};

	if (blame_interface(link))
		return -EIO;
	if (!wc->status)
		return kcmping_link_fail(link, KCMPING_CAUSE_CLOSED, -ENOTCONN);

	if (wc->status == IB_WC_RETRY_EXC_ERR)
		failure.cause = KCMPING_CAUSE_RETRIES_EXCEEDED;
	else if (wc->status == IB_WC_WR_FLUSH_ERR)
		failure.cause = KCMPING_CAUSE_FLUSHED;
	return kcmping_link_fail_with(link, &failure);
}

static enum kcmping_cause silence_cause(const struct kcmping_link *link)
{
	const struct kcmping_peer *peer = &link->info.peer;
	bool has_spoken = link->qp.rq.total;

	if (kcmping_link_is_server(link))
		return has_spoken ? KCMPING_CAUSE_PROBE_UNANSWERED : KCMPING_CAUSE_NEVER_STARTED;
	if (has_spoken)
		return KCMPING_CAUSE_STOPPED_ANSWERING;

	/* A server that takes no receive in place of the RTU cannot send while that is lost. */
	if (!peer->foreign && kcmping_link_port(link)->has_rtu &&
	    !(peer->notify & KCMPING_NOTIFY_RECEIVE))
		return KCMPING_CAUSE_SERVER_AWAITS_RTU;
	return KCMPING_CAUSE_NEVER_ANSWERED;
}

/* A connected peer has been silent for too long. */
int kcmping_link_fail_silence(struct kcmping_link *link)
{
	return blame_interface(link) ?: fail_naming(link, silence_cause(link), -ETIMEDOUT,
						    kcmping_notify_names[link->info.peer.notify]);
}
