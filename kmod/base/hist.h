/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_HIST_H
#define KCMPING_BASE_HIST_H

#include <linux/types.h>

/*
 * A log-linear histogram of nanoseconds: 64 buckets to each power of two, so
 * the middle of a bucket is within 0.8% of anything in it. It reaches 39
 * hours, past the longest timeout. All zero is empty.
 */
#define KCMPING_HIST_STEP_BITS	6
#define KCMPING_HIST_VALUE_BITS	47
#define KCMPING_HIST_BUCKETS \
	((KCMPING_HIST_VALUE_BITS - KCMPING_HIST_STEP_BITS + 1) << KCMPING_HIST_STEP_BITS)

struct kcmping_hist {
	u64 count;
	u64 sum;
	u64 min;
	u64 max;
	u64 buckets[KCMPING_HIST_BUCKETS];
};

void kcmping_hist_add(struct kcmping_hist *hist, u64 value);
void kcmping_hist_merge(struct kcmping_hist *total, const struct kcmping_hist *hist);
void kcmping_hist_clear(struct kcmping_hist *hist);
u64 kcmping_hist_lowest(u32 bucket);
u64 kcmping_hist_highest(u32 bucket);
u64 kcmping_hist_quantile(const struct kcmping_hist *hist, u32 permille);
u64 kcmping_hist_mean(const struct kcmping_hist *hist);

#endif
