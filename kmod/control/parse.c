// SPDX-License-Identifier: GPL-2.0-only
/* What people type. */

#include <linux/ctype.h>
#include <linux/inet.h>
#include <linux/netdevice.h>
#include <linux/overflow.h>
#include <net/addrconf.h>

#include "control/parse.h"

/* Not memparse(), which takes 010 for 8 and wraps round in silence. */
static const char *digits(const char *text, u64 *value)
{
	const char *at;

	*value = 0;
	for (at = text; isdigit(*at); at++)
		if (check_mul_overflow(*value, 10ULL, value) ||
		    check_add_overflow(*value, (u64)(*at - '0'), value))
			return NULL;
	return at == text ? NULL : at;
}

bool kcmping_parse_number(const char *text, u64 *value)
{
	text = digits(text, value);
	return text && !*text;
}

bool kcmping_parse_size(const char *text, u64 *bytes)
{
	static const char units[] = "kmg";
	const char *unit;

	text = digits(text, bytes);
	if (!text)
		return false;

	text = skip_spaces(text);
	unit = *text ? strchr(units, tolower(*text)) : NULL;
	if (unit) {
		if (check_shl_overflow(*bytes, 10 * (unit - units + 1), bytes))
			return false;
		if (!strcasecmp(++text, "ib"))
			return true;
	}
	return !*text || !strcasecmp(text, "b");
}

bool kcmping_parse_seconds(const char *text, u64 *ns)
{
	u32 weight = NSEC_PER_SEC;

	*ns = 0;
	if (text[0] != '.' || !isdigit(text[1]))
		text = digits(text, ns);
	if (!text || *ns >= U64_MAX / NSEC_PER_SEC)
		return false;

	*ns *= NSEC_PER_SEC;
	if (*text == '.')
		for (text++; isdigit(*text) && weight > 1; text++) {
			weight /= 10;
			*ns += (*text - '0') * weight;
		}
	return !*text;
}

static char fold(char c)
{
	return c == '-' ? '_' : tolower(c);
}

bool kcmping_parse_word(const char *text, const char *const *words, u32 count, u64 *index)
{
	const char *a, *b;

	for (*index = 0; *index < count; ++*index) {
		for (a = text, b = words[*index]; *a && fold(*a) == fold(*b); a++)
			b++;
		if (!*a && !*b)
			return true;
	}
	return false;
}

/* Not inet_pton_with_scope(), which takes a newline, or an IPv4 address's colon, for the end. */
static bool parse_ip(const char *text, union kcmping_addr *addr)
{
	struct in6_addr ip;
	const char *end;
	__be32 v4;

	if (in4_pton(text, -1, (u8 *)&v4, -1, &end))
		ipv6_addr_set_v4mapped(v4, &ip);
	else if (!in6_pton(text, -1, ip.s6_addr, -1, &end))
		return false;

	/* By way of the IPv6 form, so that ::ffff:192.0.2.1 is IPv4. */
	kcmping_addr_from_ip6(addr, &ip);
	return !*end;
}

static bool parse_scope(const char *text, u32 *ifindex)
{
	struct net_device *ndev = dev_get_by_name(&init_net, text);

	if (!ndev && !kstrtou32(text, 10, ifindex))
		ndev = dev_get_by_index(&init_net, *ifindex);
	if (!ndev)
		return false;

	*ifindex = ndev->ifindex;
	dev_put(ndev);
	return true;
}

/* Empty text is no address. */
bool kcmping_parse_addr(char *text, union kcmping_addr *addr)
{
	const char *ip;

	memset(addr, 0, sizeof(*addr));
	if (!*text)
		return true;

	ip = strsep(&text, "%");
	if (!parse_ip(ip, addr))
		return false;
	return !text || (kcmping_addr_is_link_local(addr) &&
			 parse_scope(text, &addr->v6.sin6_scope_id));
}

/* Empty text is no GID. */
bool kcmping_parse_gid(const char *text, union kcmping_addr *gid)
{
	memset(gid, 0, sizeof(*gid));
	return !*text || (parse_ip(text, gid) && gid->sa.sa_family == AF_INET6 &&
			  !kcmping_addr_is_any(gid) && !ipv6_addr_is_multicast(&gid->v6.sin6_addr));
}

static bool parse_prefix(char *text, struct kcmping_prefix *prefix)
{
	const char *ip = strsep(&text, "/");
	u64 bits = strchr(ip, ':') ? 128 : 32, len = bits;
	union kcmping_addr addr;

	if (!parse_ip(ip, &addr) || (text && !kcmping_parse_number(text, &len)) || len > bits)
		return false;

	prefix->ip = kcmping_addr_to_ip6(&addr);
	prefix->len = 128 - bits + len;

	/* ::ffff:192.0.2.0/24 looks like one network, but would let all of IPv4 in. */
	return addr.sa.sa_family == AF_INET6 || prefix->len >= 96;
}

bool kcmping_parse_allow(char *text, struct kcmping_allow_list *allow)
{
	char *item;

	allow->count = 0;
	while ((item = strsep(&text, ", \t\r\n"))) {
		if (!*item)
			continue;
		if (allow->count == KCMPING_MAX_ALLOW ||
		    !parse_prefix(item, &allow->prefixes[allow->count++]))
			return false;
	}
	return true;
}
