// SPDX-License-Identifier: GPL-2.0-only
/* What a connection runs over, and what its ends agreed. */

#include "conn/conn.h"

const char *const kcmping_transport_names[] = { "", "roce_v1", "roce_v2", "infiniband", "iwarp" };

static enum kcmping_transport path_transport(struct sa_path_rec *path)
{
	if (!path->mtu)
		return KCMPING_TRANSPORT_UNKNOWN;
	if (!sa_path_is_roce(path))
		return KCMPING_INFINIBAND;
	return path->rec_type == SA_PATH_REC_TYPE_ROCE_V1 ? KCMPING_ROCE_V1 : KCMPING_ROCE_V2;
}

/* Asked of the device, so that it shows what was set and not what was meant. */
static void describe_qp(struct kcmping_conn *conn)
{
	const int mask = IB_QP_AV | IB_QP_PATH_MTU | IB_QP_TIMEOUT | IB_QP_RETRY_CNT |
			 IB_QP_RNR_RETRY | IB_QP_MIN_RNR_TIMER | IB_QP_MAX_QP_RD_ATOMIC |
			 IB_QP_MAX_DEST_RD_ATOMIC;
	struct kcmping_conn_info *info = &conn->info;
	struct ib_qp_init_attr init = {};
	struct ib_qp_attr attr = {};

	info->qp.max_inline = conn->queue.sq.max_inline;
	info->has_qp = !ib_query_qp(conn->queue.qp, &attr, mask, &init);
	info->qp.gid_index = rdma_ah_read_grh(&attr.ah_attr)->sgid_index;
	info->qp.mtu = max(ib_mtu_enum_to_int(attr.path_mtu), 0);
	info->qp.ack_timeout = attr.timeout;
	info->qp.retry_count = attr.retry_cnt;
	info->qp.rnr_retry = attr.rnr_retry;
	info->qp.rnr_timer = attr.min_rnr_timer;
	info->qp.max_rd_atomic = attr.max_rd_atomic;
	info->qp.max_dest_rd_atomic = attr.max_dest_rd_atomic;
}

void kcmping_info_from_id(struct kcmping_conn_info *info, const struct kcmping_cm_id *id)
{
	const char *device = id->hold.ibdev ? kcmping_hold_name(&id->hold) : "";

	kcmping_printable(info->device, sizeof(info->device), device, KCMPING_DEVICE_NAME_LEN);
	info->device_port = id->hold.port;
	info->local = id->local;
	info->remote = id->peer;
	info->path = id->path;
	info->transport = kcmping_cm_is_iwarp(id) ? KCMPING_IWARP : path_transport(&info->path);
}

/* Bring conn->info up to date, however far the connection has come. */
void kcmping_conn_describe(struct kcmping_conn *conn)
{
	kcmping_info_from_id(&conn->info, conn->id);
	if (conn->connected && !kcmping_conn_is_server(conn))
		describe_qp(conn);
}
