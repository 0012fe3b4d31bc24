// SPDX-License-Identifier: GPL-2.0-only
/*
 * The raw back end: listening. ib_cm knows only (device, service ID), so there
 * is an id for each device, and addresses are ours to check.
 */

#include "base/compat_rdma.h"
#include "base/status.h"
#include "cm/ib_cm.h"
#include "cm/reaper.h"

/* A listener's ib_cm id on one device. */
struct device_id {
	struct list_head node;
	struct kcmping_devref dev;
	struct ib_cm_id *cm;	/* NULL if a new device had the service ID taken */
};

static struct kcmping_ib_listener *to_ib_listener(struct kcmping_cm_listener *listener)
{
	return container_of(listener, struct kcmping_ib_listener, listener);
}

static void header_addr(union kcmping_addr *addr, struct in6_addr ip, u8 ip_version, u16 port)
{
	if (ip_version == 4)
		ipv6_addr_set_v4mapped(ip.s6_addr32[3], &ip);
	kcmping_addr_from_ip6(addr, &ip);
	kcmping_addr_set_port(addr, port);
}

/*
 * Fill in the id's addresses from the REQ's IP header. On RoCE they are taken from the
 * path's GIDs instead, because the packets really use those, while a client can put
 * anything in the header.
 */
static bool read_header(struct kcmping_cm_id *id, const struct kcmping_ib_header *header, u16 port)
{
	u8 ip_version = header->ip_version >> 4;
	struct in6_addr client = header->client, server = header->server;

	if (header->version || (ip_version != 4 && ip_version != 6))
		return false;

	if (sa_path_is_roce(&id->path)) {
		memcpy(&client, &id->path.dgid, sizeof(client));
		memcpy(&server, &id->path.sgid, sizeof(server));
		ip_version = 6;
	}
	header_addr(&id->peer, client, ip_version, ntohs(header->port));
	header_addr(&id->local, server, ip_version, port);
	return true;
}

static bool screen(struct kcmping_cm_id *id, const struct kcmping_cm_params *params,
		   const struct ib_cm_event *event)
{
	struct kcmping_ib_header header;

	memcpy(&header, event->private_data, sizeof(header));
	if (event->param.req_rcvd.qp_type != IB_QPT_RC || !read_header(id, &header, params->port)) {
		kcmping_cm_reject(id, KCMPING_PROTOCOL, "it takes RC requests with an IP header");
		return false;
	}
	kcmping_cm_arrived_at(id, event->param.req_rcvd.ppath_sgid_attr);
	return true;
}

/*
 * @cm is a new id, and an error makes ib_cm destroy it. Destroying the
 * listening id waits for this, so its context can be trusted.
 */
static int request(struct ib_cm_id *cm, const struct ib_cm_event *event)
{
	const struct ib_cm_req_event_param *req = &event->param.req_rcvd;
	struct kcmping_cm_listener *listener = cm->context;
	struct kcmping_conn_param conn_param;
	struct kcmping_cm_id *id;

	if (event->event != IB_CM_REQ_RECEIVED)
		return -EINVAL;

	id = kcmping_cm_alloc(&kcmping_ib_cm_ops);
	if (!id)
		return -ENOMEM;

	conn_param = (struct kcmping_conn_param) {
		.data = event->private_data + sizeof(struct kcmping_ib_header),
		.len = IB_CM_REQ_PRIVATE_DATA_SIZE - sizeof(struct kcmping_ib_header),
		.initiator_depth = req->initiator_depth,
		.responder_resources = req->responder_resources,
	};
	id->path = *req->primary_path;
	id->retries_ms = kcmping_cm_asked_retries_ms(conn_param.data, conn_param.len);
	kcmping_cm_post(id, KCMPING_EV_REQ_RECEIVED, 0, &conn_param);
	kcmping_ib_attach(to_kcmping_ib(id), cm);

	if (screen(id, listener->params, event) &&
	    kcmping_cm_get_device(id, cm->device, req->port) &&
	    kcmping_cm_queue_request(listener, id))
		return 0;

	kcmping_ib_detach(to_kcmping_ib(id));
	kcmping_live_dec(KCMPING_LIVE_IDS);
	kcmping_cm_free(id);
	return -ECONNREFUSED;
}

static int listen_on_device(struct kcmping_ib_listener *ib, struct ib_device *ibdev)
{
	struct device_id *entry = kzalloc(sizeof(*entry), GFP_KERNEL);
	struct ib_cm_id *cm;
	int ret;

	if (!entry)
		return -ENOMEM;
	if (!kcmping_devref_get(&entry->dev, ibdev, 0)) {
		kfree(entry);
		return ib->bound ? -ENODEV : 0;
	}
	list_add(&entry->node, &ib->devices);

	cm = ib_create_cm_id(ibdev, request, &ib->listener);
	if (IS_ERR(cm))
		return PTR_ERR(cm);
	ret = kcmping_ib_cm_listen(cm, kcmping_ib_service_id(ib->listener.params));
	if (ret) {
		ib_destroy_cm_id(cm);
		return ret;
	}

	entry->cm = cm;
	kcmping_live_inc(KCMPING_LIVE_IDS);
	return 0;
}

static void leave_device(struct device_id *entry)
{
	struct kcmping_closing closing;

	if (entry->cm) {
		/* This waits for callbacks, in which the CM destroys the ids that we turn down. */
		kcmping_closing_begin(&closing);
		ib_destroy_cm_id(entry->cm);
		kcmping_closing_end(&closing);
		kcmping_live_dec(KCMPING_LIVE_IDS);
	}
	kcmping_devref_put(&entry->dev);
	list_del(&entry->node);
	kfree(entry);
}

