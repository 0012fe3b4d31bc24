// SPDX-License-Identifier: GPL-2.0-only
/* What a connection runs over, and what its ends agreed. */

#include "conn/conn.h"

/* Query the QP, so that the result shows the values in effect and not those requested. */
static void describe_qp(struct kcmping_link *link)
{
	const int mask = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_TIMEOUT | IB_QP_RETRY_CNT |
			 IB_QP_RNR_RETRY | IB_QP_MIN_RNR_TIMER | IB_QP_MAX_QP_RD_ATOMIC |
			 IB_QP_MAX_DEST_RD_ATOMIC;
	struct kcmping_link_info *info = &link->info;
	struct ib_qp_init_attr init = {};
	struct ib_qp_attr attr = {};

	info->qp.max_inline = link->qp.sq.max_inline;
	info->has_qp = !ib_query_qp(link->qp.ibqp, &attr, mask, &init);
	info->qp.has_retry_timers = kcmping_link_port(link)->has_retry_timers;
	info->qp.gid_index = rdma_ah_read_grh(&attr.ah_attr)->sgid_index;
	info->qp.mtu = kcmping_mtu_bytes(attr.path_mtu);
	info->qp.ack_timeout = attr.timeout;
	info->qp.retry_count = attr.retry_cnt;
	info->qp.rnr_retry = attr.rnr_retry;
	info->qp.rnr_timer = attr.min_rnr_timer;
	info->qp.max_rd_atomic = attr.max_rd_atomic;
	info->qp.max_dest_rd_atomic = attr.max_dest_rd_atomic;
}

void kcmping_info_from_id(struct kcmping_link_info *info, const struct kcmping_cm_id *id)
{
	const char *device = id->dev.ibdev ? kcmping_devref_name(&id->dev) : "";

	kcmping_printable(info->device, sizeof(info->device), device, KCMPING_DEVICE_NAME_LEN);
	info->device_port = id->dev.port;
	info->local = id->local;
	info->remote = id->peer;
	info->path = id->path;
	info->transport = kcmping_cm_transport(id);
}

/* Bring link->info up to date, however far the connection has come. */
void kcmping_link_describe(struct kcmping_link *link)
{
	kcmping_info_from_id(&link->info, link->id);
	if (kcmping_link_was_connected(link) && !kcmping_link_is_server(link))
		describe_qp(link);
}
