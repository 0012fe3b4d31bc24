/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_COUNTS_H
#define KCMPING_WORKLOAD_COUNTS_H

#include <linux/types.h>

struct kcmping_counts {
	u64 ops;
	u64 tx_bytes;
	u64 rx_bytes;
};

static inline u64 kcmping_counts_bytes(const struct kcmping_counts *counts)
{
	return counts->tx_bytes + counts->rx_bytes;
}

#endif
