// SPDX-License-Identifier: GPL-2.0-only
/* From a local address and its interface to a device, port and GID. Nothing here sleeps. */

#include <rdma/ib_cache.h>

#include "base/status.h"
#include "cm/gid.h"

/* An IPoIB hardware address is a QP number and then the port's GID. */
#define IPOIB_GID_OFFSET 4

void kcmping_ib_put_gid(const struct ib_gid_attr *gid)
{
	rdma_put_gid_attr(gid);
	kcmping_live_dec(KCMPING_LIVE_GIDS);
}

static const struct ib_gid_attr *counted(const struct ib_gid_attr *gid)
{
	if (IS_ERR(gid))
		return NULL;
	kcmping_live_inc(KCMPING_LIVE_GIDS);
	return gid;
}

bool kcmping_ib_is_chosen(const struct kcmping_cm_params *params, const struct kcmping_devref *dev)
{
	return (!params->device[0] || !strcmp(params->device, kcmping_devref_name(dev))) &&
	       rdma_dev_access_netns(dev->ibdev, &init_net);
}

bool kcmping_ib_port_is_chosen(const struct kcmping_cm_params *params,
			       const struct kcmping_devref *dev, u32 port)
{
	return kcmping_ib_is_chosen(params, dev) &&
	       (params->device_port == KCMPING_AUTO || params->device_port == port);
}

bool kcmping_ib_any_is_chosen(const struct kcmping_cm_params *params)
{
	struct kcmping_devref dev = {};
	unsigned long cursor = 0;
	bool chosen = false;
	u32 port;

	while (!chosen && kcmping_devref_get_next(&dev, &cursor)) {
		rdma_for_each_port(dev.ibdev, port)
			chosen |= kcmping_ib_port_is_chosen(params, &dev, port);
		kcmping_devref_put(&dev);
	}
	return chosen;
}

int kcmping_ib_fail_unchosen(const struct kcmping_cm_params *params, struct kcmping_error *err)
{
	return kcmping_fail(err, KCMPING_NO_DEVICE, "there is no RDMA device%s%s%s",
			    params->device[0] ? " " : "", params->device,
			    params->device_port == KCMPING_AUTO ? "" : " with that port");
}

/* Is @ndev the interface of @gid, or a VLAN or bond above it? */
static bool is_under(const struct ib_gid_attr *gid, struct net_device *ndev)
{
	struct net_device *own;
	bool under;

	rcu_read_lock();
	own = rdma_read_gid_attr_ndev_rcu(gid);
	under = !IS_ERR(own) && (own == ndev || netdev_has_upper_dev_all_rcu(own, ndev));
	rcu_read_unlock();
	return under;
}

/* A port's first GID is its own, whatever addresses its interface has. */
static bool port_is_under(struct ib_device *ibdev, u32 port, struct net_device *ndev)
{
	const struct ib_gid_attr *gid = counted(rdma_get_gid_attr(ibdev, port, 0));
	bool under;

	if (!gid)
		return false;

	/* Not every kernel ties an iWARP GID to its interface, but it starts with the MAC. */
	under = is_under(gid, ndev) ||
		(rdma_protocol_iwarp(ibdev, port) && ndev->addr_len == ETH_ALEN &&
		 !memcmp(&gid->gid, ndev->dev_addr, ETH_ALEN));
	kcmping_ib_put_gid(gid);
	return under;
}

static void note_fit(struct kcmping_gid_search *search, enum kcmping_gid_fit fit,
		     struct ib_device *ibdev)
{
	if (fit > search->fit) {
		search->fit = fit;
		strscpy(search->device, dev_name(&ibdev->dev), sizeof(search->device));
	}
}

static const struct ib_gid_attr *find_roce(const struct kcmping_cm_params *params,
					   struct kcmping_gid_search *search,
					   struct ib_device *ibdev, u32 port)
{
	enum ib_gid_type types[] = { IB_GID_TYPE_ROCE_UDP_ENCAP, IB_GID_TYPE_ROCE };
	const struct ib_gid_attr *gid;
	union ib_gid value;
	int i;

	rdma_ip2gid((struct sockaddr *)&search->addr->sa, &value);
	if (params->default_roce_v1)
		swap(types[0], types[1]);

	for (i = 0; i < ARRAY_SIZE(types); i++) {
		gid = counted(rdma_find_gid_by_port(ibdev, &value, types[i], port, search->ndev));
		if (!gid)
			continue;
		if (params->gid_index != KCMPING_AUTO && params->gid_index != gid->index)
			note_fit(search, KCMPING_GID_ELSEWHERE, ibdev);
		else if (search->routed && types[i] == IB_GID_TYPE_ROCE)
			note_fit(search, KCMPING_GID_UNROUTABLE, ibdev);
		else
			return gid;
		kcmping_ib_put_gid(gid);
	}

	if (port_is_under(ibdev, port, search->ndev))
		note_fit(search, KCMPING_GID_MISSING, ibdev);
	return NULL;
}

static const struct ib_gid_attr *find_ipoib(const struct kcmping_gid_search *search,
					    struct ib_device *ibdev, u32 port)
{
	union ib_gid value;

	memcpy(&value, search->ndev->dev_addr + IPOIB_GID_OFFSET, sizeof(value));
	return counted(rdma_find_gid_by_port(ibdev, &value, IB_GID_TYPE_IB, port, NULL));
}

