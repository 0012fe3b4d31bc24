// SPDX-License-Identifier: GPL-2.0-only
/* Latency histograms of a fixed size. */

#include <linux/bitops.h>
#include <linux/math64.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "base/hist.h"

#define STEPS ((u32)BIT(KCMPING_HIST_STEP_BITS))

static u32 bucket_of(u64 value)
{
	u32 shift;

	value = min(value, BIT_ULL(KCMPING_HIST_VALUE_BITS) - 1);
	shift = fls64(value | STEPS) - 1 - KCMPING_HIST_STEP_BITS;
	return shift * STEPS + (value >> shift);
}

u64 kcmping_hist_lowest(u32 bucket)
{
	u32 shift = max(bucket / STEPS, 1U) - 1;

	return (u64)(bucket - shift * STEPS) << shift;
}

u64 kcmping_hist_highest(u32 bucket)
{
	return kcmping_hist_lowest(bucket + 1) - 1;
}

void kcmping_hist_add(struct kcmping_hist *hist, u64 value)
{
	hist->min = hist->count ? min(hist->min, value) : value;
	hist->max = max(hist->max, value);
	hist->sum += value;
	hist->count++;
	hist->buckets[bucket_of(value)]++;
}

/* This and the next visit only the buckets between the least and the greatest value. */
void kcmping_hist_merge(struct kcmping_hist *total, const struct kcmping_hist *hist)
{
	u32 i, last = bucket_of(hist->max);

	if (!hist->count)
		return;

	total->min = total->count ? min(total->min, hist->min) : hist->min;
	total->max = max(total->max, hist->max);
	total->sum += hist->sum;
	total->count += hist->count;
	for (i = bucket_of(hist->min); i <= last; i++)
		total->buckets[i] += hist->buckets[i];
}

void kcmping_hist_clear(struct kcmping_hist *hist)
{
	u32 first = bucket_of(hist->min), last = bucket_of(hist->max);

	memset(hist->buckets + first, 0, (last - first + 1) * sizeof(hist->buckets[0]));
	memset(hist, 0, offsetof(struct kcmping_hist, buckets));
}

/* The nearest-rank quantile of a histogram that is not empty. */
u64 kcmping_hist_quantile(const struct kcmping_hist *hist, u32 permille)
{
	u64 rank = hist->count - mul_u64_u32_div(hist->count, 1000 - permille, 1000);
	u64 seen = 0;
	u32 i;

	for (i = 0; i < KCMPING_HIST_BUCKETS - 1; i++) {
		seen += hist->buckets[i];
		if (seen >= rank)
			break;
	}
	return clamp((kcmping_hist_lowest(i) + kcmping_hist_highest(i)) / 2, hist->min, hist->max);
}

u64 kcmping_hist_mean(const struct kcmping_hist *hist)
{
	return div64_u64(hist->sum, hist->count);
}
