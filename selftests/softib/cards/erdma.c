// SPDX-License-Identifier: GPL-2.0-only
/* Alibaba's elastic RDMA adapter: hw/erdma/. */

#include "softib.h"

#define MAX_INLINE	96	/* ERDMA_MAX_INLINE */

/* erdma_verbs.c, erdma_qp_validate_cap() */
static int size_qp(struct ib_qp_cap *cap, bool has_rq)
{
	if (cap->max_inline_data > MAX_INLINE || !cap->max_send_wr || !cap->max_recv_wr)
		return -EINVAL;
	return 0;
}

/* erdma_qp.c, erdma_push_one_sqe(): even an empty READ needs its one SGE. */
static int post_send(struct softib_qp *qp, const struct ib_send_wr *wr, struct softib_wqe *wqe)
{
	bool reads = wr->opcode == IB_WR_RDMA_READ || wr->opcode == IB_WR_RDMA_READ_WITH_INV;

	return reads && wr->num_sge != 1 ? -EINVAL : 0;
}

/* erdma_verbs.c, erdma_descs[] */
static const struct softib_counter counters[] = {
	{ "tx_reqs_cnt", SOFTIB_SENT },
	{ "tx_packets_cnt", SOFTIB_SENT },
	{ "tx_bytes_cnt" },
	{ "tx_disable_drop_cnt" },
	{ "tx_bps_limit_drop_cnt" },
	{ "tx_pps_limit_drop_cnt" },
	{ "rx_packets_cnt", SOFTIB_GOT },
	{ "rx_bytes_cnt" },
	{ "rx_disable_drop_cnt" },
	{ "rx_bps_limit_drop_cnt" },
	{ "rx_pps_limit_drop_cnt" },
	{}
};

const struct softib_card softib_erdma = {
	.name			= "erdma",
	.driver_id		= RDMA_DRIVER_ERDMA,
	/* erdma_verbs.c, erdma_query_device(); erdma_main.c, erdma_dev_attrs_init() */
	.limits = {
		.vendor_id			= 0x1ded,
		.device_cap_flags		= IB_DEVICE_MEM_MGT_EXTENSIONS,
		.page_size_cap			= 0x7ffff000,	/* ERDMA_PAGE_SIZE_SUPPORT */
		.max_qp_wr			= SZ_8K,	/* ERDMA_MAX_SEND_WR */
		.max_send_sge			= 6,		/* ERDMA_MAX_SEND_SGE */
		.max_recv_sge			= 1,		/* ERDMA_MAX_RECV_SGE */
		.max_sge_rd			= 1,		/* ERDMA_MAX_SGE_RD */
		.max_cqe			= SZ_1M,	/* firmware */
		.max_qp_rd_atom			= 128,		/* ERDMA_MAX_ORD */
		.max_qp_init_rd_atom		= 128,		/* ERDMA_MAX_IRD */
		.atomic_cap			= IB_ATOMIC_GLOB,	/* firmware */
		.max_fast_reg_page_list_len	= 512,		/* ERDMA_MAX_FRMR_PA */
	},
	.vectors		= 31,	/* ERDMA_NUM_MSIX_VEC, less one */
	.local_dma_lkey		= true,
	/* erdma_verbs.c, erdma_ib_alloc_mr() sets the size, and a REG_MR does not carry one. */
	.host_pages_only	= true,
	.size_qp		= size_qp,
	.post_send		= post_send,
	.counters		= counters,
};
