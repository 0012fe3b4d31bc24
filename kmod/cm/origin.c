// SPDX-License-Identifier: GPL-2.0-only
/*
 * The resolver of both CMs: from a client's hints to a source and an interface.
 *
 * Every address on every interface is a candidate, and each hint rules some out.
 * What the routing table would pick wins if it is left; otherwise, the one with
 * the most specific route. If none is left, the one that came nearest shows
 * which hints conflict.
 */

#include <net/l3mdev.h>

#include "base/hop.h"
#include "cm/gid.h"
#include "cm/origin.h"
#include "cm/siw_guard.h"

/* How close a candidate came to a match, from worst to best. */
enum fit {
	NO_ADDRESS,
	NO_GID,
	NO_ROUTE,
	LEAVES_ELSEWHERE,
	FITS,
};

struct candidate {
	enum fit fit;
	union kcmping_addr source;
	struct kcmping_gid_search gid;
	struct kcmping_hop hop;
	int route_errno;
	bool roce;
	bool unpinned;
};

/* A search runs within one RCU read section, which keeps its net_device pointers valid. */
struct search {
	const struct kcmping_cm_params *params;
	struct net_device *within;	/* the interface or VRF that the hints name, or NULL */
	struct candidate best;
	bool ambiguous;			/* more than one interface fits */
};

static bool names_a_port(const struct kcmping_cm_params *params)
{
	return params->device[0] || params->device_port != KCMPING_AUTO ||
	       params->gid_index != KCMPING_AUTO;
}

static bool has_hints(const struct kcmping_cm_params *params)
{
	return !kcmping_addr_is_any(&params->source) || params->interface[0] ||
	       kcmping_addr_scope(&params->address) || names_a_port(params);
}

static bool is_within(struct net_device *ndev, const struct net_device *within)
{
	return !within || ndev == within || l3mdev_master_ifindex_rcu(ndev) == within->ifindex;
}

static int narrow_to_scope(struct search *search, const union kcmping_addr *addr,
			   struct kcmping_error *err)
{
	const union kcmping_addr *source = &search->params->source;
	struct net_device *ndev;

	if (!kcmping_addr_scope(addr))
		return 0;

	ndev = dev_get_by_index_rcu(&init_net, kcmping_addr_scope(addr));
	if (!ndev)
		return kcmping_fail(err, KCMPING_NO_DEVICE, "the interface of %pISc has gone",
				    addr);
	if (!is_within(ndev, search->within))
		return kcmping_fail(err, KCMPING_BAD_ADDRESS,
				    "the scope of %pISc%%%s conflicts with %s, %s", addr,
				    ndev->name, search->within->name,
				    kcmping_addr_scope(source) == search->within->ifindex ?
				    "the scope of the source" : "the interface asked for");
	search->within = ndev;
	return 0;
}

static int narrow_to_interface(struct search *search, struct kcmping_error *err)
{
	const struct kcmping_cm_params *params = search->params;

	if (params->interface[0]) {
		search->within = dev_get_by_name_rcu(&init_net, params->interface);
		if (!search->within)
			return kcmping_fail(err, KCMPING_NO_DEVICE, "there is no interface %s",
					    params->interface);
	}
	return narrow_to_scope(search, &params->source, err) ?:
	       narrow_to_scope(search, &params->address, err);
}

static void find_route(const struct search *search, struct candidate *new, int ifindex)
{
	new->route_errno = kcmping_hop_find(&new->hop, &new->source, &search->params->address,
					    ifindex);
}

/* siw binds its socket to the source alone, so TCP leaves by whatever route that has. */
static void follow_tcp(const struct search *search, struct candidate *new)
{
	const struct kcmping_cm_params *params = search->params;

	if (!kcmping_addr_is_link_local(&params->address) &&
	    !kcmping_addr_is_link_local(&new->source))
		find_route(search, new, 0);
	new->unpinned = !search->within && !names_a_port(params);
}

static enum fit judge(const struct search *search, struct candidate *new)
{
	int ifindex = new->gid.ndev->ifindex;
	const struct ib_gid_attr *gid;
	struct kcmping_devref dev = {};

	find_route(search, new, ifindex);
	new->gid.routed = !new->route_errno && new->hop.routed;
	gid = kcmping_gid_search(search->params, &new->gid, &dev);
	if (!gid)
		return NO_GID;

	new->roce = rdma_protocol_roce(gid->device, gid->port_num);
	if (kcmping_is_siw(gid->device))
		follow_tcp(search, new);
	kcmping_ib_put_gid(gid);
	kcmping_devref_put(&dev);

	if (new->route_errno)
		return NO_ROUTE;
	return new->hop.ifindex == ifindex || new->unpinned ? FITS : LEAVES_ELSEWHERE;
}

static bool is_better(const struct candidate *a, const struct candidate *b)
{
	if (a->fit != b->fit)
		return a->fit > b->fit;
	if (a->fit == NO_GID)
		return a->gid.fit > b->gid.fit;
	return a->fit == FITS && a->hop.prefix_len > b->hop.prefix_len;
}

