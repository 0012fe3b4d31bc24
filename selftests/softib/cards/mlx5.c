// SPDX-License-Identifier: GPL-2.0-only
/* ConnectX-4 and later: hw/mlx5/. */

#include "softib.h"

#define MAX_WQE		1024	/* firmware: max_wqe_sz_sq */
#define MAX_BLOCKS	SZ_32K	/* firmware: log_max_qp_sz */
#define BLOCK		64	/* MLX5_SEND_WQE_BB */
#define RC_OVERHEAD	132	/* qp.c, sq_overhead() */
#define INLINE_HEADER	4
#define SGE_SIZE	16

/*
 * qp.c, calc_send_wqe() and calc_sq_size(). The queue's limit is in blocks, so with
 * much inline data it holds fewer requests than max_qp_wr says.
 */
static int size_qp(struct ib_qp_cap *cap, bool has_rq)
{
	u64 data = cap->max_inline_data ? (u64)cap->max_inline_data + INLINE_HEADER : 0;
	u64 wqe = ALIGN(RC_OVERHEAD + max_t(u64, data, cap->max_send_sge * SGE_SIZE), BLOCK);

	if (wqe > MAX_WQE)
		return -EINVAL;
	if (cap->max_send_wr * wqe > MAX_BLOCKS * BLOCK)
		return -ENOMEM;

	cap->max_inline_data = wqe - RC_OVERHEAD - INLINE_HEADER;
	return 0;
}

static int post_send(struct softib_qp *qp, const struct ib_send_wr *wr, struct softib_wqe *wqe)
{
	bool is_inline = wr->send_flags & IB_SEND_INLINE;

	/* wr.c, handle_qpt_rc(), whatever atomic_cap says */
	if (softib_wr_is_atomic(wr))
		return -EOPNOTSUPP;
	/* wr.c, set_reg_wr(), on firmware with umr_modify_atomic_disabled */
	if (wr->opcode == IB_WR_REG_MR &&
	    (is_inline || (reg_wr(wr)->access & IB_ACCESS_REMOTE_ATOMIC)))
		return -EINVAL;
	/* wr.c, set_data_inl_seg() */
	if (is_inline && softib_wr_length(wr) > qp->attr.cap.max_inline_data)
		return -ENOMEM;

	/* wr.c: a hole in mlx5_ib_opcode[] is the card's NOP. */
	wqe->idle = wr->opcode == IB_WR_RDMA_READ_WITH_INV;
	return 0;
}

/* counters.c, basic_q_cnts[] to ext_ppcnt_cnts[] */
static const struct softib_counter counters[] = {
	{ "rx_write_requests", SOFTIB_GOT_WRITE },
	{ "rx_read_requests", SOFTIB_GOT_READ },
	{ "rx_atomic_requests", SOFTIB_GOT_ATOMIC },
	{ "rx_dct_connect" },
	{ "out_of_buffer", SOFTIB_SENT_RNR },
	{ "out_of_sequence" },
	{ "duplicate_request" },
	{ "rnr_nak_retry_err", SOFTIB_GOT_RNR },
	{ "packet_seq_err" },
	{ "implied_nak_seq_err" },
	{ "local_ack_timeout_err", SOFTIB_TIMED_OUT },
	{ "resp_local_length_error", SOFTIB_RQ_LENGTH },
	{ "resp_cqe_error", SOFTIB_RQ_ERROR },
	{ "req_cqe_error", SOFTIB_SQ_ERROR },
	{ "req_remote_invalid_request", SOFTIB_SQ_REMOTE_INVALID },
	{ "req_remote_access_errors", SOFTIB_SQ_REMOTE_ACCESS },
	{ "resp_remote_access_errors", SOFTIB_DENIED_ACCESS },
	{ "resp_cqe_flush_error", SOFTIB_RQ_FLUSH },
	{ "req_cqe_flush_error", SOFTIB_SQ_FLUSH },
	{ "req_transport_retries_exceeded", SOFTIB_SQ_RETRIES },
	{ "req_rnr_retries_exceeded", SOFTIB_SQ_RNR_RETRIES },
	{ "roce_adp_retrans" },
	{ "roce_adp_retrans_to" },
	{ "roce_slow_restart" },
	{ "roce_slow_restart_cnps" },
	{ "roce_slow_restart_trans" },
	{ "rp_cnp_ignored" },
	{ "rp_cnp_handled" },
	{ "np_ecn_marked_roce_packets" },
	{ "np_cnp_sent" },
	{ "rx_icrc_encapsulated" },
	{}
};

/* It has no local DMA lkey: main.c, mlx5_ib_stage_init_init(). */
const struct softib_card softib_mlx5 = {
	.name			= "mlx5",
	.driver_id		= RDMA_DRIVER_MLX5,
	/* main.c, mlx5_ib_query_device() */
	.limits = {
		.vendor_id			= 0x02c9,		/* firmware */
		.device_cap_flags		= IB_DEVICE_MEM_MGT_EXTENSIONS |
						  IB_DEVICE_RC_RNR_NAK_GEN |
						  IB_DEVICE_PORT_ACTIVE_EVENT |
						  IB_DEVICE_SYS_IMAGE_GUID,
		.page_size_cap			= ~(u64)(SZ_4K - 1),	/* firmware */
		.max_qp_wr			= SZ_8K,	/* mlx5_ib_calc_max_qp_wr() */
		.max_send_sge			= 30,			/* firmware */
		.max_recv_sge			= 32,			/* firmware */
		.max_sge_rd			= 30,			/* MLX5_MAX_SGE_RD */
		.max_sgl_rd			= 3,			/* firmware */
		.max_srq			= SZ_8M,		/* firmware */
		.max_srq_wr			= SZ_32K - 1,		/* firmware */
		.max_srq_sge			= 31,			/* firmware */
		.max_cqe			= SZ_4M - 1,		/* firmware */
		.max_qp_rd_atom			= 16,			/* firmware */
		.max_qp_init_rd_atom		= 16,			/* firmware */
		.atomic_cap			= IB_ATOMIC_HCA,
		.max_fast_reg_page_list_len	= SZ_64K,		/* firmware */
	},
	.vectors		= 63,	/* firmware */
	.terse_errors		= true,	/* cq.c, mlx5_poll_one() */
	.terse_sends		= true,	/* cq.c, handle_good_req() */
	.flushes_when_dead	= true,	/* cq.c, mlx5_ib_poll_cq(); wr.c, mlx5_ib_post_send() */
	.has_pma		= true,	/* mad.c, mlx5_ib_process_mad() */
	.size_qp		= size_qp,
	.post_send		= post_send,
	.counters		= counters,
};
