// SPDX-License-Identifier: GPL-2.0-only
/* Listeners, whichever CM is behind them: a bounded queue of requests. */

#include <linux/netdevice.h>

#include "base/compat.h"
#include "base/compat_net.h"
#include "cm/backend.h"

/*
 * The most that a REQ may ask a server to repeat its REP for; rdma_cm asks for 65.5 s.
 * If a DREQ overtakes a notify, nothing can cancel those repeats or free their id.
 */
#define MAX_RETRIES_SECONDS 70

/* As with sockets, :: stands for IPv4 too unless the administrator says otherwise. */
static bool takes_any_family(const union kcmping_addr *addr)
{
	return !kcmping_addr_is_set(addr) ||
	       (addr->sa.sa_family == AF_INET6 && kcmping_addr_is_any(addr) &&
		!kcmping_bindv6only());
}

/* The index of the interface that clients have to use, 0 for any, or an error. */
static int find_interface(const struct kcmping_cm_params *params, struct kcmping_error *err)
{
	struct net_device *ndev;
	int ifindex, owner;

	if (!params->interface[0])
		return 0;

	ndev = dev_get_by_name(&init_net, params->interface);
	if (!ndev)
		return kcmping_fail(err, KCMPING_NO_DEVICE, "there is no interface %s",
				    params->interface);
	ifindex = ndev->ifindex;
	dev_put(ndev);

	owner = kcmping_addr_is_any(&params->address) ? 0 : kcmping_addr_ifindex(&params->address);
	if (owner && owner != ifindex)
		return kcmping_fail(err, KCMPING_BAD_ADDRESS, "%pISc is not an address of %s",
				    &params->address, params->interface);
	return ifindex;
}

struct kcmping_cm_listener *kcmping_cm_listen(const struct kcmping_cm_params *params, u32 backlog,
					      struct kcmping_waiter *waiter,
					      struct kcmping_error *err)
{
	const struct kcmping_cm_ops *ops = kcmping_cm_ops_for(params->kind);
	struct kcmping_cm_listener *listener;
	int ifindex;

	ifindex = kcmping_cm_check_scope(&params->address, err) ?: find_interface(params, err);
	if (ifindex < 0)
		return NULL;

	listener = kzalloc(ops->listener_size, GFP_KERNEL);
	if (!listener) {
		kcmping_fail_call(err, -ENOMEM, "allocate a listener");
		return NULL;
	}

	listener->ops = ops;
	listener->params = params;
	listener->waiter = waiter;
	listener->ifindex = ifindex;
	listener->any_family = takes_any_family(&params->address);
	listener->backlog = min_t(u32, backlog, KCMPING_CM_BACKLOG);
	spin_lock_init(&listener->lock);
	INIT_LIST_HEAD(&listener->requests);
	kcmping_device_watch(&listener->watch, waiter);

	if (ops->listen(listener, err)) {
		kcmping_cm_unlisten(listener);
		return NULL;
	}
	return listener;
}

int kcmping_cm_fail_listen(const struct kcmping_cm_listener *listener, int errno,
			   struct kcmping_error *err)
{
	const struct kcmping_cm_params *params = listener->params;

	switch (errno) {
	case -EADDRINUSE:
		return kcmping_fail_errno(err, KCMPING_ADDRESS_IN_USE, errno,
					  "port %u is already in use", params->port);
	case -EBUSY:
		return kcmping_fail_errno(err, KCMPING_ADDRESS_IN_USE, errno,
					  "port %u is already taken: rdma_cm and ib_cm share their service IDs, and a device has one for all its addresses",
					  params->port);
	case -EADDRNOTAVAIL:
		return kcmping_fail_errno(err, KCMPING_BAD_ADDRESS, errno,
					  "%pISc is not an address of this host", &params->address);
	case -EAFNOSUPPORT:
		return kcmping_fail_errno(err, KCMPING_UNSUPPORTED, errno,
					  "an iWARP device here cannot listen on IPv6");
	case -ENODEV:
		return kcmping_fail_errno(err, KCMPING_NO_DEVICE, errno,
					  "no RDMA device has the address %pISc", &params->address);
	default:
		return kcmping_fail_call(err, errno, "listen");
	}
}

/* Is this a device and port that the listener's settings allow? */
bool kcmping_cm_listens_on(const struct kcmping_cm_listener *listener,
			   const struct kcmping_devref *dev)
{
	const struct kcmping_cm_params *params = listener->params;

	return (!params->device[0] || !strcmp(params->device, kcmping_devref_name(dev))) &&
	       (params->device_port == KCMPING_AUTO || params->device_port == dev->port);
}