static bool may_be_source(const struct kcmping_cm_params *params, const union kcmping_addr *addr)
{
	if (!kcmping_addr_is_any(&params->source))
		return kcmping_addr_same_ip(addr, &params->source);

	/* A GID index is as good as a source. Otherwise, keep to the peer's scope. */
	return !kcmping_addr_is_link_local(addr) || kcmping_addr_is_link_local(&params->address) ||
	       params->gid_index != KCMPING_AUTO;
}

/* Returns false, so that a walk goes on to the last address. */
static bool consider(struct net_device *ndev, const union kcmping_addr *addr, void *data)
{
	struct candidate new = { .source = *addr, .gid = { .addr = addr, .ndev = ndev } };
	struct search *search = data;
	struct candidate *best = &search->best;

	if (!is_within(ndev, search->within) || !may_be_source(search->params, addr))
		return false;

	new.fit = judge(search, &new);
	if (new.fit == FITS && best->fit == FITS && best->gid.ndev != ndev)
		search->ambiguous = true;
	if (is_better(&new, best)) {
		*best = new;
		best->gid.addr = &best->source;
	}
	return false;
}

/* Consider what a socket that is bound to @ndev, or to nothing, would be given. */
static void consider_usual(struct search *search, const struct net_device *ndev)
{
	const struct kcmping_cm_params *params = search->params;
	struct net_device *egress;
	struct kcmping_hop hop;

	if (kcmping_hop_find(&hop, &params->source, &params->address, ndev ? ndev->ifindex : 0))
		return;

	egress = dev_get_by_index_rcu(&init_net, hop.ifindex);
	if (egress && kcmping_addr_is_on(&hop.source, hop.ifindex))
		consider(egress, &hop.source, search);
}

/* A link-local address means nothing without its link, so no route may choose one for it. */
static const union kcmping_addr *lacks_scope(const struct search *search)
{
	const struct kcmping_cm_params *params = search->params;

	if (search->within && !netif_is_l3_master(search->within))
		return NULL;
	if (kcmping_addr_is_link_local(&params->address))
		return &params->address;
	return kcmping_addr_is_link_local(&params->source) ? &params->source : NULL;
}

static void consider_all(struct search *search)
{
	const struct kcmping_cm_params *params = search->params;
	struct net_device *ndev;

	if (!lacks_scope(search))
		consider_usual(search, search->within);
	if (search->best.fit == FITS || !has_hints(params))
		return;

	for_each_netdev_rcu(&init_net, ndev) {
		if (!is_within(ndev, search->within))
			continue;
		if (kcmping_addr_is_any(&params->source))
			consider_usual(search, ndev);
		kcmping_addr_walk(ndev, params->address.sa.sa_family, consider, search);
	}
}

static int fail_source(const struct search *search, struct kcmping_error *err)
{
	const union kcmping_addr *source = &search->params->source;
	union kcmping_addr anywhere = *source;
	struct net_device *owner;

	if (kcmping_addr_scope(source))
		anywhere.v6.sin6_scope_id = 0;
	owner = dev_get_by_index_rcu(&init_net, kcmping_addr_ifindex(&anywhere));
	if (owner && search->within)
		return kcmping_fail_errno(err, KCMPING_BAD_ADDRESS, -EADDRNOTAVAIL,
					  "%pISc is an address of %s, and not of %s", source,
					  owner->name, search->within->name);
	return kcmping_fail_errno(err, KCMPING_BAD_ADDRESS, -EADDRNOTAVAIL,
				  "%pISc is not an address of this host%s", source,
				  source->sa.sa_family == AF_INET ? "" :
				  ", or has not passed duplicate address detection");
}

static int fail_no_address(const struct search *search, struct kcmping_error *err)
{
	const struct kcmping_cm_params *params = search->params;
	const struct net_device *within = search->within;

	if (!kcmping_addr_is_any(&params->source))
		return fail_source(search, err);
	if (within && !netif_running(within))
		return kcmping_fail_errno(err, KCMPING_NO_ROUTE, -ENETDOWN, "%s is down",
					  within->name);
	return kcmping_fail_errno(err, KCMPING_BAD_ADDRESS, -EADDRNOTAVAIL,
				  "%s has no address that can reach %pISc",
				  within ? within->name : "this host", &params->address);
}

/*
 * If the hints name a device or port but no interface or source, many addresses failed
 * alike. The message then names none of them, as the best candidate is an arbitrary one.
 */
static int fail_no_gid(const struct search *search, struct kcmping_error *err)
{
	const struct kcmping_cm_params *params = search->params;
	const struct kcmping_gid_search *gid = &search->best.gid;

	if (search->within || !kcmping_addr_is_any(&params->source) ||
	    (gid->fit != KCMPING_GID_NO_PORT && gid->fit != KCMPING_GID_ELSEWHERE))
		return kcmping_gid_fail(params, gid, err);
	return kcmping_fail(err, KCMPING_BAD_GID, "%s has no GID %sthat can reach %pISc",
			    params->device[0] ? params->device : "this host",
			    params->gid_index == KCMPING_AUTO ? "" : "at that index ",
			    &params->address);
}

