/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_ADDR_H
#define KCMPING_BASE_ADDR_H

#include <linux/in.h>
#include <linux/in6.h>
#include <linux/socket.h>

struct net_device;

/* An IP address and port. All zero (AF_UNSPEC) means none was given. */
union kcmping_addr {
	struct sockaddr sa;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* IPv4 is kept in its ::ffff:0:0/96 form, as it is in a GID. */
struct kcmping_prefix {
	struct in6_addr ip;
	u8 len;
};

static inline bool kcmping_addr_is_set(const union kcmping_addr *addr)
{
	return addr->sa.sa_family != AF_UNSPEC;
}

void kcmping_addr_copy(union kcmping_addr *addr, const struct sockaddr *sa);
u16 kcmping_addr_port(const union kcmping_addr *addr);
void kcmping_addr_set_port(union kcmping_addr *addr, u16 port);
struct in6_addr kcmping_addr_to_ip6(const union kcmping_addr *addr);
void kcmping_addr_from_ip6(union kcmping_addr *addr, const struct in6_addr *ip);
bool kcmping_addr_same_ip(const union kcmping_addr *a, const union kcmping_addr *b);
bool kcmping_addr_is_any(const union kcmping_addr *addr);
bool kcmping_addr_is_link_local(const union kcmping_addr *addr);
int kcmping_addr_scope(const union kcmping_addr *addr);
void kcmping_addr_set_scope(union kcmping_addr *addr, int ifindex);

typedef bool kcmping_addr_fn(struct net_device *ndev, const union kcmping_addr *addr, void *data);

bool kcmping_addr_walk(struct net_device *ndev, sa_family_t family, kcmping_addr_fn *fn,
		       void *data);
bool kcmping_addr_is_on(const union kcmping_addr *addr, int ifindex);
int kcmping_addr_ifindex(const union kcmping_addr *addr);

#endif
