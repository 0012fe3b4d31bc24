// SPDX-License-Identifier: GPL-2.0-only
/* The pace, over a simulated link that carries one message at a time, in order. */

#include "unit.h"
#include "workload/pace.c"

#define WINDOW		128
#define MAX_FLOWS	64
#define RING		(WINDOW * MAX_FLOWS)
#define MS		((u64)NSEC_PER_MSEC)

struct flow {
	struct kcmping_pace pace;
	u64 posted;
	u64 delivered;
};

struct sim {
	u64 message_ns;
	u64 delay_ns;
	ktime_t now;
	ktime_t free_at;

	struct kcmping_bottleneck shared;
	u32 nr_flows;
	struct flow flows[MAX_FLOWS];

	u32 head, tail;
	struct {
		struct flow *flow;
		ktime_t through_at;
	} ring[RING];

	/* Of the latest stage. */
	u64 messages;
	u64 elapsed_ns;
	u64 longest_wait_ns;
};

static void reset(struct sim *sim, u32 flows, u64 message_ns, u64 delay_ns)
{
	u32 i;

	memset(sim, 0, sizeof(*sim));
	sim->nr_flows = flows;
	sim->message_ns = message_ns;
	sim->delay_ns = delay_ns;
	for (i = 0; i < flows; i++) {
		kcmping_pace_init(&sim->flows[i].pace, 1, WINDOW, flows, &sim->shared);
		kcmping_pace_note_delay(&sim->flows[i].pace, delay_ns);
	}
}

static void post(struct sim *sim, struct flow *flow)
{
	for (; flow->posted < min(flow->pace.limit, flow->delivered + WINDOW); flow->posted++) {
		sim->free_at = max(sim->free_at, sim->now) + sim->message_ns;
		sim->longest_wait_ns = max_t(u64, sim->longest_wait_ns, sim->free_at - sim->now);
		sim->ring[sim->tail % RING].flow = flow;
		sim->ring[sim->tail++ % RING].through_at = sim->free_at + sim->delay_ns;
	}
}

static void start(struct sim *sim, u64 duration)
{
	struct flow *flow;

	sim->messages = 0;
	sim->elapsed_ns = 0;
	sim->longest_wait_ns = 0;
	for (flow = sim->flows; flow < sim->flows + sim->nr_flows; flow++) {
		kcmping_pace_start(&flow->pace, flow->posted, sim->now, sim->now + duration);
		post(sim, flow);
	}
}

/* Until nothing is in flight, or the stage is @ns old. */
static void advance(struct sim *sim, u64 ns)
{
	while (sim->head != sim->tail && sim->elapsed_ns < ns) {
		struct flow *flow = sim->ring[sim->head % RING].flow;
		ktime_t now = sim->ring[sim->head++ % RING].through_at;

		sim->elapsed_ns += now - sim->now;
		sim->now = now;
		sim->messages++;
		kcmping_pace_update(&flow->pace, ++flow->delivered, flow->posted, now);
		if (now < flow->pace.end)
			post(sim, flow);
	}
}

static void stage(struct sim *sim, u64 duration)
{
	start(sim, duration);
	advance(sim, U64_MAX);
}

static void expect_on_time(struct kunit *test, const struct sim *sim, u64 duration)
{
	u64 most = duration + div_u64(duration, 5) + sim->nr_flows * sim->message_ns +
		   sim->delay_ns;

	KUNIT_EXPECT_TRUE_MSG(test, sim->elapsed_ns >= duration && sim->elapsed_ns <= most,
			      "%llu ns for %llu: %u flows, %llu ns a message, %llu ns of delay",
			      sim->elapsed_ns, duration, sim->nr_flows, sim->message_ns,
			      sim->delay_ns);
}

static void any_link_is_kept_busy_and_on_time(struct kunit *test)
{
	struct sim *sim = unit_alloc(test, sizeof(*sim));
	u64 message_ns, duration;
	int i;

	for (i = 0; i < 200; i++) {
		message_ns = MS / 2 << unit_between(test, 0, 12);
		duration = unit_between(test, 500, 5000) * MS;
		reset(sim, 1 << unit_between(test, 0, 6), message_ns, unit_between(test, 1, 20000));

		stage(sim, 100 * MS);
		expect_on_time(test, sim, 100 * MS);
		stage(sim, duration);
		expect_on_time(test, sim, duration);
		KUNIT_EXPECT_GE(test, sim->messages * message_ns * 100, sim->elapsed_ns * 99);
	}
}

