// SPDX-License-Identifier: GPL-2.0-only
/* The rdma_cm back end: listening. */

#include <linux/delay.h>
#include <linux/inet.h>
#include <linux/ipv6.h>
#include <linux/nsproxy.h>
#include <net/sock.h>

#include "base/compat.h"
#include "base/compat_rdma.h"
#include "base/status.h"
#include "cm/rdma_listen.h"
#include "cm/reaper.h"
#include "verbs/hotplug.h"

/* Closing a listener and adding or removing a device wait for each other for at most this long. */
#define HOTPLUG_JIFFIES	HZ
#define POLL_MS		2

/* This makes checking a service ID and taking it atomic, among this module's listeners. */
static DEFINE_MUTEX(service_lock);

static struct cma_listener *to_cma_listener(struct kcmping_cm_listener *listener)
{
	return container_of(listener, struct cma_listener, listener);
}

/* An error makes rdma_cm destroy @cm, so one is returned only if the id was not queued. */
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
	if (cm->route.path_rec) {
		id->path = *cm->route.path_rec;
		id->retries_ms = kcmping_cm_asked_retries_ms(event->param.conn.private_data,
							     event->param.conn.private_data_len);
	}
	kcmping_cm_arrived_at(id, cm->route.addr.dev_addr.sgid_attr);
	kcmping_cma_post(id, KCMPING_EV_REQ_RECEIVED, event);

	cm->context = to_cma(id);
	cm->event_handler = kcmping_cma_event;
	kcmping_live_inc(KCMPING_LIVE_IDS);
	if (kcmping_cm_get_device(id, cm->device, cm->port_num) &&
	    kcmping_cm_queue_request(listener, id))
		return 0;

	kcmping_live_dec(KCMPING_LIVE_IDS);
	kcmping_cm_free(id);
	return -ECONNREFUSED;
}

/* A bound listener has a reference to its device, so it closes before rdma_cm sees a removal. */
static int cma_listener_event(struct rdma_cm_id *cm, struct rdma_cm_event *event)
{
	struct cma_listener *cma = cm->context;

	if (event->event != RDMA_CM_EVENT_CONNECT_REQUEST)
		return 0;
	if (kcmping_is_siw(cm->device))
		kcmping_siw_guard_delivered(cma->guard);
	return cma_request(&cma->listener, cm, event);
}

/*
 * rdma_bind_addr() returns -EADDRNOTAVAIL both for an address that is not local and for a
 * port that a wildcard listener has. If binding to port 0 works, the port was the
 * problem.
 */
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

/*
 * With @alone, the other family's wildcard cannot bind the port. With @any_family, this
 * id also accepts that family's clients. rdma_cm's afonly option controls both: it is
 * read at the bind and again for each request, so it is set before the bind and again
 * after it.
 */
static int bind_id(struct cma_listener *cma, int slot, const union kcmping_addr *addr, bool alone,
		   bool any_family)
{
	struct rdma_cm_id *cm = kcmping_cma_create_id(cma_listener_event, cma);

	if (IS_ERR(cm))
		return PTR_ERR(cm);

	cma->ids[slot] = cm;
	return rdma_set_afonly(cm, !alone) ?: bind_port(cm, addr, cma->listener.params->port) ?:
	       rdma_set_afonly(cm, !any_family);
}

/*
 * siw cannot accept IPv4 clients on an IPv6 socket, so a wildcard listener has two ids.
 * They share one ib_cm listener, and only the last of them to be destroyed waits for a
 * REQ that is being delivered. All REQs must therefore go to the id that is destroyed
 * last. That is the IPv4 id, which is created second and accepts both families: rdma_cm
 * matches the newest id first, and on device removal destroys the oldest first.
 *
 * There is no IPv6 id if it could not listen on every device, as on siw with IPv6 disabled.
 * rdma_cm would fail the listen or, if the device comes later, drop that device. An iw_cm
 * that cannot keep a socket to IPv6 is another such case, as the two ids' ports would clash.
 */
static int bind_ids(struct cma_listener *cma)
{
	static const union kcmping_addr any6 = { .v6.sin6_family = AF_INET6 };
	static const union kcmping_addr any4 = { .sa.sa_family = AF_INET };
	const union kcmping_addr *addr = &cma->listener.params->address;

	if (!cma->listener.any_family)
		return bind_id(cma, 0, addr, kcmping_addr_is_any(addr), false);
	if (!ipv6_mod_enabled() || !kcmping_hotplug_all_have_ipv6() || !KCMPING_IW_CM_HAS_AFONLY)
		return bind_id(cma, 0, &any4, true, true);
	return bind_id(cma, 0, &any6, true, false) ?: bind_id(cma, 1, &any4, false, true);
}

