// SPDX-License-Identifier: GPL-2.0-only
/* What a server does about a client that has fallen silent. */

#include "conn/silence.c"
#include "unit.h"

#define TIMEOUT (10LL * NSEC_PER_SEC)

static const struct kcmping_settings server = { .role = KCMPING_SERVER, .timeout = TIMEOUT };

static void expect_probe_at(struct kunit *test, ktime_t when)
{
	struct kcmping_link *link = unit_alloc(test, sizeof(*link));
	struct kcmping_silence silence = {};

	link->settings = &server;
	link->qp.rq.total = 1;

	KUNIT_EXPECT_EQ(test, kcmping_silence_step(link, &silence, 1), KCMPING_SILENCE_WAIT);
	KUNIT_EXPECT_EQ(test, kcmping_silence_step(link, &silence, QUIET_NS), KCMPING_SILENCE_WAIT);
	KUNIT_EXPECT_EQ(test, kcmping_silence_step(link, &silence, when), KCMPING_SILENCE_PROBE);
	KUNIT_EXPECT_EQ(test, kcmping_silence_step(link, &silence, when + TIMEOUT - 1),
			KCMPING_SILENCE_WAIT);
	KUNIT_EXPECT_EQ(test, kcmping_silence_step(link, &silence, when + TIMEOUT),
			KCMPING_SILENCE_GIVE_UP);
}

static void a_probe_gets_the_whole_timeout(struct kunit *test)
{
	expect_probe_at(test, 1 + QUIET_NS);
}

/* The host was stalled, or the VM paused. */
static void a_late_probe_is_still_sent(struct kunit *test)
{
	expect_probe_at(test, 10 * TIMEOUT);
}

static struct kunit_case silence_cases[] = {
	KUNIT_CASE(a_probe_gets_the_whole_timeout),
	KUNIT_CASE(a_late_probe_is_still_sent),
	{}
};

static struct kunit_suite silence_suite = {
	.name = "kcmping-silence",
	.init = unit_init,
	.test_cases = silence_cases,
};

kunit_test_suite(silence_suite);
