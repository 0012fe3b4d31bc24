// SPDX-License-Identifier: GPL-2.0-only
/* An adapter as the RDMA core sees it, and the objects too plain for a file of their own. */

#include <linux/module.h>

#include "softib.h"

/* Locally administered. Adapter N is ...:0N00, and its port ...:0N01, with N from 1. */
#define GUID_BASE	0x0200000000000000ULL

static int query_device(struct ib_device *ibdev, struct ib_device_attr *attr,
			struct ib_udata *udata)
{
	*attr = (struct ib_device_attr) {
		.sys_image_guid			= ibdev->node_guid,
		.device_cap_flags		= IB_DEVICE_MEM_MGT_EXTENSIONS |
						  IB_DEVICE_RC_RNR_NAK_GEN |
						  IB_DEVICE_PORT_ACTIVE_EVENT,
		.max_mr_size			= U64_MAX,
		.page_size_cap			= PAGE_SIZE,
		.max_qp				= SOFTIB_MAX_ID,
		.max_qp_wr			= SOFTIB_MAX_WRS,
		.max_send_sge			= SOFTIB_MAX_SGES,
		.max_recv_sge			= SOFTIB_MAX_SGES,
		.max_sge_rd			= SOFTIB_MAX_SGES,
		.max_cq				= INT_MAX,
		.max_cqe			= SOFTIB_MAX_CQES,
		.max_mr				= SOFTIB_MAX_ID,
		.max_pd				= INT_MAX,
		.max_ah				= INT_MAX,
		.max_qp_rd_atom			= SOFTIB_MAX_RD_ATOMIC,
		.max_qp_init_rd_atom		= SOFTIB_MAX_RD_ATOMIC,
		.max_res_rd_atom		= SOFTIB_MAX_RD_ATOMIC * SOFTIB_MAX_ID,
		.atomic_cap			= IB_ATOMIC_HCA,
		.max_mcast_grp			= INT_MAX,
		.max_mcast_qp_attach		= INT_MAX,
		.max_total_mcast_qp_attach	= INT_MAX,
		.max_fast_reg_page_list_len	= SOFTIB_MAX_MR_PAGES,
		.max_pkeys			= SOFTIB_PKEYS,
	};
	return 0;
}

static int get_port_immutable(struct ib_device *ibdev, u32 port_num, struct ib_port_immutable *port)
{
	port->core_cap_flags = RDMA_CORE_PORT_IBA_IB;
	port->max_mad_size = IB_MGMT_MAD_SIZE;
	port->pkey_tbl_len = SOFTIB_PKEYS;
	port->gid_tbl_len = 1;
	return 0;
}

/* A PD is only an identity, which the core allocates and frees. */
static int accept_pd(struct ib_pd *pd, struct ib_udata *udata)
{
	return 0;
}

static int create_ah(struct ib_ah *ibah, struct rdma_ah_init_attr *init, struct ib_udata *udata)
{
	struct softib_ah *ah = to_ah(ibah);

	ah->attr = *init->ah_attr;
	/* That reference is the core's. */
	ah->attr.grh.sgid_attr = NULL;
	return 0;
}

static int query_ah(struct ib_ah *ibah, struct rdma_ah_attr *attr)
{
	*attr = to_ah(ibah)->attr;
	return 0;
}

static int destroy_ah(struct ib_ah *ibah, u32 flags)
{
	return 0;
}

/* There are no userspace verbs, but the core hides a device that lacks this operation. */
static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 struct ib_udata *udata)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static const struct ib_device_ops ops = {
	.owner			= THIS_MODULE,
	.driver_id		= RDMA_DRIVER_UNKNOWN,

	.alloc_mr		= softib_alloc_mr,
	.alloc_pd		= accept_pd,
	.attach_mcast		= softib_attach_mcast,
	.create_ah		= create_ah,
	.create_cq		= softib_create_cq,
	.create_qp		= softib_create_qp,
	.dealloc_pd		= accept_pd,
	.dereg_mr		= softib_dereg_mr,
	.destroy_ah		= destroy_ah,
	.destroy_cq		= softib_destroy_cq,
	.destroy_qp		= softib_destroy_qp,
	.detach_mcast		= softib_detach_mcast,
	.get_dma_mr		= softib_get_dma_mr,
	.get_port_immutable	= get_port_immutable,
	.map_mr_sg		= softib_map_mr_sg,
	.modify_port		= softib_modify_port,
	.modify_qp		= softib_modify_qp,
	.poll_cq		= softib_poll_cq,
	.post_recv		= softib_post_recv,
	.post_send		= softib_post_send,
	.process_mad		= softib_process_mad,
	.query_ah		= query_ah,
	.query_device		= query_device,
	.query_gid		= softib_query_gid,
	.query_pkey		= softib_query_pkey,
	.query_port		= softib_query_port,
	.query_qp		= softib_query_qp,
	.reg_user_mr		= reg_user_mr,
	.req_notify_cq		= softib_req_notify_cq,

	INIT_RDMA_OBJ_SIZE(ib_ah, softib_ah, ibah),
	INIT_RDMA_OBJ_SIZE(ib_cq, softib_cq, ibcq),
	INIT_RDMA_OBJ_SIZE(ib_pd, softib_pd, ibpd),
	INIT_RDMA_OBJ_SIZE(ib_qp, softib_qp, ibqp),
};

/* The adapter comes back registered, with its link down. */
struct softib_adapter *softib_adapter_create(unsigned int index, struct device *parent)
{
	struct softib_adapter *adapter = ib_alloc_device(softib_adapter, ibdev);
	u64 guid = GUID_BASE | (index + 1) << 8;
	struct ib_device *ibdev;
	int ret;

	if (!adapter)
		return ERR_PTR(-ENOMEM);

	adapter->port_guid = cpu_to_be64(guid | SOFTIB_PORT);
	softib_port_init(&adapter->port);
	xa_init_flags(&adapter->qps, XA_FLAGS_ALLOC);
	xa_init_flags(&adapter->mrs, XA_FLAGS_ALLOC);
	INIT_LIST_HEAD(&adapter->members);
	/* Far apart, so that taking one end's number for the other's does not work by luck. */
	adapter->next_qp = (index + 1) << 20;
	adapter->next_mr = (index + 1) << 20;

	ibdev = &adapter->ibdev;
	ibdev->node_type = RDMA_NODE_IB_CA;
	ibdev->node_guid = cpu_to_be64(guid);
	ibdev->phys_port_cnt = 1;
	ibdev->num_comp_vectors = 1;
	ibdev->dev.parent = parent;
	snprintf(ibdev->node_desc, sizeof(ibdev->node_desc), KBUILD_MODNAME "%u", index);
	ib_set_device_ops(ibdev, &ops);

	/* With no DMA device, the core hands out kernel addresses for DMA. */
	ret = ib_register_device(ibdev, ibdev->node_desc, NULL);
	if (ret) {
		softib_adapter_destroy(adapter);
		return ERR_PTR(ret);
	}
	return adapter;
}

/* It must be unregistered, and nobody's peer. */
void softib_adapter_destroy(struct softib_adapter *adapter)
{
	WARN(!xa_empty(&adapter->qps), "a QP has outlived %s\n", adapter->ibdev.node_desc);
	WARN(!xa_empty(&adapter->mrs), "an MR has outlived %s\n", adapter->ibdev.node_desc);
	xa_destroy(&adapter->qps);
	xa_destroy(&adapter->mrs);
	ib_dealloc_device(&adapter->ibdev);
}
