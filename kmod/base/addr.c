// SPDX-License-Identifier: GPL-2.0-only
/* IPv4 and IPv6 addresses, handled alike. */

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

/* Only to a link-local address that has none. */
void kcmping_addr_set_scope(union kcmping_addr *addr, int ifindex)
{
	if (kcmping_addr_is_link_local(addr) && !addr->v6.sin6_scope_id)
		addr->v6.sin6_scope_id = ifindex;
}

/* The interface that has @addr now, or 0. Several may have one link-local address. */
int kcmping_addr_ifindex(const union kcmping_addr *addr)
{
	struct rdma_dev_addr found = { .net = &init_net };

	if (rdma_translate_ip(&addr->sa, &found))
		return 0;
	if (kcmping_addr_is_link_local(addr) && addr->v6.sin6_scope_id)
		return addr->v6.sin6_scope_id;
	return found.bound_dev_if;
}