static int get_bound_device(struct cma_listener *cma, struct kcmping_error *err)
{
	const struct kcmping_cm_params *params = cma->listener.params;
	struct rdma_cm_id *cm = cma->ids[0];
	unsigned long cursor = 0;

	if (cm->device) {
		if (!kcmping_devref_get(&cma->dev, cm->device, cm->port_num))
			return kcmping_cm_fail_listen(&cma->listener, -ENODEV, err);
		cma->listener.home = cm->device;
		if (kcmping_cm_listens_on(&cma->listener, &cma->dev))
			return 0;
		return kcmping_fail(err, KCMPING_NO_DEVICE,
				    "%pISc is on port %u of %s, which is not the one asked for",
				    &params->address, cm->port_num, kcmping_devref_name(&cma->dev));
	}

	if (!params->device[0])
		return 0;
	while (kcmping_devref_get_next(&cma->dev, &cursor)) {
		if (!strcmp(params->device, kcmping_devref_name(&cma->dev)))
			return 0;
		kcmping_devref_put(&cma->dev);
	}
	return kcmping_fail(err, KCMPING_NO_DEVICE, "there is no RDMA device %s", params->device);
}

static int check_guard(struct kcmping_error *err)
{
	int ret = kcmping_siw_guard_status();

	if (ret == -EOPNOTSUPP)
		return kcmping_fail(err, KCMPING_UNSUPPORTED,
				    "siw cannot be listened on safely without netfilter: bind to an address of another device");
	return ret ? kcmping_fail_call(err, ret, "guard siw's TCP port") : 0;
}

static int guard_siw(struct cma_listener *cma, struct kcmping_error *err)
{
	const struct kcmping_cm_params *params = cma->listener.params;
	const struct ib_device *ibdev = cma->ids[0]->device;

	if (ibdev && !kcmping_is_siw(ibdev))
		return 0;
	cma->guard = kcmping_siw_guard_create(&params->address, params->port, !ibdev);
	if (!cma->guard)
		return kcmping_fail_call(err, -ENOMEM, "allocate a listener");
	return check_guard(err);
}

/*
 * rdma_cm would share a device's service ID with a listener on another address, and
 * then free whichever ends first under a REQ that is being handed to it.
 */
static int take_service(struct cma_listener *cma)
{
	int i, ret;

	mutex_lock(&service_lock);
	ret = kcmping_cm_check_service(cma->ids[0]->device, cma->listener.params);
	for (i = 0; !ret && i < ARRAY_SIZE(cma->ids) && cma->ids[i]; i++)
		ret = rdma_listen(cma->ids[i], KCMPING_CM_BACKLOG);
	mutex_unlock(&service_lock);

	/* rdma_listen() returns -EINVAL if an ib_cm listener has taken the ID since the check. */
	return ret == -EINVAL ? -EBUSY : ret;
}

static bool is_ipv6_wildcard(const struct cma_listener *cma)
{
	return !cma->ids[0]->device && cma->ids[0]->route.addr.src_addr.ss_family == AF_INET6;
}

static int open_ids(struct cma_listener *cma, struct kcmping_error *err)
{
	int ret = bind_ids(cma);

	if (!ret && !cma->listener.any_family && is_ipv6_wildcard(cma) &&
	    !kcmping_hotplug_all_have_ipv6())
		ret = -EAFNOSUPPORT;
	if (ret)
		return kcmping_cm_fail_listen(&cma->listener, ret, err);
	ret = get_bound_device(cma, err) ?: guard_siw(cma, err);
	if (ret)
		return ret;
	ret = take_service(cma);
	if (ret)
		return kcmping_cm_fail_listen(&cma->listener, ret, err);
	if (cma->guard)
		kcmping_siw_guard_open(cma->guard);
	return 0;
}

static void close_ids(struct cma_listener *cma)
{
	struct kcmping_closing closing;
	int i;

	lockdep_assert_held(&cma->lock);

	if (cma->guard)
		kcmping_siw_guard_close(cma->guard);

	/* This waits for callbacks, in which the CM destroys the ids that we turn down. */
	kcmping_closing_begin(&closing);
	for (i = 0; i < ARRAY_SIZE(cma->ids); i++) {
		kcmping_cma_destroy_id(cma->ids[i]);
		cma->ids[i] = NULL;
	}
	kcmping_closing_end(&closing);

	if (cma->guard)
		kcmping_siw_guard_destroy(cma->guard);
	cma->guard = NULL;
}

/* Bind a socket as siw is about to. */
static bool tcp_port_is_taken(struct rdma_addr *addr, int ifindex)
{
	struct sockaddr *local = (struct sockaddr *)&addr->src_addr;
	struct socket *sock;
	int ret;

	if (sock_create_kern(&init_net, local->sa_family, SOCK_STREAM, IPPROTO_TCP, &sock))
		return false;

	sock_set_reuseaddr(sock->sk);
	sock->sk->sk_ipv6only = true;
	if (inet_addr_is_any((void *)local))
		sock->sk->sk_bound_dev_if = ifindex;
	ret = kernel_bind(sock, (void *)local, rdma_addr_size(local));
	sock_release(sock);
	return ret == -EADDRINUSE;
}

