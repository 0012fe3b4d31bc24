// SPDX-License-Identifier: GPL-2.0-only
/* Fitting io's queues to ports that lack something. The planner is the real module's. */

#include "workload/workload.h"
#include "unit.h"

struct fitting {
	struct ib_device ibdev;
	struct kcmping_port port;
	struct kcmping_test asked;
	struct kcmping_test got;
	struct kcmping_plan plan;
	struct kcmping_error err;
};

/* A queue of small I/Os, on a port that has plenty of everything. */
static struct fitting *set_up(struct kunit *test)
{
	struct fitting *f = unit_alloc(test, sizeof(*f));

	f->ibdev.dev.init_name = "card0";
	f->port = (struct kcmping_port) {
		.ibdev = &f->ibdev,
		.max_wrs = SZ_32K, .max_cqes = SZ_1M, .max_srq_wrs = SZ_32K,
		.max_send_sges = 30, .max_read_sges = 30, .max_recv_sges = 30, .max_srq_sges = 30,
		.max_message = SZ_1G, .max_mr_bytes = SZ_8M, .mr_page_size = PAGE_SIZE,
	};
	f->asked = (struct kcmping_test) {
		.workload = KCMPING_WORKLOAD_io, .is_queue = true,
		.size = SZ_1K, .window = 32, .in_capsule = SZ_4K,
	};
	return f;
}

static enum kcmping_reason fit(struct fitting *f, enum kcmping_role role)
{
	f->got = f->asked;
	f->got.segment = f->asked.size;
	f->err = (struct kcmping_error) {};
	kcmping_workload_of(&f->got)->plan(&f->got, role, &f->port, &f->plan, &f->err);
	return f->err.reason;
}

static u32 capsule(struct kunit *test, struct fitting *f, enum kcmping_role role, u32 profile)
{
	f->asked.profile = profile;
	KUNIT_ASSERT_EQ(test, fit(f, role), KCMPING_OK);
	return f->got.in_capsule;
}

static void a_server_grants_no_larger_capsule_than_the_profile_or_the_client_has(struct kunit *test)
{
	struct fitting *f = set_up(test);

	KUNIT_EXPECT_EQ(test, capsule(test, f, KCMPING_SERVER, KCMPING_NVME), 4096);
	KUNIT_EXPECT_EQ(test, capsule(test, f, KCMPING_SERVER, KCMPING_NFS), 3864);
	f->asked.in_capsule = 100;
	KUNIT_EXPECT_EQ(test, capsule(test, f, KCMPING_SERVER, KCMPING_NVME), 100);
}

/* Only an NVMe server receives a command and its data apart. */
static void too_few_sges_leave_no_data_in_a_capsule(struct kunit *test)
{
	struct fitting *f = set_up(test);

	f->port.max_srq_sges = 1;
	KUNIT_EXPECT_EQ(test, capsule(test, f, KCMPING_SERVER, KCMPING_NVME), 4096);
	f->asked.srq = true;
	KUNIT_EXPECT_EQ(test, capsule(test, f, KCMPING_SERVER, KCMPING_NVME), 0);

	f->asked.srq = false;
	f->port.max_recv_sges = 1;
	f->port.max_send_sges = 3;
	KUNIT_EXPECT_EQ(test, capsule(test, f, KCMPING_SERVER, KCMPING_NVME), 0);
	KUNIT_EXPECT_EQ(test, capsule(test, f, KCMPING_SERVER, KCMPING_NFS), 3864);
	KUNIT_EXPECT_EQ(test, capsule(test, f, KCMPING_CLIENT, KCMPING_NVME), 4096);

	f->port.max_send_sges = 2;
	KUNIT_EXPECT_EQ(test, capsule(test, f, KCMPING_SERVER, KCMPING_NFS), 0);
	KUNIT_EXPECT_EQ(test, capsule(test, f, KCMPING_CLIENT, KCMPING_NVME), 0);
}

static void only_a_server_needs_an_srq(struct kunit *test)
{
	struct fitting *f = set_up(test);

	f->port.max_srq_wrs = 0;
	KUNIT_EXPECT_EQ(test, fit(f, KCMPING_SERVER), KCMPING_OK);
	f->asked.srq = true;
	KUNIT_EXPECT_EQ(test, fit(f, KCMPING_CLIENT), KCMPING_OK);
	KUNIT_EXPECT_EQ(test, fit(f, KCMPING_SERVER), KCMPING_UNSUPPORTED);
	KUNIT_EXPECT_STREQ(test, &f->err.message[0],
			   "card0 does not support shared receive queues");
}

