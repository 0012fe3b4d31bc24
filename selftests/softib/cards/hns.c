// SPDX-License-Identifier: GPL-2.0-only
/* HiSilicon HIP09, the first of its family with fast registration: hw/hns/. */

#include "softib.h"

#define MIN_INLINE	32	/* hns_roce_qp.c, update_inline_data() */
#define MAX_INLINE	1024	/* firmware: max_sq_inline */
#define MAP_ALIGN	128	/* HNS_ROCE_FRMR_ALIGN_SIZE */

/* hns_roce_qp.c, set_kernel_sq_size(), set_rq_size() and get_max_inline_data() */
static int size_qp(struct ib_qp_cap *cap, bool has_rq)
{
	if (!cap->max_send_wr || (has_rq && !cap->max_recv_wr))
		return -EINVAL;

	cap->max_inline_data = roundup_pow_of_two(clamp_t(u32, cap->max_inline_data, MIN_INLINE,
							  MAX_INLINE));
	return 0;
}

/* hns_roce_mr.c, hns_roce_map_mr_sg(), which allocates with GFP_KERNEL */
static bool can_map(const struct ib_mr *mr, unsigned int sg_offset)
{
	might_sleep();
	return IS_ALIGNED(sg_offset, MAP_ALIGN) && mr->page_size >= SZ_4K &&
	       mr->page_size <= SZ_128M;
}

static int post_send(struct softib_qp *qp, const struct ib_send_wr *wr, struct softib_wqe *wqe)
{
	/* hns_roce_hw_v2.c: set_rc_opcode() lacks these, and set_rc_wqe() warns of that. */
	if (WARN_ONCE(wr->opcode == IB_WR_LOCAL_INV || wr->opcode == IB_WR_RDMA_READ_WITH_INV,
		      "hns has no opcode %d\n", wr->opcode))
		return -EINVAL;
	if (softib_wr_is_atomic(wr) && softib_wr_length(wr) != sizeof(u64))
		return -EINVAL;

	/* hns_roce_hw_v2.c, check_inl_data_len(): inline data has to fit one packet. */
	if ((wr->send_flags & IB_SEND_INLINE) &&
	    softib_wr_length(wr) > ib_mtu_enum_to_int(qp->attr.path_mtu))
		return -EINVAL;
	return 0;
}

/* hns_roce_main.c, hns_roce_port_stats_descs[] */
static const struct softib_counter counters[] = {
	{ "rx_rc_pkt", SOFTIB_GOT },
	{ "rx_uc_pkt" },
	{ "rx_ud_pkt" },
	{ "rx_xrc_pkt" },
	{ "rx_pkt", SOFTIB_GOT },
	{ "rx_err_pkt" },
	{ "rx_cnp_pkt" },
	{ "tx_rc_pkt", SOFTIB_SENT },
	{ "tx_uc_pkt" },
	{ "tx_ud_pkt" },
	{ "tx_xrc_pkt" },
	{ "tx_pkt", SOFTIB_SENT },
	{ "tx_err_pkt" },
	{ "tx_cnp_pkt" },
	{ "trp_get_mpt_err_pkt", SOFTIB_DENIED_ACCESS },
	{ "trp_get_irrl_err_pkt" },
	{ "ecn_doorbell" },
	{ "rx_buffer" },
	{ "trp_rx_sof" },
	{ "cq_cqe", SOFTIB_GOT_SEND },
	{ "cq_poe" },
	{ "cq_notify" },
	{}
};

const struct softib_card softib_hns = {
	.name			= "hns",
	.driver_id		= RDMA_DRIVER_HNS,
	/* hns_roce_main.c, hns_roce_query_device() */
	.limits = {
		.vendor_id			= 0x19e5,
		.device_cap_flags		= IB_DEVICE_MEM_MGT_EXTENSIONS |
						  IB_DEVICE_RC_RNR_NAK_GEN |
						  IB_DEVICE_PORT_ACTIVE_EVENT,
		.page_size_cap			= 0xffff000,	/* hns_roce_hw_v2.h */
		.max_qp_wr			= SZ_32K,	/* firmware */
		.max_send_sge			= 64,		/* firmware */
		.max_recv_sge			= 64,		/* firmware */
		.max_sge_rd			= 64,		/* firmware */
		.max_srq			= SZ_1M,	/* firmware */
		.max_srq_wr			= SZ_32K,	/* firmware */
		.max_srq_sge			= 64,		/* firmware */
		.max_cqe			= SZ_4M,	/* firmware */
		.max_qp_rd_atom			= 128,		/* firmware */
		.max_qp_init_rd_atom		= 128,		/* firmware */
		.atomic_cap			= IB_ATOMIC_HCA,
		.max_fast_reg_page_list_len	= 512,		/* HNS_ROCE_FRMR_MAX_PA */
	},
	.vectors		= 63,	/* firmware */
	.terse_sends		= true,	/* hns_roce_hw_v2.c, fill_send_wc() */
	.flushes_when_dead	= true,	/* hns_roce_hw_v2.c, check_send_valid() */
	.size_qp		= size_qp,
	.can_map		= can_map,
	.post_send		= post_send,
	.counters		= counters,
};
