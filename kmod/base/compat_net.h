/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between kernels in the network stack. See compat.h. */
#ifndef KCMPING_BASE_COMPAT_NET_H
#define KCMPING_BASE_COMPAT_NET_H

#include <net/inet6_hashtables.h>
#include <net/ipv6.h>
#include <net/tcp.h>

#if IS_ENABLED(CONFIG_IPV6)
#define kcmping_bindv6only()	READ_ONCE(init_net.ipv6.sysctl.bindv6only)
#else
#define kcmping_bindv6only()	true
#endif

/* Where IPv6 can be a module, its functions are reached through a table. */
#ifdef KCMPING_HAVE_ipv6_stub
#include <net/ipv6_stubs.h>
#undef ip6_dst_lookup_flow
#define ip6_dst_lookup_flow ipv6_stub->ipv6_dst_lookup_flow
#endif

#ifndef GSO_LEGACY_MAX_SIZE
#define GSO_LEGACY_MAX_SIZE GSO_MAX_SIZE
#endif

/* In older kernels, a socket is looked up in a table that the caller names. */
#ifdef KCMPING_HAVE_lookup_hashinfo
#ifdef KCMPING_HAVE_tcp_hashinfo
#define kcmping_tcp_table(net)	((void)(net), &tcp_hashinfo)
#else
#define kcmping_tcp_table(net)	((net)->ipv4.tcp_death_row.hashinfo)
#endif

#define __inet_lookup_established(net, ...) \
	__inet_lookup_established(net, kcmping_tcp_table(net), __VA_ARGS__)
#define __inet6_lookup_established(net, ...) \
	__inet6_lookup_established(net, kcmping_tcp_table(net), __VA_ARGS__)
#define __inet_lookup_listener(net, ...) \
	__inet_lookup_listener(net, kcmping_tcp_table(net), __VA_ARGS__)
#define inet6_lookup_listener(net, ...) \
	inet6_lookup_listener(net, kcmping_tcp_table(net), __VA_ARGS__)
#endif

#endif