static bool is_on_device(const struct kcmping_ib_listener *ib, const struct ib_device *ibdev)
{
	const struct device_id *entry;

	list_for_each_entry(entry, &ib->devices, node)
		if (entry->dev.ibdev == ibdev)
			return true;
	return false;
}

/* ib_cm_listen() would "succeed" on iWARP too. */
static bool has_ib_cm(struct ib_device *ibdev)
{
	u32 port;

	rdma_for_each_port(ibdev, port)
		if (rdma_cap_ib_cm(ibdev, port))
			return true;
	return false;
}

/* ib_cm sends no REJ if the handler returns -ENOMEM, so the client repeats its REQ. */
static int ignore_request(struct ib_cm_id *cm, const struct ib_cm_event *event)
{
	return -ENOMEM;
}

static int try_service(struct ib_device *ibdev, const struct kcmping_cm_params *params)
{
	struct ib_cm_id *cm = ib_create_cm_id(ibdev, ignore_request, NULL);
	int ret;

	if (IS_ERR(cm))
		return PTR_ERR(cm);
	ret = kcmping_ib_cm_listen(cm, kcmping_ib_service_id(params));
	ib_destroy_cm_id(cm);
	return ret;
}

/* -EBUSY if anything has the port's service ID on @ibdev or, if that is NULL, on any device. */
int kcmping_cm_check_service(const struct ib_device *ibdev, const struct kcmping_cm_params *params)
{
	struct kcmping_devref dev = {};
	unsigned long cursor = 0;
	int ret = 0;

	while (!ret && kcmping_devref_get_next(&dev, &cursor)) {
		if ((!ibdev || ibdev == dev.ibdev) && has_ib_cm(dev.ibdev))
			ret = try_service(dev.ibdev, params);
		kcmping_devref_put(&dev);
	}
	return ret;
}

/* Listen on every chosen device that is new. @iwarp is set if one cannot. */
static int listen_on_new_devices(struct kcmping_ib_listener *ib, bool *iwarp)
{
	struct kcmping_devref dev = {};
	unsigned long cursor = 0;
	int ret = 0;

	while (kcmping_devref_get_next(&dev, &cursor)) {
		if (kcmping_ib_is_chosen(ib->listener.params, &dev) &&
		    !is_on_device(ib, dev.ibdev)) {
			if (has_ib_cm(dev.ibdev))
				ret = listen_on_device(ib, dev.ibdev) ?: ret;
			else
				*iwarp = true;
		}
		kcmping_devref_put(&dev);
	}
	return ret;
}

static int listen_on_address(struct kcmping_ib_listener *ib, struct kcmping_error *err)
{
	const struct kcmping_cm_params *params = ib->listener.params;
	struct rdma_dev_addr dev_addr;
	const struct ib_gid_attr *gid;
	struct kcmping_devref dev = {};
	int ret;

	ret = kcmping_ib_find_interface(&params->address, &dev_addr);
	if (ret)
		return kcmping_cm_fail_listen(&ib->listener, ret, err);
	gid = kcmping_ib_find_gid(params, &params->address, &dev_addr, &dev, err);
	if (!gid)
		return -EIO;

	ret = listen_on_device(ib, dev.ibdev);
	ib->listener.home = dev.ibdev;
	kcmping_ib_put_gid(gid);
	kcmping_devref_put(&dev);
	return ret ? kcmping_cm_fail_listen(&ib->listener, ret, err) : 0;
}

int kcmping_ib_listen(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	struct kcmping_ib_listener *ib = to_ib_listener(listener);
	const struct kcmping_cm_params *params = listener->params;
	bool iwarp = false;
	int ret;

	INIT_LIST_HEAD(&ib->devices);
	ib->bound = params->device[0] || !kcmping_addr_is_any(&params->address);
	if (!kcmping_addr_is_any(&params->address))
		return listen_on_address(ib, err);

	ret = listen_on_new_devices(ib, &iwarp);
	if (ret)
		return kcmping_cm_fail_listen(listener, ret, err);
	if (list_empty(&ib->devices) && iwarp)
		return kcmping_fail(err, KCMPING_UNSUPPORTED,
				    "there is only iWARP here, and iWARP has no IB CM");
	if (list_empty(&ib->devices) && ib->bound)
		return kcmping_ib_fail_unchosen(params, err);
	return 0;
}

int kcmping_ib_refresh(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	struct kcmping_ib_listener *ib = to_ib_listener(listener);
	struct device_id *entry, *next;
	bool iwarp;
	int ret;

	list_for_each_entry_safe(entry, next, &ib->devices, node) {
		if (ib->bound)
			return kcmping_cm_check_bound(&entry->dev, err);
		if (kcmping_devref_is_gone(&entry->dev))
			leave_device(entry);
	}

	ret = listen_on_new_devices(ib, &iwarp);
	if (ret)
		pr_warn_ratelimited("kcmping: cannot listen on port %u of a new device: %pe\n",
				    listener->params->port, ERR_PTR(ret));
	return 0;
}

void kcmping_ib_unlisten(struct kcmping_cm_listener *listener)
{
	struct device_id *entry, *next;

	list_for_each_entry_safe(entry, next, &to_ib_listener(listener)->devices, node)
		leave_device(entry);
}