static int fail_route(const struct search *search, struct kcmping_error *err)
{
	const union kcmping_addr *peer = &search->params->address;
	const struct candidate *best = &search->best;
	const struct net_device *ndev = best->gid.ndev;

	if (best->fit == NO_ROUTE)
		return kcmping_fail_errno(err, KCMPING_NO_ROUTE, best->route_errno,
					  "there is no route to %pISc from %pISc on %s%s", peer,
					  &best->source, ndev->name,
					  netif_running(ndev) ? "" : ", which is down");
	if (best->hop.local)
		return kcmping_fail(err, KCMPING_NO_ROUTE,
				    "%pISc is this host's own, on %s, so the route to it does not leave through %s",
				    peer, best->hop.name, ndev->name);
	return kcmping_fail(err, KCMPING_NO_ROUTE,
			    "the route to %pISc from %pISc leaves through %s, and not through %s",
			    peer, &best->source, best->hop.name, ndev->name);
}

static int conclude(const struct search *search, struct kcmping_origin *origin,
		    struct kcmping_error *err)
{
	const struct candidate *best = &search->best;

	if (best->fit == NO_ADDRESS)
		return fail_no_address(search, err);
	if (best->fit == NO_GID)
		return fail_no_gid(search, err);
	if (best->fit != FITS)
		return fail_route(search, err);
	if (search->ambiguous && lacks_scope(search))
		return kcmping_cm_check_scope(lacks_scope(search), err);

	origin->source = best->source;
	origin->ifindex = best->hop.ifindex == best->gid.ndev->ifindex ? best->hop.ifindex : 0;
	origin->roce = best->roce;
	return 0;
}

/* Find where to reach params->address from, or say which hints cannot hold together. */
int kcmping_origin_find(const struct kcmping_cm_params *params, struct kcmping_origin *origin,
			struct kcmping_error *err)
{
	struct search search = { .params = params };
	int ret;

	if (names_a_port(params) && !kcmping_ib_any_is_chosen(params))
		return kcmping_ib_fail_unchosen(params, err);

	rcu_read_lock();
	ret = narrow_to_interface(&search, err);
	if (!ret) {
		consider_all(&search);
		ret = conclude(&search, origin, err);
	}
	rcu_read_unlock();
	return ret;
}

/* Pin a new active id to what its hints ask for. With none, its CM is left to choose. */
int kcmping_origin_choose(struct kcmping_cm_id *id)
{
	const struct kcmping_cm_params *params = id->owner.params;
	struct kcmping_error *err = id->owner.err;
	struct kcmping_origin origin;
	int ret;

	if (kcmping_by_gid(params) && params->interface[0])
		return kcmping_fail(err, KCMPING_UNSUPPORTED,
				    "a peer that is named by its GID is reached through a device, and not through the interface %s",
				    params->interface);
	if (kcmping_by_gid(params))
		return 0;
	if (!has_hints(params))
		return kcmping_cm_check_scope(&id->peer, err);

	ret = kcmping_origin_find(params, &origin, err);
	if (ret)
		return ret;

	id->local = origin.source;
	id->ifindex = origin.ifindex;
	kcmping_addr_set_scope(&id->peer, origin.ifindex);
	return 0;
}

/*
 * A CM looks the route up again, and rdma_cm takes the first device that has the
 * source. So check where it has ended up: on @ifindex, with @gid, and holding a port.
 */
int kcmping_origin_check(const struct kcmping_cm_id *id, int ifindex,
			 const struct ib_gid_attr *gid)
{
	const struct kcmping_cm_params *params = id->owner.params;
	const char *device = kcmping_devref_name(&id->dev);
	struct kcmping_error *err = id->owner.err;

	if (id->ifindex && id->ifindex != ifindex)
		return kcmping_fail(err, KCMPING_NO_ROUTE,
				    "the kernel's route to %pISc does not leave through the interface of %pISc",
				    &id->peer, &id->local);
	if ((params->device[0] || params->device_port != KCMPING_AUTO) &&
	    !kcmping_ib_port_is_chosen(params, &id->dev, id->dev.port))
		return kcmping_fail(err, KCMPING_NO_DEVICE,
				    "port %u of %s has %pISc too, and rdma_cm takes it in place of the one asked for",
				    id->dev.port, device, &id->local);
	if (params->gid_index != KCMPING_AUTO && gid && params->gid_index != gid->index)
		return kcmping_fail(err, KCMPING_BAD_GID,
				    "rdma_cm takes GID %u of %s for %pISc and not GID %u, as it keeps to the port's default RoCE version",
				    gid->index, device, &id->local, params->gid_index);
	return 0;
}
