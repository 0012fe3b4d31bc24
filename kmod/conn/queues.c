// SPDX-License-Identifier: GPL-2.0-only
/* Giving a link its endpoint, its QP and its buffers. */

#include "base/thread.h"
#include "conn/conn.h"

static void qp_event(struct ib_event *event, void *context)
{
	struct kcmping_link *link = context;

	switch (event->event) {
	case IB_EVENT_COMM_EST:
		kcmping_cm_post(link->id, KCMPING_EV_COMM_EST, 0, NULL);
		break;
	case IB_EVENT_QP_FATAL:
	case IB_EVENT_QP_REQ_ERR:
	case IB_EVENT_QP_ACCESS_ERR:
		kcmping_cm_post(link->id, KCMPING_EV_QP_ERROR, event->event, NULL);
		break;
	default:
		break;
	}
}

/* hns grants more inline data than one packet holds, and then refuses to post it. */
static u32 inline_to_ask_for(const struct kcmping_link *link)
{
	u32 mtu = kcmping_mtu_bytes(link->id->path.mtu) ?: U32_MAX;

	return link->ep->port->has_inline ? min(link->plan.max_inline, mtu) : 0;
}

/* Most devices take a cache line inline, and Intel's oldest take 48 bytes. */
static u32 less_inline(u32 refused)
{
	if (refused > 64)
		return max(refused / 2, 64U);
	return refused > 48 ? 48 : 0;
}

/* No device says beforehand how much it takes inline. Some refuse too much, and some grant less. */
static int create_ibqp(struct kcmping_link *link, u32 *max_inline)
{
	struct kcmping_cm_id *id = link->id;
	struct ib_qp_init_attr attr;
	u32 asked;
	int ret;

	for (asked = inline_to_ask_for(link);; asked = less_inline(asked)) {
		kcmping_qp_init_attr(&link->qp, &link->ep->cq, &link->plan, &attr);
		attr.cap.max_inline_data = asked;
		attr.event_handler = qp_event;
		attr.qp_context = link;
		ret = id->ops->create_qp(id, link->ep->pd, &attr);
		link->qp.ibqp = id->qp;
		if (!ret || id->qp || !asked)
			break;
	}
	*max_inline = min(asked, attr.cap.max_inline_data);
	return ret;
}

int kcmping_link_fail_allocation(struct kcmping_link *link, int errno, const char *what)
{
	if (errno == -ENOSPC)
		return kcmping_link_fail(link, KCMPING_CAUSE_NO_DMA_SPACE, errno);
	return kcmping_link_fail_call(link, errno, what);
}

static int create_qp_on(struct kcmping_link *link, struct kcmping_endpoint *ep)
{
	u32 max_inline;
	int ret;

	link->ep = kcmping_endpoint_get(ep);
	ret = kcmping_qp_init(&link->qp, ep->port, &link->plan);
	if (ret)
		return kcmping_link_fail_allocation(link, ret, "create the queues");

	ret = create_ibqp(link, &max_inline);
	if (ret)
		return kcmping_link_fail_call(link, ret, "create the QP");
	kcmping_timeline_add(&link->timeline, KCMPING_EV_QP_INIT);

	ret = kcmping_qp_start(&link->qp, &link->plan, max_inline);
	return ret ? kcmping_link_fail_call(link, ret, "post receives") : 0;
}

/* Drivers give their first vectors to the CPUs of the device's node, in the order of rank. */
u32 kcmping_link_vector(const struct kcmping_link *link)
{
	struct ib_device *ibdev = link->id->dev.ibdev;

	return link->rank % kcmping_node_cpus(ibdev_to_node(ibdev)) % ibdev->num_comp_vectors;
}

static int create_own_queues(struct kcmping_link *link)
{
	const struct kcmping_queue_ops *ops = link->own_queues->ops;
	struct kcmping_cm_id *id = link->id;
	struct ib_qp_init_attr attr = {
		.event_handler = qp_event,
		.qp_context = link,
		.sq_sig_type = IB_SIGNAL_REQ_WR,
		.qp_type = IB_QPT_RC,
	};
	int ret = ops->create(link, &attr);

	if (ret)
		return kcmping_link_fail_call(link, ret, "create the queues");

	ret = id->ops->create_qp(id, link->ep->pd, &attr);
	link->qp.ibqp = id->qp;
	if (ret)
		return kcmping_link_fail_call(link, ret, "create the QP");
	kcmping_timeline_add(&link->timeline, KCMPING_EV_QP_INIT);
	return ops->start(link);
}

/* Build what link->plan asks for on a new endpoint. The QP is left in INIT, with receives. */
int kcmping_link_create_qp(struct kcmping_link *link)
{
	struct kcmping_endpoint *ep;
	int ret;

	link->ifindex = kcmping_addr_ifindex(&link->id->local);
	if (kcmping_link_is_cut_off(link))
		return kcmping_link_fail(link, KCMPING_CAUSE_PORT_HAS_NO_LINK, 0);
	if (link->own_queues)
		return create_own_queues(link);

	ep = kcmping_endpoint_create(kcmping_link_port(link), kcmping_plan_cqes(&link->plan),
				     kcmping_link_vector(link), link->test.wait, link->waiter);
	if (IS_ERR(ep))
		return kcmping_link_fail_call(link, PTR_ERR(ep), "create the queues");

	ret = create_qp_on(link, ep);
	kcmping_endpoint_put(ep);
	return ret;
}

/* Limit the READs in flight to what the plan needs, the device allows and the client asked for. */
struct kcmping_conn_param kcmping_link_conn_param(struct kcmping_link *link, const void *data,
						  u8 len)
{
	const struct kcmping_port *port = link->ep->port;
	struct kcmping_conn_param conn_param = {
		.data = data,
		.len = len,
		.initiator_depth = min_t(u32, link->plan.reads, port->max_reads_out),
		.responder_resources = min_t(u32, link->plan.reads, port->max_reads_in),
	};

	if (kcmping_link_is_server(link)) {
		conn_param.initiator_depth = min(conn_param.initiator_depth,
						 link->id->peer_param.initiator_depth);
		conn_param.responder_resources = min(conn_param.responder_resources,
						     link->id->peer_param.responder_resources);
	}
	link->initiator_depth = conn_param.initiator_depth;
	return conn_param;
}

/* The registration is only chained: it goes out ahead of whatever uses it. */
int kcmping_link_add_buf(struct kcmping_link *link, const struct kcmping_buf_attr *attr,
			 bool register_now, struct kcmping_buf **buf)
{
	int ret = kcmping_link_check(link) ?: kcmping_link_reserve(link, KCMPING_REGISTER_WRS);

	if (ret)
		return ret;

	cond_resched();
	*buf = kcmping_endpoint_add_buf(link->ep, attr);
	if (IS_ERR(*buf))
		return kcmping_link_fail_allocation(link, PTR_ERR(*buf), "allocate a buffer");
	if (register_now)
		kcmping_sq_register(&link->qp.sq, *buf);
	return 0;
}

/* The caller frees the array with kvfree(), even if this fails. */
int kcmping_link_add_bufs(struct kcmping_link *link, const struct kcmping_buf_attr *attr,
			  bool register_now, u32 count, struct kcmping_buf ***bufs)
{
	int ret = 0;
	u32 i;

	*bufs = kvcalloc(count, sizeof(**bufs), GFP_KERNEL);
	if (!*bufs)
		return kcmping_link_fail_call(link, -ENOMEM, "allocate a buffer");

	for (i = 0; !ret && i < count; i++)
		ret = kcmping_link_add_buf(link, attr, register_now, &(*bufs)[i]);
	return ret;
}
