// SPDX-License-Identifier: GPL-2.0-only
/* The parsers, and the printers that they have to agree with. */

#include "base/addr.c"
#include "control/parse.c"
#include "control/print.c"
#include "unit.h"

#define ROUNDS		500
#define TEXT_LEN	1024

struct example {
	const char *text;
	u64 value;
};

typedef bool scalar_parser(const char *text, u64 *value);

/* Both lists end with NULL. */
static void check_scalars(struct kunit *test, scalar_parser *parse, const struct example *good,
			  const char *const *bad)
{
	u64 value;

	for (; good->text; good++) {
		KUNIT_EXPECT_TRUE_MSG(test, parse(good->text, &value), "'%s'", good->text);
		KUNIT_EXPECT_EQ_MSG(test, value, good->value, "'%s'", good->text);
	}
	for (; *bad; bad++)
		KUNIT_EXPECT_FALSE_MSG(test, parse(*bad, &value), "'%s'", *bad);
}

static void numbers_are_decimal_and_do_not_wrap(struct kunit *test)
{
	static const struct example good[] = {
		{ "0", 0 }, { "010", 10 }, { "18446744073709551615", U64_MAX }, {}
	};
	static const char *const bad[] = {
		"", "-1", "+1", "1 1", "0x10", "1k", "1.0", "18446744073709551616",
		"184467440737095516150", NULL
	};

	check_scalars(test, kcmping_parse_number, good, bad);
}

static void counts_take_powers_of_ten(struct kunit *test)
{
	static const struct example good[] = {
		{ "010", 10 }, { "1k", 1000 }, { "2.5M", 2500000 }, { "0.005k", 5 },
		{ "1Ki", 1024 }, { "0X68", 104 }, { "18446744073709551615", U64_MAX }, {}
	};
	static const char *const bad[] = {
		"", "k", "1.5", "1.2.3k", "1..k", "1i", "1kB", "-1", "0x-1", "0xg", "99999999T",
		"0x10000000000000000", NULL
	};

	check_scalars(test, kcmping_parse_count, good, bad);
}

static void sizes_take_a_unit(struct kunit *test)
{
	static const struct example good[] = {
		{ "1", 1 }, { "1b", 1 }, { "64k", SZ_64K }, { "64 KiB", SZ_64K }, { "8MB", SZ_8M },
		{ "17179869183G", U64_MAX - SZ_1G + 1 }, { "1ki", SZ_1K }, { "1t", BIT_ULL(40) },
		{ "1.5k", 1536 }, { "0x1B", 27 }, {}
	};
	static const char *const bad[] = {
		"", "k", "-1k", "1kk", "1ib", "1kibb", "1.5", "0.3k", "0x", "0x4k",
		"17179869184G", NULL
	};

	check_scalars(test, kcmping_parse_size, good, bad);
}

static void seconds_are_exact_to_the_nanosecond(struct kunit *test)
{
	static const struct example good[] = {
		{ "0", 0 }, { "2", 2000000000 }, { ".5", 500000000 }, { "0.000000001", 1 },
		{ "18446744072.999999999", 18446744072999999999ULL }, { "100ms", 100000000 },
		{ "50\xc2\xb5s", 50000 }, { "2 M", 120000000000 }, { "1.5h", 5400000000000 },
		{ "0.33333333333333333333333", 333333333 }, { "0d", 0 }, {}
	};
	static const char *const bad[] = {
		"", ".", "-0.5", "1e3", "1k", "ms", "1,5", "1.2.3", "0.0000000001", "0.1ns",
		"18446744074", "213504d", NULL
	};

	check_scalars(test, kcmping_parse_seconds, good, bad);
}

static bool parse_invented_word(const char *text, u64 *index)
{
	static const char *const words[] = { "send", "send_inv", "per-io" };

	return kcmping_parse_word(text, words, ARRAY_SIZE(words), index);
}

static void words_match_whole_in_any_case(struct kunit *test)
{
	static const struct example good[] = {
		{ "send", 0 }, { "SEND-inv", 1 }, { "Per_IO", 2 }, {}
	};
	static const char *const bad[] = { "", "sen", "send_", "send_invs", "perio", NULL };

	check_scalars(test, parse_invented_word, good, bad);
}