/* An NVMe client has three sends for each entry. */
static void a_queue_shrinks_before_its_depth_until_the_port_takes_it(struct kunit *test)
{
	struct fitting *f = set_up(test);

	KUNIT_ASSERT_EQ(test, fit(f, KCMPING_CLIENT), KCMPING_OK);
	KUNIT_EXPECT_EQ(test, f->got.window, 32);
	KUNIT_EXPECT_EQ(test, f->got.queue_size, 128);

	f->port.max_wrs = 200;
	KUNIT_ASSERT_EQ(test, fit(f, KCMPING_CLIENT), KCMPING_OK);
	KUNIT_EXPECT_EQ(test, f->got.window, 32);
	KUNIT_EXPECT_EQ(test, f->got.queue_size, 64);

	f->port.max_wrs = 51;
	KUNIT_ASSERT_EQ(test, fit(f, KCMPING_CLIENT), KCMPING_OK);
	KUNIT_EXPECT_EQ(test, f->got.window, 16);
	KUNIT_EXPECT_EQ(test, f->got.queue_size, 16);

	f->port.max_wrs = 4;
	KUNIT_EXPECT_EQ(test, fit(f, KCMPING_CLIENT), KCMPING_UNSUPPORTED);
}

static void choose_port_and_test(struct kunit *test, struct fitting *f)
{
	f->port.max_wrs = 64 + unit_any_size(test, 15);
	f->port.max_cqes = 256 + unit_any_size(test, 20);
	f->port.max_srq_wrs = 1 + unit_any_size(test, 15);
	f->port.max_send_sges = 1 + unit_any_size(test, 5);
	f->port.max_read_sges = unit_between(test, 1, f->port.max_send_sges);

	f->asked.profile = unit_between(test, 0, KCMPING_NR_PROFILES - 1);
	f->asked.srq = unit_between(test, 0, 1);
	f->asked.size = 1 + unit_any_size(test, 20);
	f->asked.offset = unit_any_size(test, 12);
	f->asked.window = 1 + unit_any_size(test, 12);
}

static void whatever_is_granted_is_within_the_port(struct kunit *test)
{
	const int rounds = 1000;
	struct fitting *f = set_up(test);
	int round, lowered = 0;

	for (round = 0; round < rounds; round++) {
		enum kcmping_role role = round % 2 ? KCMPING_SERVER : KCMPING_CLIENT;

		choose_port_and_test(test, f);
		if (fit(f, role))
			continue;

		lowered += f->got.window < f->asked.window;
		KUNIT_ASSERT_GE(test, f->got.window, 1);
		KUNIT_ASSERT_LE(test, f->got.window, f->asked.window);
		KUNIT_ASSERT_GE(test, f->plan.messages, f->got.window);
		KUNIT_ASSERT_LE(test, f->plan.messages, f->port.max_wrs);
		KUNIT_ASSERT_LE(test, f->plan.send_wrs, f->port.max_wrs);
		KUNIT_ASSERT_LE(test, f->plan.send_wrs + f->plan.messages, f->port.max_cqes);
		KUNIT_ASSERT_LE(test, f->plan.send_sges, f->port.max_send_sges);
		KUNIT_ASSERT_GE(test, f->plan.buffer_bytes, (u64)f->got.window * f->got.size);
		if (role == KCMPING_SERVER && f->asked.srq)
			KUNIT_ASSERT_LE(test, f->got.window, f->port.max_srq_wrs);
	}
	KUNIT_EXPECT_GT(test, lowered, rounds / 20);
}

static struct kunit_case io_plan_cases[] = {
	KUNIT_CASE(a_server_grants_no_larger_capsule_than_the_profile_or_the_client_has),
	KUNIT_CASE(too_few_sges_leave_no_data_in_a_capsule),
	KUNIT_CASE(only_a_server_needs_an_srq),
	KUNIT_CASE(a_queue_shrinks_before_its_depth_until_the_port_takes_it),
	KUNIT_CASE(whatever_is_granted_is_within_the_port),
	{}
};

static struct kunit_suite io_plan_suite = {
	.name = "kcmping-io-plan",
	.init = unit_init,
	.test_cases = io_plan_cases,
};

kunit_test_suite(io_plan_suite);
