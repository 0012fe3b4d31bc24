// SPDX-License-Identifier: GPL-2.0-only
/* Asking the routing tables what the RDMA core asks them, without sending anything. */

#include <linux/if_arp.h>
#include <net/ip6_fib.h>
#include <net/ip_fib.h>
#include <net/route.h>

#include "base/compat_net.h"
#include "base/error.h"
#include "base/hop.h"

static int find_v4(struct kcmping_hop *hop, const union kcmping_addr *peer)
{
	struct flowi4 flow = {
		.flowi4_oif	= hop->ifindex,
		.saddr		= hop->source.v4.sin_addr.s_addr,
		.daddr		= peer->v4.sin_addr.s_addr,
	};
	struct rtable *route = ip_route_output_key(&init_net, &flow);
	struct fib_result entry;
	int ret;

	if (IS_ERR(route))
		return PTR_ERR(route);

	hop->source.v4.sin_addr.s_addr = flow.saddr;
	hop->ifindex = route->dst.dev->ifindex;
	hop->local = route->rt_type == RTN_LOCAL;
	hop->routed = route->rt_uses_gateway;
	hop->prefix_len = 32;
	ip_rt_put(route);
	if (hop->local)
		return 0;

	/*
	 * When it is given an interface, ip_route_output_key() succeeds even if there is
	 * no route or the route is prohibited. Only the FIB tells those cases apart.
	 */
	ret = fib_lookup(&init_net, &flow, &entry, 0);
	hop->prefix_len = ret ? KCMPING_HOP_ASSUMED : entry.prefixlen;
	return ret == -ENETUNREACH ? 0 : ret;
}

static int find_v6(struct kcmping_hop *hop, const union kcmping_addr *peer)
{
	struct flowi6 flow = {
		.flowi6_oif	= hop->ifindex,
		.saddr		= hop->source.v6.sin6_addr,
		.daddr		= peer->v6.sin6_addr,
	};
	struct dst_entry *dst = ip6_dst_lookup_flow(&init_net, NULL, &flow, NULL);
	const struct rt6_info *route;

	if (IS_ERR(dst))
		return PTR_ERR(dst);

	route = container_of(dst, struct rt6_info, dst);
	hop->source.v6.sin6_addr = flow.saddr;
	hop->ifindex = dst->dev->ifindex;
	hop->local = route->rt6i_flags & RTF_LOCAL;
	hop->routed = route->rt6i_flags & RTF_GATEWAY;
	hop->prefix_len = route->rt6i_dst.plen;
	dst_release(dst);
	return 0;
}

/* Several interfaces may have the address, so the one that was asked for comes first. */
static int owner_of(const union kcmping_addr *peer, int asked, int fallback)
{
	if (kcmping_addr_is_on(peer, asked))
		return asked;
	return kcmping_addr_ifindex(peer) ?: fallback;
}

static int describe_interface(struct kcmping_hop *hop)
{
	struct net_device *ndev = dev_get_by_index_rcu(&init_net, hop->ifindex);

	if (!ndev)
		return -ENODEV;

	kcmping_printable(hop->name, sizeof(hop->name), ndev->name, IFNAMSIZ);
	hop->infiniband = ndev->type == ARPHRD_INFINIBAND;
	hop->has_link = netif_running(ndev) && netif_carrier_ok(ndev);
	kcmping_addr_set_scope(&hop->source, hop->ifindex);
	return 0;
}

/**
 * kcmping_hop_find() - look a route up, by the policy rules and in the right VRF
 * @hop: filled in on success
 * @source: unset or a wildcard, to have one chosen
 * @peer: the destination
 * @ifindex: an interface, a VRF or 0; IPv6 takes an interface only as a preference
 *
 * Return: 0, or the errno that a socket would get.
 */
int kcmping_hop_find(struct kcmping_hop *hop, const union kcmping_addr *source,
		     const union kcmping_addr *peer, int ifindex)
{
	int ret;

	*hop = (struct kcmping_hop) { .source = *source, .ifindex = ifindex };
	hop->source.sa.sa_family = peer->sa.sa_family;

	rcu_read_lock();
	ret = peer->sa.sa_family == AF_INET ? find_v4(hop, peer) : find_v6(hop, peer);
	if (!ret && hop->local)
		hop->ifindex = owner_of(peer, ifindex, hop->ifindex);
	ret = ret ?: describe_interface(hop);
	rcu_read_unlock();
	return ret;
}