/* Parse @text as an address or an allow list. Return how that prints, or "refused". */
static const char *reprint(struct kunit *test, const char *text, bool is_list)
{
	char *copy = unit_alloc(test, strlen(text) + 1), *page = unit_alloc(test, KCMPING_PAGE);
	struct seq_buf out = kcmping_page(page);
	struct kcmping_allow_list allow;
	union kcmping_addr addr;

	memcpy(copy, text, strlen(text));
	if (is_list && kcmping_parse_allow(copy, &allow))
		kcmping_print_allow(&out, &allow);
	else if (!is_list && kcmping_parse_addr(copy, &addr))
		kcmping_print_addr(&out, &addr);
	else
		return "refused";
	return page;
}

static void check_reprints(struct kunit *test, const char *const (*pairs)[2], bool is_list)
{
	for (; (*pairs)[0]; pairs++)
		KUNIT_EXPECT_STREQ_MSG(test, reprint(test, (*pairs)[0], is_list),
				       (*pairs)[1] ?: "refused", "'%s'", (*pairs)[0]);
}

static void addresses_have_nothing_after_them(struct kunit *test)
{
	static const char *const pairs[][2] = {
		{ "", "" },
		{ "192.0.2.1", "192.0.2.1" },
		{ "::ffff:192.0.2.1", "192.0.2.1" },
		{ "0:0:0:0:0:FFFF:c000:201", "192.0.2.1" },
		{ "2001:DB8:0:0::1", "2001:db8::1" },
		{ "fe80::1%1", "fe80::1%lo" },
		{ "fe80:0000:0000:0000:0000:0000:0000:0001%lo", "fe80::1%lo" },
		{ "192.0.2" }, { "192.0.2.256" }, { "192.0.2.1." }, { "192.0.2.1:7174" },
		{ "::ffff:192.0.2.1:7174" }, { "192.0.2.1\n1" }, { "192.0.2.1/24" }, { "[::1]" },
		{ "1::2::3" }, { "2001:db8::1%lo" }, { "fe80::1%" }, { "fe80::1%0" },
		{ "fe80::1%lo%lo" }, { "%lo" }, { "localhost" }, {}
	};

	check_reprints(test, pairs, false);
}

#define FOUR "::1,::2,::3,::4,"

static void allow_lists_are_strict_and_bounded(struct kunit *test)
{
	static const char *const pairs[][2] = {
		{ " ,\t", "" },
		{ "192.0.2.1", "192.0.2.1/32" },
		{ "0.0.0.0/0,,::/0\r\n::1", "0.0.0.0/0,::/0,::1/128" },
		{ "::ffff:192.0.2.0/120", "192.0.2.0/24" },
		{ "::FFFF:c000:201", "192.0.2.1/32" }, { "::ffff:192.0.2.0/24" },
		{ "192.0.2.0/33" }, { "::/129" }, { "192.0.2.0/" }, { "/8" }, { "192.0.2.0/-1" },
		{ "192.0.2.0/8/8" }, { "192.0.2.0/264" }, { "192.0.2.1:/8" }, { "fe80::1%lo" },
		{ "::1,x" }, { FOUR FOUR FOUR FOUR "::1" }, {}
	};

	check_reprints(test, pairs, true);
	KUNIT_EXPECT_STRNEQ(test, reprint(test, FOUR FOUR FOUR FOUR, true), "refused");
}

static void check_round_trip(struct kunit *test, void (*print)(struct seq_buf *, u64),
			     scalar_parser *parse, u64 value)
{
	char text[32] = "";
	struct seq_buf out;
	u64 parsed;

	seq_buf_init(&out, text, sizeof(text));
	print(&out, value);
	KUNIT_ASSERT_TRUE_MSG(test, parse(text, &parsed), "'%s'", text);
	KUNIT_ASSERT_EQ_MSG(test, parsed, value, "'%s'", text);
}

