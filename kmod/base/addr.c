// SPDX-License-Identifier: GPL-2.0-only
/* IPv4 and IPv6 addresses, handled alike. */

#include <linux/inetdevice.h>
#include <net/addrconf.h>
#include <net/ipv6.h>
#include <rdma/ib_addr.h>

#include "base/addr.h"

void kcmping_addr_copy(union kcmping_addr *addr, const struct sockaddr *sa)
{
	memset(addr, 0, sizeof(*addr));
	if (sa->sa_family == AF_INET)
		addr->v4 = *(const struct sockaddr_in *)sa;
	else if (sa->sa_family == AF_INET6)
		addr->v6 = *(const struct sockaddr_in6 *)sa;
}

static_assert(offsetof(struct sockaddr_in, sin_port) == offsetof(struct sockaddr_in6, sin6_port));

u16 kcmping_addr_port(const union kcmping_addr *addr)
{
	return ntohs(addr->v4.sin_port);
}

void kcmping_addr_set_port(union kcmping_addr *addr, u16 port)
{
	addr->v4.sin_port = htons(port);
}

struct in6_addr kcmping_addr_to_ip6(const union kcmping_addr *addr)
{
	struct in6_addr ip = addr->v6.sin6_addr;

	if (addr->sa.sa_family == AF_INET)
		ipv6_addr_set_v4mapped(addr->v4.sin_addr.s_addr, &ip);
	return ip;
}

void kcmping_addr_from_ip6(union kcmping_addr *addr, const struct in6_addr *ip)
{
	memset(addr, 0, sizeof(*addr));
	if (ipv6_addr_v4mapped(ip)) {
		addr->v4.sin_family = AF_INET;
		addr->v4.sin_addr.s_addr = ip->s6_addr32[3];
	} else {
		addr->v6.sin6_family = AF_INET6;
		addr->v6.sin6_addr = *ip;
	}
}

bool kcmping_addr_same_ip(const union kcmping_addr *a, const union kcmping_addr *b)
{
	struct in6_addr x = kcmping_addr_to_ip6(a), y = kcmping_addr_to_ip6(b);

	return ipv6_addr_equal(&x, &y);
}

/* True for 0.0.0.0, for :: and for no address at all. */
bool kcmping_addr_is_any(const union kcmping_addr *addr)
{
	if (addr->sa.sa_family == AF_INET)
		return addr->v4.sin_addr.s_addr == htonl(INADDR_ANY);
	return ipv6_addr_any(&addr->v6.sin6_addr);
}

bool kcmping_addr_is_link_local(const union kcmping_addr *addr)
{
	return addr->sa.sa_family == AF_INET6 &&
	       ipv6_addr_type(&addr->v6.sin6_addr) & IPV6_ADDR_LINKLOCAL;
}

/* Give a scope to a link-local address that has none. Other addresses are left alone. */
void kcmping_addr_set_scope(union kcmping_addr *addr, int ifindex)
{
	if (kcmping_addr_is_link_local(addr) && !addr->v6.sin6_scope_id)
		addr->v6.sin6_scope_id = ifindex;
}

/* The index of a link-local address's interface, or 0. */
int kcmping_addr_scope(const union kcmping_addr *addr)
{
	return kcmping_addr_is_link_local(addr) ? addr->v6.sin6_scope_id : 0;
}

static bool walk_v4(struct net_device *ndev, kcmping_addr_fn *fn, void *data)
{
	const struct in_device *in = __in_dev_get_rcu(ndev);
	union kcmping_addr addr = { .v6.sin6_family = AF_INET };
	const struct in_ifaddr *ifa;

	if (!in)
		return false;

	in_dev_for_each_ifa_rcu(ifa, in) {
		addr.v4.sin_addr.s_addr = ifa->ifa_local;
		if (fn(ndev, &addr, data))
			return true;
	}
	return false;
}

static bool walk_v6(struct net_device *ndev, kcmping_addr_fn *fn, void *data)
{
#if IS_ENABLED(CONFIG_IPV6)
	const struct inet6_dev *in = __in6_dev_get(ndev);
	const struct inet6_ifaddr *ifa;
	union kcmping_addr addr;

	if (!in)
		return false;

	list_for_each_entry_rcu(ifa, &in->addr_list, if_list) {
		if ((ifa->flags & (IFA_F_TENTATIVE | IFA_F_OPTIMISTIC)) == IFA_F_TENTATIVE)
			continue;
		kcmping_addr_from_ip6(&addr, &ifa->addr);
		kcmping_addr_set_scope(&addr, ndev->ifindex);
		if (fn(ndev, &addr, data))
			return true;
	}
#endif
	return false;
}

/* Call @fn for each usable address of @ndev, until it returns true. The caller holds RCU. */
bool kcmping_addr_walk(struct net_device *ndev, sa_family_t family, kcmping_addr_fn *fn,
		       void *data)
{
	return family == AF_INET ? walk_v4(ndev, fn, data) : walk_v6(ndev, fn, data);
}

static bool is_wanted(struct net_device *ndev, const union kcmping_addr *addr, void *wanted)
{
	return kcmping_addr_same_ip(addr, wanted);
}

bool kcmping_addr_is_on(const union kcmping_addr *addr, int ifindex)
{
	union kcmping_addr wanted = *addr;
	struct net_device *ndev;
	bool found;

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(&init_net, ifindex);
	found = ndev && kcmping_addr_walk(ndev, addr->sa.sa_family, is_wanted, &wanted);
	rcu_read_unlock();
	return found;
}

/* The interface that has @addr now, or 0. Several may have one link-local address. */
int kcmping_addr_ifindex(const union kcmping_addr *addr)
{
	struct rdma_dev_addr found = { .net = &init_net };
	int scope = kcmping_addr_scope(addr);

	if (scope)
		return kcmping_addr_is_on(addr, scope) ? scope : 0;
	return rdma_translate_ip(&addr->sa, &found) ? 0 : found.bound_dev_if;
}
