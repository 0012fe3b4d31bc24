// SPDX-License-Identifier: GPL-2.0-only
/* Broadcom NetXtreme-E, with WQEs of a fixed size: hw/bnxt_re/. */

#include "softib.h"

#define MAX_SGES	6	/* BNXT_STATIC_MAX_SGE */
#define MAX_INLINE	96	/* qplib_sp.c, bnxt_qplib_get_dev_attr() */

/* ib_verbs.c, bnxt_re_test_qp_limits() and bnxt_re_setup_swqe_size() */
static int size_qp(struct ib_qp_cap *cap, bool has_rq)
{
	if (cap->max_inline_data > MAX_INLINE)
		return -EINVAL;

	if (cap->max_inline_data)
		cap->max_inline_data = MAX_INLINE;
	return 0;
}

static int post_send(struct softib_qp *qp, const struct ib_send_wr *wr, struct softib_wqe *wqe)
{
	/* ib_verbs.c, bnxt_re_post_send() */
	if (wr->opcode == IB_WR_RDMA_READ_WITH_INV)
		return -EINVAL;
	if (!(wr->send_flags & IB_SEND_INLINE))
		return 0;

	/*
	 * ib_verbs.c, bnxt_re_copy_inline_data() fills inline_data and leaves sg_list
	 * zeroed, but qplib_fp.c, bnxt_qplib_put_inline() copies from sg_list.
	 */
	wqe->num_sge = 0;
	return softib_wr_length(wr) > MAX_INLINE ? -EINVAL : 0;
}

/* hw_counters.c, bnxt_re_stat_descs[]: one or more of each kind */
static const struct softib_counter counters[] = {
	{ "active_qps" },
	{ "watermark_qps" },
	{ "rx_pkts", SOFTIB_GOT },
	{ "tx_pkts", SOFTIB_SENT },
	{ "recoverable_errors" },
	{ "tx_roce_errors" },
	{ "tx_roce_discards" },
	{ "rx_roce_errors" },
	{ "rx_roce_discards" },
	{ "to_retransmits", SOFTIB_TIMED_OUT },
	{ "seq_err_naks_rcvd" },
	{ "max_retry_exceeded", SOFTIB_SQ_RETRIES },
	{ "rnr_naks_rcvd", SOFTIB_GOT_RNR },
	{ "missing_resp" },
	{ "unrecoverable_err" },
	{ "bad_resp_err" },
	{ "local_qp_op_err" },
	{ "local_protection_err", SOFTIB_SQ_PROTECTION },
	{ "mem_mgmt_op_err" },
	{ "remote_invalid_req_err", SOFTIB_SQ_REMOTE_INVALID },
	{ "remote_access_err", SOFTIB_SQ_REMOTE_ACCESS },
	{ "remote_op_err" },
	{ "dup_req" },
	{ "res_exceed_max" },
	{ "res_length_mismatch" },
	{ "res_exceeds_wqe", SOFTIB_RQ_LENGTH },
	{ "res_rx_invalid_rkey", SOFTIB_DENIED_ACCESS },
	{ "res_rx_no_perm" },
	{ "res_irrq_oflow" },
	{ "oos_drop_count" },
	{ "rx_atomic_req", SOFTIB_GOT_ATOMIC },
	{ "rx_read_req", SOFTIB_GOT_READ },
	{ "rx_write_req", SOFTIB_GOT_WRITE },
	{ "rx_send_req", SOFTIB_GOT_SEND },
	{ "rx_roce_good_pkts", SOFTIB_GOT },
	{ "rx_out_of_buffer", SOFTIB_SENT_RNR },
	{ "tx_cnp_pkts" },
	{ "rx_cnp_pkts" },
	{ "rx_ecn_marked_pkts" },
	{ "pacing_alerts" },
	{}
};

const struct softib_card softib_bnxt_re = {
	.name		= "bnxt_re",
	.driver_id	= RDMA_DRIVER_BNXT_RE,
	/* ib_verbs.c, bnxt_re_query_device() */
	.limits = {
		.vendor_id			= 0x14e4,
		.device_cap_flags		= IB_DEVICE_MEM_MGT_EXTENSIONS |
						  IB_DEVICE_RC_RNR_NAK_GEN |
						  IB_DEVICE_PORT_ACTIVE_EVENT |
						  IB_DEVICE_SYS_IMAGE_GUID,
		.page_size_cap			= 0x7ffff000,	/* BNXT_RE_PAGE_SIZE_SUPPORTED */
		.max_qp_wr			= 65407,	/* firmware */
		.max_send_sge			= MAX_SGES,
		.max_recv_sge			= MAX_SGES,
		.max_sge_rd			= MAX_SGES,
		.max_srq			= SZ_64K,	/* firmware */
		.max_srq_wr			= SZ_64K - 1,	/* firmware */
		.max_srq_sge			= MAX_SGES,
		.max_cqe			= SZ_1M - 1,	/* firmware */
		.max_qp_rd_atom			= 126,		/* BNXT_QPLIB_MAX_OUT_RD_ATOM */
		.max_qp_init_rd_atom		= 126,
		.atomic_cap			= IB_ATOMIC_GLOB,	/* if PCIe has them */
		.max_fast_reg_page_list_len	= 512,		/* MAX_PBL_LVL_1_PGS */
	},
	.vectors	= 8,	/* firmware */
	.local_dma_lkey	= true,
	.size_qp	= size_qp,
	.post_send	= post_send,
	.counters	= counters,
};
