// SPDX-License-Identifier: GPL-2.0-only
/* The histogram, against the samples that it stands for. */

#include <linux/sort.h>

#include "base/hist.c"
#include "unit.h"

#define LARGEST (BIT_ULL(KCMPING_HIST_VALUE_BITS) - 1)

static void buckets_tile_the_range(struct kunit *test)
{
	u64 next = 0;
	u32 i;

	for (i = 0; i < KCMPING_HIST_BUCKETS; i++) {
		u64 low = kcmping_hist_lowest(i), high = kcmping_hist_highest(i);

		KUNIT_ASSERT_EQ(test, low, next);
		KUNIT_ASSERT_LE(test, high - low, low / 64);
		KUNIT_ASSERT_EQ(test, bucket_of(low), i);
		KUNIT_ASSERT_EQ(test, bucket_of(high), i);
		next = high + 1;
	}
	KUNIT_EXPECT_EQ(test, next, LARGEST + 1);
}

static void one_sample_is_every_quantile(struct kunit *test)
{
	struct kcmping_hist *hist = unit_alloc(test, sizeof(*hist));
	static const u64 samples[] = { 0, 1, 123456789, LARGEST, LARGEST + 1, U64_MAX };
	int i;

	for (i = 0; i < ARRAY_SIZE(samples); i++) {
		memset(hist, 0, sizeof(*hist));
		kcmping_hist_add(hist, samples[i]);
		KUNIT_EXPECT_EQ(test, kcmping_hist_quantile(hist, 1), samples[i]);
		KUNIT_EXPECT_EQ(test, kcmping_hist_quantile(hist, 1000), samples[i]);
		KUNIT_EXPECT_EQ(test, kcmping_hist_mean(hist), samples[i]);
	}
}

static void a_rank_of_many_samples_does_not_overflow(struct kunit *test)
{
	struct kcmping_hist *hist = unit_alloc(test, sizeof(*hist));

	kcmping_hist_add(hist, 10);
	kcmping_hist_add(hist, 20);
	hist->buckets[bucket_of(10)] = 3 * BIT_ULL(60);
	hist->buckets[bucket_of(20)] = BIT_ULL(60);
	hist->count = BIT_ULL(62);
	KUNIT_EXPECT_EQ(test, kcmping_hist_quantile(hist, 750), 10);
	KUNIT_EXPECT_EQ(test, kcmping_hist_quantile(hist, 751), 20);
}

static int compare_samples(const void *a, const void *b)
{
	const u64 *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

static void check_samples(struct kunit *test, struct kcmping_hist *hist, u64 *samples, u32 count)
{
	static const u32 permilles[] = { 1, 250, 500, 900, 990, 999, 1000 };
	u64 sum = 0;
	u32 i;

	memset(hist, 0, sizeof(*hist));
	for (i = 0; i < count; i++) {
		kcmping_hist_add(hist, samples[i]);
		sum += samples[i];
	}
	sort(samples, count, sizeof(*samples), compare_samples, NULL);

	KUNIT_ASSERT_EQ(test, hist->min, samples[0]);
	KUNIT_ASSERT_EQ(test, hist->max, samples[count - 1]);
	KUNIT_ASSERT_EQ(test, kcmping_hist_mean(hist), div_u64(sum, count));
	for (i = 0; i < ARRAY_SIZE(permilles); i++) {
		u64 exact = samples[DIV_ROUND_UP(count * permilles[i], 1000) - 1];
		u64 shown = kcmping_hist_quantile(hist, permilles[i]);

		KUNIT_ASSERT_LE_MSG(test, 100 * abs_diff(shown, exact), exact,
				    "%u permille of %u samples", permilles[i], count);
	}
}

static void quantiles_are_within_one_percent(struct kunit *test)
{
	const u32 most = 2000;
	struct kcmping_hist *hist = unit_alloc(test, sizeof(*hist));
	u64 *samples = unit_alloc(test, most * sizeof(*samples));
	u32 round, i;

	for (round = 0; round < 60; round++) {
		u32 bits = unit_between(test, 1, KCMPING_HIST_VALUE_BITS - 1);
		u32 count = unit_between(test, 1, round % 4 ? 20 : most);
		u64 floor = unit_any_size(test, bits);

		for (i = 0; i < count; i++)
			samples[i] = floor + unit_any_size(test, bits);
		check_samples(test, hist, samples, count);
	}
}

/* Some parts are empty, the first among them, and some values are beyond the last bucket. */
static void parts_merge_into_the_whole_and_clear_to_nothing(struct kunit *test)
{
	struct kcmping_hist *whole = unit_alloc(test, sizeof(*whole));
	struct kcmping_hist *total = unit_alloc(test, sizeof(*total));
	struct kcmping_hist *part = unit_alloc(test, sizeof(*part));
	u32 round, i;

	for (round = 0; round < 60; round++) {
		for (i = 0; i < round % 5; i++) {
			u64 value = 1 + unit_any_size(test, KCMPING_HIST_VALUE_BITS + 8);

			kcmping_hist_add(part, value);
			kcmping_hist_add(whole, value);
		}
		kcmping_hist_merge(total, part);
		KUNIT_ASSERT_EQ(test, memcmp(total, whole, sizeof(*whole)), 0);
		kcmping_hist_clear(part);
		KUNIT_ASSERT_NULL(test, memchr_inv(part, 0, sizeof(*part)));
	}
}

static struct kunit_case hist_cases[] = {
	KUNIT_CASE(buckets_tile_the_range),
	KUNIT_CASE(one_sample_is_every_quantile),
	KUNIT_CASE(a_rank_of_many_samples_does_not_overflow),
	KUNIT_CASE(quantiles_are_within_one_percent),
	KUNIT_CASE(parts_merge_into_the_whole_and_clear_to_nothing),
	{}
};

static struct kunit_suite hist_suite = {
	.name = "kcmping-hist",
	.init = unit_init,
	.test_cases = hist_cases,
};

kunit_test_suite(hist_suite);
