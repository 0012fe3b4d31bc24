// SPDX-License-Identifier: GPL-2.0-only
/* What ports with less than the usual lack for the storage protocols. */

#include "verbs/ulp.c"
#include "unit.h"

/* It has just enough for all of them. */
static const struct kcmping_port modest = {
	.has_rc = true, .local_inv = true, .max_wrs = 651, .max_cqes = 651,
	.max_send_sges = 6, .max_read_sges = 6, .max_reads_in = 1, .max_reads_out = 1,
	.max_mr_bytes = 256 * PAGE_SIZE, .mr_page_size = PAGE_SIZE, .mr_align = 1,
};

static const char *lacks_of(struct kunit *test, const struct kcmping_port *port)
{
	char *text = unit_alloc(test, SZ_1K);
	struct seq_buf out;

	seq_buf_init(&out, text, SZ_1K);
	kcmping_ulp_print_lacks(&out, port);
	return text;
}

static const char *with_commas(struct kunit *test, const char *const *items)
{
	char *text = unit_alloc(test, SZ_1K);
	int len = 0;

	for (; *items; items++)
		len += scnprintf(text + len, SZ_1K - len, "%s%s", len ? "," : "", *items);
	return text;
}

#define EXPECT_LACKS(test, port, ...) \
	KUNIT_EXPECT_STREQ(test, lacks_of(test, port), \
			   with_commas(test, (const char *[]) { __VA_ARGS__, NULL }))

static void without_rc_nothing_else_matters(struct kunit *test)
{
	struct kcmping_port port = {};

	EXPECT_LACKS(test, &port,
		     "nvme:client:rc:0:1:always", "nvme:server:rc:0:1:always",
		     "nfs:client:rc:0:1:always", "nfs:server:rc:0:1:always",
		     "smb:client:rc:0:1:always", "smb:server:rc:0:1:always");
}

static void two_servers_need_fast_registration_only_on_iwarp(struct kunit *test)
{
	struct kcmping_port port = modest;

	port.max_mr_bytes = 0;
	EXPECT_LACKS(test, &port,
		     "nvme:client:fast_reg:0:1:always", "nvme:server:send_with_inv:0:1:sometimes",
		     "nfs:client:fast_reg:0:1:always",
		     "smb:client:fast_reg:0:1:always", "smb:server:fast_reg:0:1:always");

	port.read_sink_access = IB_ACCESS_REMOTE_WRITE;
	KUNIT_EXPECT_NOT_NULL(test, strstr(lacks_of(test, &port), "nvme:server:fast_reg:0:1:al"));
	KUNIT_EXPECT_NOT_NULL(test, strstr(lacks_of(test, &port), "nfs:server:fast_reg:0:1:al"));
}

static void each_protocol_has_its_own_number_of_sges(struct kunit *test)
{
	struct kcmping_port port = modest;

	EXPECT_LACKS(test, &port, "none");
	port.max_send_sges = 4;
	EXPECT_LACKS(test, &port, "smb:client:send_sges:4:6:always");
	port.max_send_sges = 2;
	EXPECT_LACKS(test, &port,
		     "nfs:client:send_sges:2:3:always",
		     "smb:client:send_sges:2:6:always", "smb:server:send_sges:2:4:always");
}

static void clients_answer_reads_and_servers_post_them(struct kunit *test)
{
	struct kcmping_port port = modest;

	port.max_reads_in = 0;
	EXPECT_LACKS(test, &port,
		     "nvme:client:reads_in:0:1:always", "nfs:client:reads_in:0:1:always",
		     "smb:client:reads_in:0:1:always");
	port = modest;
	port.max_reads_out = 0;
	EXPECT_LACKS(test, &port,
		     "nvme:server:reads_out:0:1:always", "nfs:server:reads_out:0:1:always",
		     "smb:server:reads_out:0:1:always");
}

/* These are the limits of hns. */
static void only_nfs_cannot_leave_invalidation_to_its_peer(struct kunit *test)
{
	struct kcmping_port port = modest;

	port.local_inv = false;
	port.mr_align = 128;
	EXPECT_LACKS(test, &port,
		     "nvme:client:unaligned_mr:0:1:sometimes",
		     "nvme:client:local_inv:0:1:sometimes",
		     "nfs:client:unaligned_mr:0:1:sometimes", "nfs:client:local_inv:0:1:always",
		     "smb:client:unaligned_mr:0:1:sometimes", "smb:client:local_inv:0:1:sometimes");
}

static void short_queues_are_measured_against_the_defaults(struct kunit *test)
{
	struct kcmping_port port = modest;

	if (PAGE_SIZE != SZ_4K)
		kunit_skip(test, "the figures are for pages of 4 KiB");

	port.max_wrs = 128;
	EXPECT_LACKS(test, &port,
		     "nvme:client:queue_depth:128:385:always",
		     "nvme:server:queue_depth:128:129:always",
		     "smb:client:queue_depth:128:255:always",
		     "smb:server:queue_depth:128:651:always");
	port = modest;
	port.max_wrs = 840;
	port.max_cqes = 254;
	port.max_read_sges = 1;
	EXPECT_LACKS(test, &port,
		     "nvme:client:cq_depth:254:513:always", "nvme:server:cq_depth:254:385:always",
		     "smb:client:cq_depth:254:255:always", "smb:server:cq_depth:254:840:always");
}

static void small_mrs_are_not_enough(struct kunit *test)
{
	struct kcmping_port port = modest;

	if (PAGE_SIZE != SZ_4K)
		kunit_skip(test, "the figures are for pages of 4 KiB");

	port.max_mr_bytes = SZ_4K;
	EXPECT_LACKS(test, &port,
		     "nvme:client:mr_pages:1:2:always", "nfs:client:mr_pages:1:17:always",
		     "smb:server:mr_pages:1:2:always");
	port = modest;
	port.mr_page_size = SZ_2K;
	EXPECT_LACKS(test, &port,
		     "nvme:client:mr_page_size:2048:4096:always",
		     "nfs:client:mr_page_size:2048:4096:always",
		     "smb:client:mr_page_size:2048:4096:always");
}

static struct kunit_case ulp_cases[] = {
	KUNIT_CASE(without_rc_nothing_else_matters),
	KUNIT_CASE(two_servers_need_fast_registration_only_on_iwarp),
	KUNIT_CASE(each_protocol_has_its_own_number_of_sges),
	KUNIT_CASE(clients_answer_reads_and_servers_post_them),
	KUNIT_CASE(only_nfs_cannot_leave_invalidation_to_its_peer),
	KUNIT_CASE(short_queues_are_measured_against_the_defaults),
	KUNIT_CASE(small_mrs_are_not_enough),
	{}
};

static struct kunit_suite ulp_suite = {
	.name = "kcmping-ulp",
	.init = unit_init,
	.test_cases = ulp_cases,
};

kunit_test_suite(ulp_suite);