/* Fails if no request can come any more to a listener that has only this device. */
int kcmping_cm_check_bound(const struct kcmping_devref *dev, struct kcmping_error *err)
{
	if (kcmping_devref_is_gone(dev))
		return kcmping_fail(err, KCMPING_DEVICE_REMOVED, "%s was removed",
				    kcmping_devref_name(dev));
	return kcmping_cm_check_alive(dev, err);
}

/* ib_cm knows no addresses, and rdma_cm takes a loopback address for a wildcard. */
static bool listens_at(const struct kcmping_cm_listener *listener, const union kcmping_addr *addr)
{
	const union kcmping_addr *bound = &listener->params->address;

	if (listener->any_family)
		return true;
	if (kcmping_addr_is_any(bound))
		return bound->sa.sa_family == addr->sa.sa_family;
	return kcmping_addr_same_ip(bound, addr);
}

static bool is_acceptable(const struct kcmping_cm_listener *listener, struct kcmping_cm_id *id)
{
	enum kcmping_reason reason = KCMPING_WRONG_ADDRESS;
	char message[128];

	if (!listens_at(listener, &id->local)) {
		snprintf(message, sizeof(message), "it listens on %pISc, not on %pISc",
			 &listener->params->address, &id->local);
	} else if (!kcmping_cm_listens_on(listener, &id->dev)) {
		snprintf(message, sizeof(message), "it does not listen on port %u of %s",
			 id->dev.port, kcmping_devref_name(&id->dev));
	} else if (listener->ifindex && listener->ifindex != kcmping_addr_ifindex(&id->local)) {
		snprintf(message, sizeof(message), "it listens on %.16s, which does not have %pISc",
			 listener->params->interface, &id->local);
	} else if (id->retries_ms > MAX_RETRIES_SECONDS * MSEC_PER_SEC) {
		reason = KCMPING_LIMIT;
		snprintf(message, sizeof(message),
			 "the REQ asks for %llu s of retries, and the most is %d s",
			 div_u64(id->retries_ms, MSEC_PER_SEC), MAX_RETRIES_SECONDS);
	} else {
		return true;
	}
	kcmping_cm_reject(id, reason, message);
	return false;
}

/*
 * Call this from a request's callback, once @id can take more events. On failure the
 * request has been rejected, and the callback must free @id and have the CM destroy the
 * kernel's id.
 */
bool kcmping_cm_queue_request(struct kcmping_cm_listener *listener, struct kcmping_cm_id *id)
{
	bool queued;

	if (!is_acceptable(listener, id))
		return false;

	spin_lock(&listener->lock);
	queued = listener->nr_requests < listener->backlog;
	if (queued) {
		list_add_tail(&id->node, &listener->requests);
		listener->nr_requests++;
	}
	spin_unlock(&listener->lock);

	if (queued)
		kcmping_waiter_wake(listener->waiter);
	else
		kcmping_cm_reject(id, KCMPING_BUSY, "too many requests are pending");
	return queued;
}

/* The id has a reference to its device, and its first event is REQ_RECEIVED. */
struct kcmping_cm_id *kcmping_cm_next_request(struct kcmping_cm_listener *listener)
{
	struct kcmping_cm_id *id;

	spin_lock(&listener->lock);
	id = list_first_entry_or_null(&listener->requests, struct kcmping_cm_id, node);
	if (id) {
		list_del(&id->node);
		listener->nr_requests--;
	}
	spin_unlock(&listener->lock);
	return id;
}

/* Reject a request that was still pending when its server was stopped. */
void kcmping_cm_reject_stopped(struct kcmping_cm_id *id)
{
	kcmping_cm_reject(id, KCMPING_NO_LISTENER, "it is shutting down");
}

/* Ids that kcmping_cm_next_request() has returned are not affected. */
void kcmping_cm_unlisten(struct kcmping_cm_listener *listener)
{
	struct kcmping_cm_id *id;

	listener->ops->unlisten(listener);
	kcmping_device_unwatch(&listener->watch);

	while ((id = kcmping_cm_next_request(listener))) {
		kcmping_cm_reject_stopped(id);
		kcmping_cm_close(id);
		kcmping_cm_free(id);
	}
	kfree(listener);
}
