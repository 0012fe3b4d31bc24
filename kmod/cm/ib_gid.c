// SPDX-License-Identifier: GPL-2.0-only
/* The raw back end: from a local address to a device, port and GID, and back. */

#include <rdma/ib_cache.h>

#include "base/status.h"
#include "cm/ib_cm.h"

/* What the walk over the ports is looking for, and the nearest that it came. */
struct search {
	union ib_gid gid;
	struct net_device *ndev;
	bool routed;
	char roce[KCMPING_DEVICE_NAME_LEN];
	char iwarp[KCMPING_DEVICE_NAME_LEN];
};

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

bool kcmping_ib_is_chosen(const struct kcmping_cm_params *params, const struct kcmping_hold *hold)
{
	return (!params->device[0] || !strcmp(params->device, kcmping_hold_name(hold))) &&
	       rdma_dev_access_netns(hold->ibdev, &init_net);
}

bool kcmping_ib_port_is_chosen(const struct kcmping_cm_params *params,
			       const struct kcmping_hold *hold, u32 port)
{
	return kcmping_ib_is_chosen(params, hold) &&
	       (params->device_port == KCMPING_AUTO || params->device_port == port);
}

int kcmping_ib_fail_unchosen(const struct kcmping_cm_params *params, struct kcmping_error *err)
{
	return kcmping_fail(err, KCMPING_NO_DEVICE, "there is no RDMA device %s%s", params->device,
			    params->device_port == KCMPING_AUTO ? "" : " with that port");
}

/* A port's first GID is its own, whatever addresses its interface has. */
static bool port_is_on(struct ib_device *ibdev, u32 port, const struct net_device *ndev)
{
	const struct ib_gid_attr *gid = counted(rdma_get_gid_attr(ibdev, port, 0));
	bool is_on;

	if (!gid)
		return false;

	/* Not every kernel ties an iWARP GID to its interface, but it starts with the MAC. */
	if (rdma_protocol_iwarp(ibdev, port))
		is_on = ndev->addr_len == ETH_ALEN && !memcmp(&gid->gid, ndev->dev_addr, ETH_ALEN);
	else
		is_on = kcmping_cm_gid_ifindex(gid) == ndev->ifindex;
	kcmping_ib_put_gid(gid);
	return is_on;
}

static const struct ib_gid_attr *search_port(const struct kcmping_cm_params *params,
					     struct search *search, struct ib_device *ibdev,
					     u32 port)
{
	const struct ib_gid_attr *gid;

	if (search->ndev->type == ARPHRD_INFINIBAND)
		return counted(rdma_find_gid_by_port(ibdev, &search->gid, IB_GID_TYPE_IB, port,
						     NULL));

	if (port_is_on(ibdev, port, search->ndev))
		strscpy(rdma_protocol_iwarp(ibdev, port) ? search->iwarp : search->roce,
			dev_name(&ibdev->dev), KCMPING_DEVICE_NAME_LEN);
	if (!rdma_protocol_roce(ibdev, port))
		return NULL;

	if (params->gid_index != KCMPING_AUTO) {
		gid = counted(rdma_get_gid_attr(ibdev, port, params->gid_index));
		if (!gid || (!memcmp(&gid->gid, &search->gid, sizeof(gid->gid)) &&
			     kcmping_cm_gid_ifindex(gid) == search->ndev->ifindex))
			return gid;
		kcmping_ib_put_gid(gid);
		return NULL;
	}

	/* As rdma_cm does, prefer v2; v1 cannot cross a router. */
	gid = counted(rdma_find_gid_by_port(ibdev, &search->gid, IB_GID_TYPE_ROCE_UDP_ENCAP, port,
					    search->ndev));
	if (gid || search->routed)
		return gid;
	return counted(rdma_find_gid_by_port(ibdev, &search->gid, IB_GID_TYPE_ROCE, port,
					     search->ndev));
}

static const struct ib_gid_attr *search_devices(const struct kcmping_cm_params *params,
						struct search *search, struct kcmping_hold *hold)
{
	const struct ib_gid_attr *gid = NULL;
	unsigned long cursor = 0;
	u32 port;

	while (kcmping_hold_take_next(hold, &cursor)) {
		rdma_for_each_port(hold->ibdev, port)
			if (!gid && kcmping_ib_port_is_chosen(params, hold, port))
				gid = search_port(params, search, hold->ibdev, port);
		if (gid)
			break;
		kcmping_hold_release(hold);
	}
	return gid;
}