static void printed_numbers_parse_to_themselves(struct kunit *test)
{
	int round;

	for (round = 0; round < ROUNDS; round++) {
		u64 value = unit_any_size(test, 32);

		check_round_trip(test, kcmping_print_size, kcmping_parse_size, value << round % 33);
		check_round_trip(test, kcmping_print_seconds, kcmping_parse_seconds,
				 value * int_pow(10, round % 10));
	}
}

static void printed_allow_lists_parse_to_themselves(struct kunit *test)
{
	char *text = unit_alloc(test, TEXT_LEN);
	struct kcmping_allow_list allow, parsed;
	struct seq_buf out;
	u32 round, i;

	for (round = 0; round < ROUNDS / 10; round++) {
		allow.count = unit_between(test, 1, KCMPING_MAX_ALLOW);
		for (i = 0; i < allow.count; i++) {
			struct in6_addr *ip = &allow.prefixes[i].ip;

			unit_fill(test, ip, sizeof(*ip));
			memset(ip, 0, unit_between(test, 0, sizeof(*ip)));
			if (i % 2)
				ipv6_addr_set_v4mapped(ip->s6_addr32[3], ip);
			allow.prefixes[i].len = unit_between(test, i % 2 ? 96 : 0, 128);
		}

		seq_buf_init(&out, text, TEXT_LEN);
		kcmping_print_allow(&out, &allow);
		KUNIT_ASSERT_TRUE(test, kcmping_parse_allow(text, &parsed));
		KUNIT_ASSERT_EQ(test, parsed.count, allow.count);
		for (i = 0; i < allow.count; i++) {
			KUNIT_ASSERT_MEMEQ(test, &parsed.prefixes[i].ip, &allow.prefixes[i].ip, 16);
			KUNIT_ASSERT_EQ(test, parsed.prefixes[i].len, allow.prefixes[i].len);
		}
	}
}

/* The text ends where its allocation does, so KASAN sees a step past its NUL. */
static void random_text_is_a_number_only_if_kstrtou64_agrees(struct kunit *test)
{
	static const char alphabet[] = "00112233445566778899.:/%, kKib-\xff";
	char *buffer = unit_alloc(test, 32);
	struct kcmping_allow_list allow;
	union kcmping_addr addr;
	u64 value, expected;
	int round, i;

	for (round = 0; round < 10 * ROUNDS; round++) {
		int len = unit_any_size(test, 5);
		char *text = buffer + 31 - len;
		bool is_number;

		for (i = 0; i < len; i++)
			text[i] = alphabet[unit_between(test, 0, sizeof(alphabet) - 2)];
		is_number = !kstrtou64(text, 10, &expected);
		KUNIT_ASSERT_EQ(test, kcmping_parse_number(text, &value), is_number);
		KUNIT_ASSERT_TRUE(test, !is_number || value == expected);

		kcmping_parse_count(text, &value);
		kcmping_parse_size(text, &value);
		kcmping_parse_seconds(text, &value);
		if (round % 2)
			kcmping_parse_addr(text, &addr);
		else
			kcmping_parse_allow(text, &allow);
	}
}

static struct kunit_case parse_cases[] = {
	KUNIT_CASE(numbers_are_decimal_and_do_not_wrap),
	KUNIT_CASE(counts_take_powers_of_ten),
	KUNIT_CASE(sizes_take_a_unit),
	KUNIT_CASE(seconds_are_exact_to_the_nanosecond),
	KUNIT_CASE(words_match_whole_in_any_case),
	KUNIT_CASE(addresses_have_nothing_after_them),
	KUNIT_CASE(allow_lists_are_strict_and_bounded),
	KUNIT_CASE(printed_numbers_parse_to_themselves),
	KUNIT_CASE(printed_allow_lists_parse_to_themselves),
	KUNIT_CASE(random_text_is_a_number_only_if_kstrtou64_agrees),
	{}
};

static struct kunit_suite parse_suite = {
	.name = "kcmping-parse",
	.init = unit_init,
	.test_cases = parse_cases,
};

kunit_test_suite(parse_suite);
