// SPDX-License-Identifier: GPL-2.0-only
/* Test data: whatever goes wrong with it is noticed, and at the right place. */

#include "base/pattern.c"
#include "unit.h"

#define ROUNDS	500
#define LONGEST	1024

/* It ends where its allocation does, and starts at any alignment. */
static u8 *tail_of(u8 *buffer, u32 len)
{
	return buffer + LONGEST - len;
}

static void intact_data_passes_at_every_length(struct kunit *test)
{
	u8 *buffer = unit_alloc(test, LONGEST);
	struct kcmping_corruption found;
	u32 len;

	for (len = 0; len < 100; len++) {
		u8 *data = tail_of(buffer, len);
		u64 seed = unit_random(test);

		kcmping_pattern_fill(data, len, seed);
		KUNIT_ASSERT_TRUE(test, kcmping_pattern_check(data, len, seed, &found));
		KUNIT_ASSERT_NULL(test, memchr_inv(buffer, 0, LONGEST - len));
	}
}

static void any_one_bit_is_found_where_it_is(struct kunit *test)
{
	const u32 len = 67;
	u8 *data = unit_alloc(test, len);
	struct kcmping_corruption found;
	u64 seed = unit_random(test);
	u32 bit;

	kcmping_pattern_fill(data, len, seed);
	for (bit = 0; bit < 8 * len; bit++) {
		u8 good = data[bit / 8];

		data[bit / 8] ^= BIT(bit % 8);
		KUNIT_ASSERT_FALSE(test, kcmping_pattern_check(data, len, seed, &found));
		KUNIT_ASSERT_EQ(test, found.offset, bit / 8);
		KUNIT_ASSERT_EQ(test, found.expected, good);
		KUNIT_ASSERT_EQ(test, found.actual, data[bit / 8]);
		data[bit / 8] = good;
	}
}

/* Seeds differ by the segment's number, in their low bits, and by its flow, in their high ones. */
static void stale_data_is_found_in_its_first_word(struct kunit *test)
{
	struct kcmping_corruption found;
	u8 data[8];
	int round;

	for (round = 0; round < ROUNDS; round++) {
		u64 seed = unit_random(test), age = unit_between(test, 1, 511);

		kcmping_pattern_fill(data, sizeof(data), seed - (round % 2 ? age : age << 55));
		KUNIT_ASSERT_FALSE(test, kcmping_pattern_check(data, sizeof(data), seed, &found));
	}
}

static void shifted_data_is_found(struct kunit *test)
{
	u8 *data = unit_alloc(test, LONGEST);
	struct kcmping_corruption found;
	u64 seed = unit_random(test);
	u32 shift;

	kcmping_pattern_fill(data, LONGEST, seed);
	for (shift = 1; shift <= LONGEST - 8; shift++)
		KUNIT_ASSERT_FALSE(test, kcmping_pattern_check(data + shift, 8, seed, &found));
}

static void swapped_words_are_found(struct kunit *test)
{
	u64 *words = unit_alloc(test, LONGEST);
	struct kcmping_corruption found;
	int round;

	for (round = 0; round < ROUNDS; round++) {
		u32 second = unit_between(test, 1, LONGEST / 8 - 1);
		u32 first = unit_between(test, 0, second - 1);
		u64 seed = unit_random(test);

		kcmping_pattern_fill((u8 *)words, LONGEST, seed);
		swap(words[first], words[second]);
		KUNIT_ASSERT_FALSE(test, kcmping_pattern_check((u8 *)words, LONGEST, seed, &found));
		KUNIT_ASSERT_EQ(test, found.offset / 8, first);
	}
}

static void each_fault_does_damage(struct kunit *test)
{
	static const enum kcmping_fault faults[] = {
		KCMPING_FAULT_CORRUPT, KCMPING_FAULT_SHIFT, KCMPING_FAULT_SWAP,
	};
	u8 *buffer = unit_alloc(test, LONGEST);
	struct kcmping_corruption found;
	int round;

	for (round = 0; round < ROUNDS; round++) {
		u32 len = unit_between(test, 16, LONGEST);
		u8 *data = tail_of(buffer, len);
		u64 seed = unit_random(test);

		kcmping_pattern_fill(data, len, seed);
		kcmping_pattern_damage(data, len, faults[round % ARRAY_SIZE(faults)]);
		KUNIT_ASSERT_FALSE(test, kcmping_pattern_check(data, len, seed, &found));
	}
}

static void a_ping_is_text_with_one_nul_and_unlike_the_last(struct kunit *test)
{
	u8 *buffer = unit_alloc(test, LONGEST), *last = unit_alloc(test, LONGEST);
	struct kcmping_corruption found;
	u32 len;

	kcmping_pattern_fill_text(buffer, 20, 2);
	KUNIT_EXPECT_STREQ(test, (char *)buffer, "rdma-ping-2: CDEFGH");

	for (len = 1; len < 200; len++) {
		u64 ping = unit_any_size(test, 63);
		u8 *data = tail_of(buffer, len);

		kcmping_pattern_fill_text(last, len, ping);
		kcmping_pattern_fill_text(data, len, ping + 1);
		KUNIT_ASSERT_EQ(test, strnlen((char *)data, len), len - 1);
		if (len > 32)
			KUNIT_ASSERT_FALSE(test, kcmping_pattern_compare(data, last, len, &found));
	}
}

static struct kunit_case pattern_cases[] = {
	KUNIT_CASE(intact_data_passes_at_every_length),
	KUNIT_CASE(any_one_bit_is_found_where_it_is),
	KUNIT_CASE(stale_data_is_found_in_its_first_word),
	KUNIT_CASE(shifted_data_is_found),
	KUNIT_CASE(swapped_words_are_found),
	KUNIT_CASE(each_fault_does_damage),
	KUNIT_CASE(a_ping_is_text_with_one_nul_and_unlike_the_last),
	{}
};

static struct kunit_suite pattern_suite = {
	.name = "kcmping-pattern",
	.init = unit_init,
	.test_cases = pattern_cases,
};

kunit_test_suite(pattern_suite);
