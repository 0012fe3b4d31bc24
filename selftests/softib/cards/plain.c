// SPDX-License-Identifier: GPL-2.0-only
/* No card in particular: an adapter that does what the verbs say. */

#include "softib.h"

#define MAX_INLINE	256

static int size_qp(struct ib_qp_cap *cap, bool has_rq)
{
	return cap->max_inline_data > MAX_INLINE ? -EINVAL : 0;
}

static int post_send(struct softib_qp *qp, const struct ib_send_wr *wr, struct softib_wqe *wqe)
{
	return wr->opcode == IB_WR_RDMA_READ_WITH_INV ? -EINVAL : 0;
}

const struct softib_card softib_plain = {
	.name		= "plain",
	.driver_id	= RDMA_DRIVER_UNKNOWN,
	.limits = {
		.device_cap_flags		= IB_DEVICE_MEM_MGT_EXTENSIONS |
						  IB_DEVICE_RC_RNR_NAK_GEN |
						  IB_DEVICE_PORT_ACTIVE_EVENT,
		.page_size_cap			= PAGE_SIZE,
		.max_qp_wr			= SZ_16K,
		.max_send_sge			= 4,
		.max_recv_sge			= 4,
		.max_sge_rd			= 4,
		.max_srq			= INT_MAX,
		.max_srq_wr			= SZ_16K,
		.max_srq_sge			= 4,
		.max_cqe			= SZ_64K,
		.max_qp_rd_atom			= 16,
		.max_qp_init_rd_atom		= 16,
		.atomic_cap			= IB_ATOMIC_HCA,
		.max_fast_reg_page_list_len	= SZ_64K,
	},
	.vectors	= 1,
	.size_qp	= size_qp,
	.post_send	= post_send,
};