/* rdma_cm drops a new device, for all its users, if a wildcard cannot listen on it. */
static int check_new_siw(struct cma_listener *cma, struct ib_device *ibdev)
{
	int i, ifindex = kcmping_port_ifindex(ibdev, 1);
	u16 port = cma->listener.params->port;

	/* siw makes its socket in the namespace of whoever adds the device. */
	if (!net_eq(current->nsproxy->net_ns, &init_net))
		return kcmping_fail(&cma->err, KCMPING_UNSUPPORTED,
				    "%s was added from another network namespace, where it cannot be listened on safely",
				    dev_name(&ibdev->dev));

	for (i = 0; i < ARRAY_SIZE(cma->ids) && cma->ids[i]; i++)
		if (tcp_port_is_taken(&cma->ids[i]->route.addr, ifindex))
			return kcmping_fail_errno(&cma->err, KCMPING_ADDRESS_IN_USE, -EADDRINUSE,
						  "%s was added, and TCP port %u is already in use",
						  dev_name(&ibdev->dev), port);
	return check_guard(&cma->err);
}

/* Return whether a wildcard's ids must go before @ibdev comes. With no error, they are reopened. */
static bool obstructs(struct cma_listener *cma, struct ib_device *ibdev)
{
	return kcmping_is_siw(ibdev) ? check_new_siw(cma, ibdev) : is_ipv6_wildcard(cma);
}

/*
 * Closing a listener can block in the kernel with its lock held. Give up after a while,
 * so that it does not block the hotplug of every device.
 */
static bool lock_for_hotplug(struct cma_listener *cma)
{
	unsigned long deadline = jiffies + HOTPLUG_JIFFIES;

	while (!mutex_trylock(&cma->lock)) {
		if (time_after(jiffies, deadline))
			return false;
		msleep(POLL_MS);
	}
	return true;
}

/* Taking the lock also keeps a removal from starting while the ids are being destroyed. */
static int follow_devices(struct notifier_block *notifier, unsigned long event, void *ibdev)
{
	struct cma_listener *cma = container_of(notifier, struct cma_listener, hotplug);
	bool fussy = event == KCMPING_HOTPLUG_COMING &&
		     (kcmping_is_siw(ibdev) || kcmping_lacks_ipv6(ibdev));

	if ((!fussy && event != KCMPING_HOTPLUG_LEAVING) || !lock_for_hotplug(cma))
		return NOTIFY_DONE;

	/* rdma_cm takes a loopback address for a wildcard too, and gives it no device. */
	if (fussy && cma->ids[0] && !cma->ids[0]->device && obstructs(cma, ibdev)) {
		close_ids(cma);
		WRITE_ONCE(cma->evicted, true);
		kcmping_waiter_wake(cma->listener.waiter);
	}
	mutex_unlock(&cma->lock);
	return NOTIFY_OK;
}

int kcmping_cma_listen(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	struct cma_listener *cma = to_cma_listener(listener);
	int ret;

	mutex_init(&cma->lock);
	cma->hotplug.notifier_call = follow_devices;
	kcmping_hotplug_register(&cma->hotplug);

	mutex_lock(&cma->lock);
	ret = open_ids(cma, err);
	mutex_unlock(&cma->lock);
	return ret;
}

static int reopen_ids(struct cma_listener *cma, struct kcmping_error *err)
{
	guard(mutex)(&cma->lock);

	if (cma->err.reason) {
		*err = cma->err;
		err->phase = KCMPING_PHASE_LISTEN;
		return -EIO;
	}

	cma->evicted = false;
	kcmping_devref_put(&cma->dev);
	return open_ids(cma, err);
}

/* rdma_cm moves a wildcard listener on and off devices by itself. */
int kcmping_cma_refresh(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	struct cma_listener *cma = to_cma_listener(listener);

	if (READ_ONCE(cma->evicted))
		return reopen_ids(cma, err);
	return cma->dev.ibdev ? kcmping_cm_check_bound(&cma->dev, err) : 0;
}

/*
 * A device removal also destroys a wildcard's ids on that device. If both ran at once,
 * the order that bind_ids() relies on would be lost, so wait until no removal is in
 * progress.
 */
static void lock_between_removals(struct cma_listener *cma)
{
	unsigned long deadline = jiffies + HOTPLUG_JIFFIES;

	mutex_lock(&cma->lock);
	while (cma->ids[1] && !kcmping_hotplug_is_settled() && time_before(jiffies, deadline)) {
		mutex_unlock(&cma->lock);
		msleep(POLL_MS);
		mutex_lock(&cma->lock);
	}
}

void kcmping_cma_unlisten(struct kcmping_cm_listener *listener)
{
	struct cma_listener *cma = to_cma_listener(listener);

	lock_between_removals(cma);
	close_ids(cma);
	mutex_unlock(&cma->lock);

	kcmping_devref_put(&cma->dev);
	kcmping_hotplug_unregister(&cma->hotplug);
	mutex_destroy(&cma->lock);
}
