// SPDX-License-Identifier: GPL-2.0-only
/* The rdma_cm back end: listening. */

#include <linux/ipv6.h>

#include "base/status.h"
#include "cm/rdma_listen.h"

static struct cma_listener *to_cma_listener(struct kcmping_cm_listener *listener)
{
	return container_of(listener, struct cma_listener, listener);
}

/* An error makes rdma_cm destroy @cm, so it is only for one that was never handed on. */
static int cma_request(struct kcmping_cm_listener *listener, struct rdma_cm_id *cm,
		       const struct rdma_cm_event *event)
{
	struct kcmping_cm_id *id = kcmping_cm_alloc(&kcmping_rdma_cm_ops);

	if (!id)
		return -ENOMEM;

	to_cma(id)->cm = cm;
	to_cma(id)->passive = true;
	kcmping_addr_copy(&id->local, (struct sockaddr *)&cm->route.addr.src_addr);
	kcmping_addr_copy(&id->peer, (struct sockaddr *)&cm->route.addr.dst_addr);
	if (cm->route.path_rec)
		id->path = *cm->route.path_rec;
	kcmping_cm_arrived_at(id, cm->route.addr.dev_addr.sgid_attr);
	kcmping_cma_post(id, KCMPING_EV_REQ_RECEIVED, event);

	cm->context = to_cma(id);
	cm->event_handler = kcmping_cma_event;
	kcmping_live_inc(KCMPING_LIVE_IDS);
	if (kcmping_cm_hold(id, cm->device, cm->port_num) && kcmping_cm_queue_request(listener, id))
		return 0;

	kcmping_live_dec(KCMPING_LIVE_IDS);
	kcmping_cm_free(id);
	return -ECONNREFUSED;
}

static int cma_listener_event(struct rdma_cm_id *cm, struct rdma_cm_event *event)
{
	struct cma_listener *cma = cm->context;

	if (event->event == RDMA_CM_EVENT_CONNECT_REQUEST)
		return cma_request(&cma->listener, cm, event);

	if (event->event == RDMA_CM_EVENT_DEVICE_REMOVAL) {
		WRITE_ONCE(cma->removed, true);
		kcmping_waiter_wake(cma->listener.waiter);
	}
	return 0;
}

/* A clash with a wildcard is EADDRNOTAVAIL, like a foreign address. Any free port tells which. */
static int bind_port(struct rdma_cm_id *cm, const union kcmping_addr *ip, u16 port)
{
	union kcmping_addr addr = *ip;
	int ret;

	kcmping_addr_set_port(&addr, port);
	ret = rdma_bind_addr(cm, &addr.sa);
	if (ret != -EADDRNOTAVAIL)
		return ret;

	kcmping_addr_set_port(&addr, 0);
	return rdma_bind_addr(cm, &addr.sa) ?: -EADDRINUSE;
}

static int listen_on(struct cma_listener *cma, int slot, const union kcmping_addr *addr,
		     bool any_family)
{
	struct rdma_cm_id *cm = kcmping_cma_create_id(cma_listener_event, cma);
	int ret;

	if (IS_ERR(cm))
		return PTR_ERR(cm);

	cma->ids[slot] = cm;
	ret = rdma_set_afonly(cm, 1) ?: bind_port(cm, addr, cma->listener.params->port) ?:
	      rdma_set_afonly(cm, !any_family);
	if (ret)
		return ret;
	if (cm->device && !kcmping_hold_take(&cma->hold, cm->device, cm->port_num))
		return -ENODEV;

	/* A raw listener reserves no port, so the clash only shows here, as EINVAL. */
	ret = rdma_listen(cm, KCMPING_CM_BACKLOG);
	return ret == -EINVAL ? -EBUSY : ret;
}

/*
 * siw cannot take IPv4 clients on an IPv6 socket, so the wildcard is two ids. They
 * share an ib_cm listener, and only the last to be destroyed waits for a REQ that is
 * being handed to it. So the IPv4 id takes the REQs of both families, and comes
 * second: rdma_cm looks at the newest id first, and removes a device's oldest first.
 *
 * With IPv6 switched off, rdma_cm would drop a new siw device for failing to listen.
 */
static int listen_on_all(struct cma_listener *cma)
{
	static const union kcmping_addr any6 = { .v6.sin6_family = AF_INET6 };
	static const union kcmping_addr any4 = { .sa.sa_family = AF_INET };
	int ret = ipv6_mod_enabled() ? listen_on(cma, 1, &any6, false) : 0;

	return ret && ret != -EAFNOSUPPORT ? ret : listen_on(cma, 0, &any4, true);
}

int kcmping_cma_listen(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	const union kcmping_addr *addr = &listener->params->address;
	struct cma_listener *cma = to_cma_listener(listener);
	int ret = kcmping_addr_is_set(addr) ? listen_on(cma, 0, addr, false) : listen_on_all(cma);

	return ret ? kcmping_cm_fail_listen(listener, ret, err) : 0;
}

/* rdma_cm moves a wildcard listener on and off devices by itself. */
int kcmping_cma_refresh(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	struct cma_listener *cma = to_cma_listener(listener);

	if (!kcmping_hold_is_gone(&cma->hold) && !READ_ONCE(cma->removed))
		return 0;
	return kcmping_fail(err, KCMPING_DEVICE_REMOVED, "%s was removed",
			    dev_name(&cma->ids[0]->device->dev));
}

void kcmping_cma_unlisten(struct kcmping_cm_listener *listener)
{
	struct cma_listener *cma = to_cma_listener(listener);

	kcmping_cma_destroy_id(cma->ids[1]);
	kcmping_cma_destroy_id(cma->ids[0]);
	kcmping_hold_release(&cma->hold);
}
