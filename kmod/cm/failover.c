// SPDX-License-Identifier: GPL-2.0-only
/*
 * Following an address to another device, as when a bond fails over to another card. Both
 * CMs listen by device, so a listener that is bound to the address has to start again.
 */

#include "cm/gid.h"

/* A card gets an address's RoCE v1 GID first, and rdma_cm cannot bind until it has both. */
static bool is_complete(const struct ib_gid_attr *gid)
{
	return gid->gid_type == IB_GID_TYPE_ROCE_UDP_ENCAP ||
	       !rdma_protocol_roce_udp_encap(gid->device, gid->port_num);
}

/*
 * Is the listener's address on @only or, if that is NULL, ready on a device to move to? An
 * iWARP device is none: it has no GID for an address, and would seem to have them all.
 */
static bool is_on(const struct kcmping_cm_listener *listener, struct net_device *ndev,
		  const struct ib_device *only)
{
	struct kcmping_gid_search search = {
		.addr = &listener->params->address,
		.ndev = ndev,
		.only = only,
		.no_iwarp = !only,
	};
	struct kcmping_devref dev = {};
	const struct ib_gid_attr *gid;
	bool found;

	gid = kcmping_gid_search(listener->params, &search, &dev);
	if (!gid)
		return false;

	found = only || is_complete(gid);
	kcmping_ib_put_gid(gid);
	kcmping_devref_put(&dev);
	return found;
}

static bool has_moved(const struct kcmping_cm_listener *listener)
{
	struct rdma_dev_addr dev_addr;
	struct net_device *ndev;
	bool moved;

	if (kcmping_ib_find_interface(&listener->params->address, &dev_addr))
		return false;
	ndev = dev_get_by_index(&init_net, dev_addr.bound_dev_if);
	if (!ndev)
		return false;

	moved = !is_on(listener, ndev, listener->home) && is_on(listener, ndev, NULL);
	dev_put(ndev);
	return moved;
}

/* Requests that are already queued stay, as do the connections that were accepted. */
static int listen_again(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	const struct kcmping_cm_ops *ops = listener->ops;

	ops->unlisten(listener);
	listener->home = NULL;
	memset(listener + 1, 0, ops->listener_size - sizeof(*listener));
	return ops->listen(listener, err);
}

/* Call this whenever the listener's waiter is woken. It fails if the listener cannot go on. */
int kcmping_cm_refresh(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	if (listener->home && atomic_xchg(&listener->watch.changed, 0) && has_moved(listener))
		return listen_again(listener, err);
	return listener->ops->refresh(listener, err);
}
