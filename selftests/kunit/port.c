// SPDX-License-Identifier: GPL-2.0-only
/* What is made of a driver's attributes and of its counters' names. */

#include "verbs/counter_names.c"
#include "verbs/port.c"
#include "verbs/quirks.c"
#include "unit.h"

static struct kcmping_port mrs_of(struct kunit *test, u32 driver, u64 page_sizes, u32 pages)
{
	struct ib_device *ibdev = unit_alloc(test, sizeof(*ibdev));
	struct kcmping_port port = { .ibdev = ibdev };

	ibdev->ops.driver_id = driver;
	ibdev->attrs.device_cap_flags = IB_DEVICE_MEM_MGT_EXTENSIONS;
	ibdev->attrs.page_size_cap = page_sizes;
	ibdev->attrs.max_fast_reg_page_list_len = pages;
	describe_mrs(&port, kcmping_driver_of(ibdev));
	return port;
}

static void mrs_have_the_hosts_pages_or_the_next_smaller_size(struct kunit *test)
{
	struct kcmping_port port = mrs_of(test, RDMA_DRIVER_MLX4, ~511ULL, 511);

	KUNIT_EXPECT_EQ(test, port.mr_page_size, PAGE_SIZE);
	KUNIT_EXPECT_EQ(test, port.max_mr_bytes, 511 * PAGE_SIZE);

	port = mrs_of(test, RDMA_DRIVER_UNKNOWN, PAGE_SIZE / 8 | PAGE_SIZE / 4 | SZ_2M, 100);
	KUNIT_EXPECT_EQ(test, port.mr_page_size, PAGE_SIZE / 4);
	KUNIT_EXPECT_EQ(test, port.max_mr_bytes, 25 * PAGE_SIZE);

	KUNIT_EXPECT_EQ(test, mrs_of(test, RDMA_DRIVER_UNKNOWN, SZ_2M, 100).max_mr_bytes, 0);
}

static void an_overstated_page_list_is_cut(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, mrs_of(test, RDMA_DRIVER_I40IW, SZ_4K, SZ_256K).max_mr_bytes, SZ_2M);
	KUNIT_EXPECT_EQ(test, mrs_of(test, RDMA_DRIVER_VMW_PVRDMA, SZ_4K, 64).max_mr_bytes,
			SZ_256K);
	KUNIT_EXPECT_EQ(test, mrs_of(test, RDMA_DRIVER_HFI1, SZ_4K, U32_MAX).max_mr_bytes, SZ_1G);
}

static void omni_path_mtus_have_their_bytes(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, kcmping_mtu_bytes(0), 0);
	KUNIT_EXPECT_EQ(test, kcmping_mtu_bytes(IB_MTU_4096), 4096);
	KUNIT_EXPECT_EQ(test, kcmping_mtu_bytes(OPA_MTU_8192), 8192);
	KUNIT_EXPECT_EQ(test, kcmping_mtu_bytes(OPA_MTU_10240), 10240);
	KUNIT_EXPECT_EQ(test, kcmping_mtu_bytes(8), 0);
}

/* The names are those of mlx5, mlx4, bnxt_re, irdma, hfi1 and rxe, in that order. */
static void only_counters_of_trouble_are_kept(struct kunit *test)
{
	static const char *const kept[] = {
		"req_transport_retries_exceeded", "np_ecn_marked_roce_packets", "rp_cnp_handled",
		"roce_slow_restart", "rx_icrc_encapsulated", "sq_num_tree", "rq_num_oos",
		"missing_resp", "res_rx_no_perm", "dup_req", "req_cqe_error", "RxECNMrkd", "RTO",
		"RcResend", "TxWait", "retry_exceeded_err", "out_of_seq_request",
		"duplicate_request",
	};
	static const char *const left[] = {
		"req_cqe_flush_error", "rx_write_requests", "rq_num_wrfe", "active_qps",
		"rx_good_pkts", "ip4OutOctets", "iwRdmaInv", "TxWords", "ack_deferred",
		"sent_pkts",
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(kept); i++)
		KUNIT_EXPECT_TRUE_MSG(test, kcmping_counts_trouble(kept[i], 0), "%s", kept[i]);
	for (i = 0; i < ARRAY_SIZE(left); i++)
		KUNIT_EXPECT_FALSE_MSG(test, kcmping_counts_trouble(left[i], 0), "%s", left[i]);
	KUNIT_EXPECT_FALSE(test,
			   kcmping_counts_trouble("req_cqe_error", KCMPING_QUIRK_COUNTS_FLUSHES));
}

static struct kunit_case port_cases[] = {
	KUNIT_CASE(mrs_have_the_hosts_pages_or_the_next_smaller_size),
	KUNIT_CASE(an_overstated_page_list_is_cut),
	KUNIT_CASE(omni_path_mtus_have_their_bytes),
	KUNIT_CASE(only_counters_of_trouble_are_kept),
	{}
};

static struct kunit_suite port_suite = {
	.name = "kcmping-port",
	.init = unit_init,
	.test_cases = port_cases,
};

kunit_test_suite(port_suite);
