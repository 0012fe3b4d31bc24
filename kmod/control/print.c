// SPDX-License-Identifier: GPL-2.0-only
/* Printing what control/parse.c reads. */

#include <linux/math64.h>
#include <linux/netdevice.h>
#include <net/ipv6.h>

#include "base/units.h"
#include "control/print.h"

void kcmping_print_size(struct seq_buf *out, u64 bytes)
{
	const char *unit;
	u64 count = kcmping_size_in_unit(bytes, &unit);

	seq_buf_printf(out, "%llu%s", count, unit);
}

void kcmping_print_seconds(struct seq_buf *out, u64 ns)
{
	int decimals = 9;
	u32 fraction;

	seq_buf_printf(out, "%llu", div_u64_rem(ns, NSEC_PER_SEC, &fraction));
	if (!fraction)
		return;
	for (; fraction % 10 == 0; decimals--)
		fraction /= 10;
	seq_buf_printf(out, ".%0*u", decimals, fraction);
}

void kcmping_print_addr(struct seq_buf *out, const union kcmping_addr *addr)
{
	struct net_device *ndev;
	char name[IFNAMSIZ];

	if (!kcmping_addr_is_set(addr))
		return;
	seq_buf_printf(out, "%pISc", addr);
	if (!kcmping_addr_is_link_local(addr) || !addr->v6.sin6_scope_id)
		return;

	rcu_read_lock();
	ndev = dev_get_by_index_rcu(&init_net, addr->v6.sin6_scope_id);
	if (ndev)
		kcmping_printable(name, sizeof(name), ndev->name, IFNAMSIZ);
	else
		snprintf(name, sizeof(name), "%u", addr->v6.sin6_scope_id);
	rcu_read_unlock();
	seq_buf_printf(out, "%%%s", name);
}

void kcmping_print_allow(struct seq_buf *out, const struct kcmping_allow_list *allow)
{
	const struct kcmping_prefix *prefix;

	for (prefix = allow->prefixes; prefix < allow->prefixes + allow->count; prefix++) {
		const char *comma = prefix == allow->prefixes ? "" : ",";

		if (ipv6_addr_v4mapped(&prefix->ip))
			seq_buf_printf(out, "%s%pI4/%u", comma, &prefix->ip.s6_addr32[3],
				       prefix->len - 96);
		else
			seq_buf_printf(out, "%s%pI6c/%u", comma, &prefix->ip, prefix->len);
	}
}