static void explain_miss(const struct kcmping_cm_params *params, const struct search *search,
			 const union kcmping_addr *addr, struct kcmping_error *err)
{
	if (search->roce[0])
		kcmping_fail(err, KCMPING_BAD_GID, "%s has no usable GID for %pISc",
			     search->roce, addr);
	else if (search->iwarp[0])
		kcmping_fail(err, KCMPING_UNSUPPORTED,
			     "%s is an iWARP device, and iWARP has no IB CM", search->iwarp);
	else if (params->device_port != KCMPING_AUTO)
		kcmping_fail_errno(err, KCMPING_NO_DEVICE, -ENODEV,
				   "%s, the interface of %pISc, is not port %u of %s",
				   search->ndev->name, addr, params->device_port,
				   params->device[0] ? params->device : "an RDMA device");
	else
		kcmping_fail_errno(err, KCMPING_NO_DEVICE, -ENODEV,
				   "no RDMA device %s%sis on %s, the interface of %pISc",
				   params->device, params->device[0] ? " " : "",
				   search->ndev->name, addr);
}

/* Fill in @dev_addr for the interface that has the local address @addr. */
int kcmping_ib_find_interface(const union kcmping_addr *addr, struct rdma_dev_addr *dev_addr)
{
	*dev_addr = (struct rdma_dev_addr) { .net = &init_net };
	if (kcmping_addr_is_link_local(addr))
		dev_addr->bound_dev_if = addr->v6.sin6_scope_id;
	return kcmping_addr_is_any(addr) ? 0 : rdma_translate_ip(&addr->sa, dev_addr);
}

/* On success @hold is taken, to keep the GID's device for as long as the GID. */
const struct ib_gid_attr *kcmping_ib_find_gid(const struct kcmping_cm_params *params,
					      const union kcmping_addr *addr,
					      struct rdma_dev_addr *dev_addr,
					      struct kcmping_hold *hold, struct kcmping_error *err)
{
	struct search search = { .routed = dev_addr->network != RDMA_NETWORK_IB };
	struct in6_addr ip = kcmping_addr_to_ip6(addr);
	const struct ib_gid_attr *gid;

	if (dev_addr->dev_type == ARPHRD_INFINIBAND)
		rdma_addr_get_sgid(dev_addr, &search.gid);
	else
		memcpy(&search.gid, &ip, sizeof(ip));
	search.ndev = dev_get_by_index(&init_net, dev_addr->bound_dev_if);
	if (!search.ndev) {
		kcmping_fail_errno(err, KCMPING_NO_DEVICE, -ENODEV,
				   "the interface of %pISc has gone", addr);
		return NULL;
	}

	gid = search_devices(params, &search, hold);
	if (!gid)
		explain_miss(params, &search, addr, err);
	dev_put(search.ndev);
	return gid;
}

static bool gid_to_source(struct ib_device *ibdev, u32 port, u32 index, sa_family_t family,
			  union kcmping_addr *source)
{
	const struct ib_gid_attr *gid = counted(rdma_get_gid_attr(ibdev, port, index));
	int ifindex;

	if (!gid)
		return false;

	kcmping_addr_from_ip6(source, (const struct in6_addr *)&gid->gid);
	ifindex = kcmping_cm_gid_ifindex(gid);
	kcmping_ib_put_gid(gid);
	kcmping_addr_set_scope(source, ifindex);
	return ifindex && source->sa.sa_family == family;
}

/* Without an index, the port's first GID of the peer's family and scope. */
static bool source_on_port(const struct kcmping_cm_params *params, struct ib_device *ibdev,
			   u32 port, union kcmping_addr *source)
{
	const union kcmping_addr *peer = &params->address;
	int i;

	if (params->gid_index != KCMPING_AUTO)
		return gid_to_source(ibdev, port, params->gid_index, peer->sa.sa_family, source);

	for (i = 0; i < ibdev->port_data[port].immutable.gid_tbl_len; i++)
		if (gid_to_source(ibdev, port, i, peer->sa.sa_family, source) &&
		    kcmping_addr_is_link_local(source) == kcmping_addr_is_link_local(peer))
			return true;
	return false;
}

/*
 * On RoCE a GID is an address, so choosing a device comes down to choosing a
 * source. Other devices are left for kcmping_ib_find_gid() to check.
 */
int kcmping_ib_source_by_hand(const struct kcmping_cm_params *params, union kcmping_addr *source,
			      struct kcmping_error *err)
{
	bool exists = false, roce = false, found = false;
	struct kcmping_hold hold = {};
	unsigned long cursor = 0;
	u32 port;

	while (!exists && kcmping_hold_take_next(&hold, &cursor)) {
		rdma_for_each_port(hold.ibdev, port) {
			if (found || !kcmping_ib_port_is_chosen(params, &hold, port))
				continue;
			exists = true;
			roce = rdma_protocol_roce(hold.ibdev, port);
			found = roce && source_on_port(params, hold.ibdev, port, source);
		}
		kcmping_hold_release(&hold);
	}

	if (!exists)
		return kcmping_ib_fail_unchosen(params, err);
	if (roce && !found)
		return kcmping_fail(err, KCMPING_BAD_GID, "%s has no GID %sthat can reach %pISc",
				    params->device,
				    params->gid_index == KCMPING_AUTO ? "" : "at that index ",
				    &params->address);
	return 0;
}
