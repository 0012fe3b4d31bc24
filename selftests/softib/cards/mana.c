// SPDX-License-Identifier: GPL-2.0-only
/* Azure's adapter, which gives the kernel no RC QP: hw/mana/. */

#include "softib.h"

/* main.c, mana_ib_query_device(), with figures that are all the firmware's */
#define LIMITS {						\
	.vendor_id		= 0x1414,			\
	.device_cap_flags	= IB_DEVICE_RC_RNR_NAK_GEN,	\
	.page_size_cap		= SZ_4K,			\
	.max_qp_wr		= SZ_64K,			\
	.max_send_sge		= 30,				\
	.max_recv_sge		= 15,				\
	.max_sge_rd		= 15,				\
	.max_cqe		= SZ_64K,			\
	.max_qp_rd_atom		= 16,				\
	.max_qp_init_rd_atom	= 16,				\
}

/* qp.c, mana_ib_create_rc_qp() insists on udata. */
static int size_qp(struct ib_qp_cap *cap, bool has_rq)
{
	return -EINVAL;
}

/* device.c, mana_ib_dev_ops has no post_send, poll_cq or get_dma_mr. */
const struct softib_card softib_mana = {
	.name			= "mana",
	.driver_id		= RDMA_DRIVER_MANA,
	.limits			= LIMITS,
	.vectors		= 1,
	.no_kernel_verbs	= true,
	.size_qp		= size_qp,
};

/* In Linux 7.3 it has those, for datagrams, and so its port has a CM. It has no alloc_mr. */
const struct softib_card softib_mana_ud = {
	.name			= "mana_ud",
	.driver_id		= RDMA_DRIVER_MANA,
	.limits			= LIMITS,
	.vectors		= 1,
	.size_qp		= size_qp,
};
