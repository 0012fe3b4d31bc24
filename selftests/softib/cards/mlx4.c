// SPDX-License-Identifier: GPL-2.0-only
/* ConnectX-3: hw/mlx4/. */

#include "softib.h"

#define MAX_WQE		1008	/* firmware: max_sq_desc_sz */
#define RC_OVERHEAD	64	/* qp.c, send_wqe_overhead() */
#define INLINE_HEADER	4

/* qp.c, set_kernel_sq_size(): inline data has to fit, and then none is granted. */
static int size_qp(struct ib_qp_cap *cap, bool has_rq)
{
	/* qp.c, set_rq_size() */
	if (!has_rq && cap->max_recv_wr)
		return -EINVAL;
	if (cap->max_inline_data > MAX_WQE - RC_OVERHEAD - INLINE_HEADER)
		return -EINVAL;

	cap->max_inline_data = 0;
	return 0;
}

/*
 * qp.c, _mlx4_ib_post_send() never looks at IB_SEND_INLINE, so the card takes the
 * CPU's pointer for a DMA address. A hole in mlx4_ib_opcode[] is the card's NOP.
 */
static int post_send(struct softib_qp *qp, const struct ib_send_wr *wr, struct softib_wqe *wqe)
{
	wqe->flags &= ~IB_SEND_INLINE;
	wqe->idle = wr->opcode == IB_WR_RDMA_READ_WITH_INV;
	return 0;
}

/* main.c, diag_basic[] and diag_ext[] */
static const struct softib_counter counters[] = {
	{ "rq_num_lle", SOFTIB_RQ_LENGTH },
	{ "sq_num_lle" },
	{ "rq_num_lqpoe" },
	{ "sq_num_lqpoe" },
	{ "rq_num_lpe" },
	{ "sq_num_lpe", SOFTIB_SQ_PROTECTION },
	{ "rq_num_wrfe", SOFTIB_RQ_FLUSH },
	{ "sq_num_wrfe", SOFTIB_SQ_FLUSH },
	{ "sq_num_mwbe" },
	{ "sq_num_bre" },
	{ "sq_num_rire", SOFTIB_SQ_REMOTE_INVALID },
	{ "rq_num_rire" },
	{ "sq_num_rae", SOFTIB_SQ_REMOTE_ACCESS },
	{ "rq_num_rae", SOFTIB_DENIED_ACCESS },
	{ "sq_num_roe" },
	{ "sq_num_tree", SOFTIB_SQ_RETRIES },
	{ "sq_num_rree", SOFTIB_SQ_RNR_RETRIES },
	{ "rq_num_rnr", SOFTIB_SENT_RNR },
	{ "sq_num_rnr", SOFTIB_GOT_RNR },
	{ "rq_num_oos" },
	{ "sq_num_oos" },
	{ "rq_num_dup" },
	{ "sq_num_to", SOFTIB_TIMED_OUT },
	{}
};

const struct softib_card softib_mlx4 = {
	.name			= "mlx4",
	.driver_id		= RDMA_DRIVER_MLX4,
	/* main.c, mlx4_ib_query_device() */
	.limits = {
		.vendor_id			= 0x02c9,		/* firmware */
		.device_cap_flags		= IB_DEVICE_MEM_MGT_EXTENSIONS |
						  IB_DEVICE_RC_RNR_NAK_GEN |
						  IB_DEVICE_PORT_ACTIVE_EVENT |
						  IB_DEVICE_SYS_IMAGE_GUID,
		.page_size_cap			= 0xfffffe00,		/* firmware */
		.max_qp_wr			= SZ_16K - 33,		/* MLX4_IB_SQ_MAX_SPARE */
		.max_send_sge			= 32,			/* firmware */
		.max_recv_sge			= 32,			/* firmware */
		.max_sge_rd			= 30,			/* MLX4_MAX_SGE_RD */
		.max_srq			= SZ_64K - 64,		/* firmware */
		.max_srq_wr			= SZ_16K - 1,		/* firmware */
		.max_srq_sge			= 31,			/* firmware */
		.max_cqe			= SZ_4M - 1,		/* firmware */
		.max_qp_rd_atom			= 16,			/* firmware */
		.max_qp_init_rd_atom		= 128,			/* firmware */
		.atomic_cap			= IB_ATOMIC_HCA,
		.max_fast_reg_page_list_len	= 511,	/* MLX4_MAX_FAST_REG_PAGES */
	},
	.vectors		= 64,	/* firmware */
	.local_dma_lkey		= true,	/* main.c, mlx4_ib_query_device() */
	.terse_errors		= true,	/* cq.c, mlx4_ib_poll_one() */
	.terse_sends		= true,
	.flushes_when_dead	= true,	/* cq.c, mlx4_ib_poll_cq(); qp.c, _mlx4_ib_post_send() */
	.has_pma		= true,	/* mad.c, mlx4_ib_process_mad() */
	.size_qp		= size_qp,
	.post_send		= post_send,
	.counters		= counters,
};
