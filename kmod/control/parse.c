// SPDX-License-Identifier: GPL-2.0-only
/* Text to values. The tool passes on what its user typed, so this is the only parser of them. */

#include <linux/ctype.h>
#include <linux/inet.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/netdevice.h>
#include <linux/overflow.h>
#include <net/addrconf.h>

#include "control/parse.h"

/* memparse() is not used, because it reads 010 as 8 and does not report an overflow. */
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

/* Step over a decimal such as "2", "2.5" or ".5", and any space between it and its unit. */
static const char *unit_of(const char *text)
{
	return skip_spaces(text + strspn(text, "0123456789."));
}

/*
 * Multiply the decimal at the start of @text by @scale, rounding down. @exact
 * says whether nothing was lost. The fraction is taken from its last digit to its
 * first, so that no number of digits can overflow.
 */
static bool scale_decimal(const char *text, u64 scale, u64 *value, bool *exact)
{
	const char *point, *at;
	u64 fraction = 0;
	u32 lost;

	*value = 0;
	*exact = true;
	point = text[0] == '.' && isdigit(text[1]) ? text : digits(text, value);
	if (!point)
		return false;

	if (*point == '.') {
		at = point + strspn(point + 1, "0123456789");
		if (at[1] == '.')
			return false;
		for (; at > point; at--) {
			fraction = div_u64_rem((*at - '0') * scale + fraction, 10, &lost);
			*exact &= !lost;
		}
	}
	return !check_mul_overflow(*value, scale, value) &&
	       !check_add_overflow(*value, fraction, value);
}

/* Step over K, M, G or T, and return 1 to 4 for them or else 0. */
static unsigned int take_prefix(const char **unit)
{
	static const char prefixes[] = "kmgt";
	const char *found = **unit ? strchr(prefixes, tolower(**unit)) : NULL;

	if (!found)
		return 0;
	++*unit;
	return found - prefixes + 1;
}

static bool parse_whole(const char *text, u64 scale, u64 *value)
{
	bool exact;

	return scale_decimal(text, scale, value, &exact) && exact;
}

static bool is_hex(const char *text)
{
	return !strncasecmp(text, "0x", 2);
}

/* An identifier, such as a P_Key: decimal or hexadecimal, and without a unit. */
bool kcmping_parse_id(const char *text, u64 *value)
{
	return is_hex(text) ? !kstrtou64(text, 16, value) : kcmping_parse_number(text, value);
}

/* "10k" is 10000, and "10Ki" is 10240. */
bool kcmping_parse_count(const char *text, u64 *count)
{
	const char *unit = unit_of(text);
	unsigned int power = take_prefix(&unit);

	if (is_hex(text))
		return kcmping_parse_id(text, count);
	if (power && !strcasecmp(unit, "i"))
		return parse_whole(text, int_pow(1024, power), count);
	return !*unit && parse_whole(text, int_pow(1000, power), count);
}

/* "64k", "64KB", "64Ki" and "64KiB" are all 65536. */
bool kcmping_parse_size(const char *text, u64 *bytes)
{
	const char *unit = unit_of(text);
	unsigned int power = take_prefix(&unit);

	if (is_hex(text))
		return kcmping_parse_id(text, bytes);
	if (power && tolower(*unit) == 'i')
		unit++;
	return (!*unit || !strcasecmp(unit, "b")) && parse_whole(text, int_pow(1024, power), bytes);
}

#define SECONDS(n) ((u64)(n) * NSEC_PER_SEC)

static const struct {
	const char *name;
	u64 ns;
} time_units[] = {
	{ "ns", 1 },
	/* With the micro sign, and with the Greek letter, in UTF-8. */
	{ "us", NSEC_PER_USEC }, { "\xc2\xb5s", NSEC_PER_USEC }, { "\xce\xbcs", NSEC_PER_USEC },
	{ "ms", NSEC_PER_MSEC },
	{ "", SECONDS(1) }, { "s", SECONDS(1) }, { "sec", SECONDS(1) }, { "secs", SECONDS(1) },
	{ "m", SECONDS(60) }, { "min", SECONDS(60) },
	{ "h", SECONDS(3600) },
	{ "d", SECONDS(24 * 3600) },
};

/* A part of a nanosecond is dropped, unless that would leave 0, which can mean "for ever". */
bool kcmping_parse_seconds(const char *text, u64 *ns)
{
	bool exact;
	int i;

	for (i = 0; i < ARRAY_SIZE(time_units); i++)
		if (!strcasecmp(unit_of(text), time_units[i].name))
			return scale_decimal(text, time_units[i].ns, ns, &exact) && (exact || *ns);
	return false;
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

/* inet_pton_with_scope() is not used, as it ignores all after a newline, or IPv4's colon. */
static bool parse_ip(const char *text, union kcmping_addr *addr)
{
	struct in6_addr ip;
	const char *end;
	__be32 v4;

	if (in4_pton(text, -1, (u8 *)&v4, -1, &end))
		ipv6_addr_set_v4mapped(v4, &ip);
	else if (!in6_pton(text, -1, ip.s6_addr, -1, &end))
		return false;

	/* Converting from the IPv6 form makes ::ffff:192.0.2.1 an IPv4 address. */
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