static void a_fast_link_starts_at_full_depth(struct kunit *test)
{
	struct sim *sim = unit_alloc(test, sizeof(*sim));
	u32 flows;

	for (flows = 1; flows <= 8; flows *= 2) {
		reset(sim, flows, 5000, 3000);
		stage(sim, 100 * MS);
		start(sim, 5000 * MS);
		KUNIT_EXPECT_EQ(test, sim->tail - sim->head, flows * WINDOW);
	}
}

/* Of the 50 round trips, each of which can carry every window, two may go on getting there. */
static void a_long_link_is_filled(struct kunit *test)
{
	struct sim *sim = unit_alloc(test, sizeof(*sim));
	u32 flows;

	for (flows = 1; flows <= 16; flows *= 4) {
		reset(sim, flows, 5000, 100 * MS);
		stage(sim, 100 * MS);
		stage(sim, 5000 * MS);
		expect_on_time(test, sim, 5000 * MS);
		KUNIT_EXPECT_GE(test, sim->messages, 48ULL * WINDOW * flows);
	}
}

static void a_link_that_slows_down_is_followed(struct kunit *test)
{
	struct sim *sim = unit_alloc(test, sizeof(*sim));

	reset(sim, 1, MS, MS);
	start(sim, 10000 * MS);
	advance(sim, 2000 * MS);
	sim->message_ns = 50 * MS;
	advance(sim, U64_MAX);
	expect_on_time(test, sim, 10000 * MS);
}

/* The default ack_timeout is 537 ms. */
static void flows_do_not_queue_until_they_retransmit(struct kunit *test)
{
	struct sim *sim = unit_alloc(test, sizeof(*sim));

	reset(sim, 8, 10 * MS, MS);
	stage(sim, 100 * MS);
	stage(sim, 10000 * MS);
	KUNIT_EXPECT_LT(test, sim->longest_wait_ns, 537 * MS);
}

/* A message takes 100 ms, but six are acknowledged late, just ahead of the next. */
static void late_acks_are_not_taken_for_speed(struct kunit *test)
{
	struct kcmping_bottleneck shared = {};
	struct kcmping_pace pace;

	kcmping_pace_init(&pace, 1, WINDOW, 1, &shared);
	kcmping_pace_start(&pace, 0, 0, KTIME_MAX);
	kcmping_pace_update(&pace, 1, 1, 100 * MS);
	kcmping_pace_update(&pace, 17, 23, 2300 * MS);
	kcmping_pace_update(&pace, 23, 32, 2301 * MS);
	kcmping_pace_update(&pace, 32, 38, 3200 * MS);
	KUNIT_EXPECT_LE(test, pace.flight, 21);
}

static void turns_last_until_there_is_room_for_all(struct kunit *test)
{
	struct kcmping_bottleneck shared = {};
	struct kcmping_pace pace;

	kcmping_pace_init(&pace, 1, WINDOW, 8, &shared);
	KUNIT_EXPECT_EQ(test, kcmping_pace_takes_turns(&pace), true);
	KUNIT_EXPECT_EQ(test, kcmping_pace_max_senders(&pace, 1, 100 * MS), 3);
	KUNIT_EXPECT_EQ(test, kcmping_pace_max_senders(&pace, 3, 300 * MS), 3);
	KUNIT_EXPECT_EQ(test, kcmping_pace_max_senders(&pace, 3, 9000 * MS), 2);
	KUNIT_EXPECT_EQ(test, kcmping_pace_max_senders(&pace, 3, 100 * MS), KCMPING_PACE_ALL_FLOWS);

	kcmping_pace_note_delay(&pace, 100 * MS);
	KUNIT_EXPECT_EQ(test, kcmping_pace_max_senders(&pace, 1, 101 * MS), KCMPING_PACE_ALL_FLOWS);
}

static struct kunit_case pace_cases[] = {
	KUNIT_CASE(any_link_is_kept_busy_and_on_time),
	KUNIT_CASE(a_fast_link_starts_at_full_depth),
	KUNIT_CASE(a_long_link_is_filled),
	KUNIT_CASE(a_link_that_slows_down_is_followed),
	KUNIT_CASE(flows_do_not_queue_until_they_retransmit),
	KUNIT_CASE(late_acks_are_not_taken_for_speed),
	KUNIT_CASE(turns_last_until_there_is_room_for_all),
	{}
};

static struct kunit_suite pace_suite = {
	.name = "kcmping-pace",
	.init = unit_init,
	.test_cases = pace_cases,
};

kunit_test_suite(pace_suite);