static const struct ib_gid_attr *find_iwarp(const struct kcmping_cm_params *params,
					    struct kcmping_gid_search *search,
					    struct ib_device *ibdev, u32 port)
{
	if (!port_is_under(ibdev, port, search->ndev))
		return NULL;
	if (params->kind == KCMPING_RDMA_CM)
		return counted(rdma_get_gid_attr(ibdev, port, 0));
	note_fit(search, KCMPING_GID_IWARP, ibdev);
	return NULL;
}

static const struct ib_gid_attr *search_port(const struct kcmping_cm_params *params,
					     struct kcmping_gid_search *search,
					     struct ib_device *ibdev, u32 port)
{
	const struct ib_gid_attr *gid = NULL;

	if (search->only && search->only != ibdev)
		return NULL;

	if (search->ndev->type == ARPHRD_INFINIBAND)
		gid = find_ipoib(search, ibdev, port);
	else if (rdma_protocol_roce(ibdev, port))
		gid = find_roce(params, search, ibdev, port);
	else if (rdma_protocol_iwarp(ibdev, port) && !search->no_iwarp)
		gid = find_iwarp(params, search, ibdev, port);
	if (!gid)
		return NULL;

	if (params->gid_index != KCMPING_AUTO && params->gid_index != gid->index) {
		note_fit(search, KCMPING_GID_ELSEWHERE, ibdev);
		kcmping_ib_put_gid(gid);
		return NULL;
	}
	note_fit(search, KCMPING_GID_FOUND, ibdev);
	return gid;
}

/* On success @dev is taken, to keep the GID's device for as long as the GID. */
const struct ib_gid_attr *kcmping_gid_search(const struct kcmping_cm_params *params,
					     struct kcmping_gid_search *search,
					     struct kcmping_devref *dev)
{
	const struct ib_gid_attr *gid = NULL;
	unsigned long cursor = 0;
	u32 port;

	while (kcmping_devref_get_next(dev, &cursor)) {
		rdma_for_each_port(dev->ibdev, port)
			if (!gid && kcmping_ib_port_is_chosen(params, dev, port))
				gid = search_port(params, search, dev->ibdev, port);
		if (gid)
			break;
		kcmping_devref_put(dev);
	}
	return gid;
}

static int fail_no_port(const struct kcmping_cm_params *params,
			const struct kcmping_gid_search *search, struct kcmping_error *err)
{
	if (params->device_port != KCMPING_AUTO)
		return kcmping_fail_errno(err, KCMPING_NO_DEVICE, -ENODEV,
					  "%s, the interface of %pISc, is not port %u of %s",
					  search->ndev->name, search->addr, params->device_port,
					  params->device[0] ? params->device : "an RDMA device");
	return kcmping_fail_errno(err, KCMPING_NO_DEVICE, -ENODEV,
				  "no RDMA device %s%sis on %s, the interface of %pISc",
				  params->device, params->device[0] ? " " : "",
				  search->ndev->name, search->addr);
}

/* Say why @search found nothing. */
int kcmping_gid_fail(const struct kcmping_cm_params *params,
		     const struct kcmping_gid_search *search, struct kcmping_error *err)
{
	switch (search->fit) {
	case KCMPING_GID_IWARP:
		return kcmping_fail(err, KCMPING_UNSUPPORTED,
				    "%s is an iWARP device, and iWARP has no IB CM",
				    search->device);
	case KCMPING_GID_MISSING:
		return kcmping_fail(err, KCMPING_BAD_GID, "%s has no GID for %pISc on %s",
				    search->device, search->addr, search->ndev->name);
	case KCMPING_GID_ELSEWHERE:
		return kcmping_fail(err, KCMPING_BAD_GID, "GID %u of %s is not that of %pISc on %s",
				    params->gid_index, search->device, search->addr,
				    search->ndev->name);
	case KCMPING_GID_UNROUTABLE:
		return kcmping_fail(err, KCMPING_BAD_GID,
				    "that GID of %s for %pISc is RoCE v1, which cannot cross the router on the way",
				    search->device, search->addr);
	default:
		return fail_no_port(params, search, err);
	}
}

/* Fill in @dev_addr for the interface that has the local address @addr. */
int kcmping_ib_find_interface(const union kcmping_addr *addr, struct rdma_dev_addr *dev_addr)
{
	*dev_addr = (struct rdma_dev_addr) { .net = &init_net };
	dev_addr->bound_dev_if = kcmping_addr_scope(addr);
	return kcmping_addr_is_any(addr) ? 0 : rdma_translate_ip(&addr->sa, dev_addr);
}

/* kcmping_gid_search() on the interface in @dev_addr, with a failure explained. */
const struct ib_gid_attr *kcmping_ib_find_gid(const struct kcmping_cm_params *params,
					      const union kcmping_addr *addr,
					      struct rdma_dev_addr *dev_addr,
					      struct kcmping_devref *dev, struct kcmping_error *err)
{
	struct kcmping_gid_search search = {
		.addr	= addr,
		.ndev	= dev_get_by_index(&init_net, dev_addr->bound_dev_if),
		.routed	= dev_addr->network != RDMA_NETWORK_IB,
	};
	const struct ib_gid_attr *gid;

	if (!search.ndev) {
		kcmping_fail_errno(err, KCMPING_NO_DEVICE, -ENODEV,
				   "the interface of %pISc has gone", addr);
		return NULL;
	}

	gid = kcmping_gid_search(params, &search, dev);
	if (!gid)
		kcmping_gid_fail(params, &search, err);
	dev_put(search.ndev);
	return gid;
}
