// SPDX-License-Identifier: GPL-2.0-only
/*
 * Devices and hotplug. ib_cm never tells its users that a device is going, so
 * this ib_client does that for both CMs. It is removed before they are, which
 * leaves them working while connections are torn down.
 */

#include <linux/rtnetlink.h>
#include <linux/xarray.h>
#include <rdma/ib_cache.h>

#include "base/status.h"
#include "verbs/device.h"
#include "verbs/rxe_qp1.h"

struct kcmping_device {
	struct ib_device *ibdev;
	u32 index;
	u32 max_message;
	struct ib_qp *rxe_qp1;
	struct ib_event_handler events;
	struct list_head holds;
	bool gone;
};

/* Covers watches, each device's holds and gone, and taking a hold from devices. */
static DEFINE_SPINLOCK(devices_lock);
static DEFINE_XARRAY_ALLOC(devices);
static LIST_HEAD(watches);
static DECLARE_WAIT_QUEUE_HEAD(released);
static struct ib_client client;

static void attach(struct kcmping_hold *hold, struct kcmping_device *device, u32 port)
{
	lockdep_assert_held(&devices_lock);

	hold->device = device;
	hold->ibdev = device->ibdev;
	hold->port = port;
	list_add_tail(&hold->node, &device->holds);
}

/* Fails if @ibdev is being removed. */
bool kcmping_hold_take(struct kcmping_hold *hold, struct ib_device *ibdev, u32 port)
{
	struct kcmping_device *device;
	unsigned long index;

	spin_lock(&devices_lock);
	xa_for_each(&devices, index, device) {
		if (device->ibdev == ibdev && !device->gone) {
			attach(hold, device, port);
			break;
		}
	}
	spin_unlock(&devices_lock);
	return hold->device;
}

/* Walk the devices, starting with *@cursor at 0. Fails after the last. */
bool kcmping_hold_take_next(struct kcmping_hold *hold, unsigned long *cursor)
{
	struct kcmping_device *device;
	unsigned long index;

	spin_lock(&devices_lock);
	xa_for_each_start(&devices, index, device, *cursor) {
		if (!device->gone) {
			attach(hold, device, 0);
			*cursor = index + 1;
			break;
		}
	}
	spin_unlock(&devices_lock);
	return hold->device;
}

/* Does nothing to a hold that was never taken. */
void kcmping_hold_release(struct kcmping_hold *hold)
{
	if (!hold->device)
		return;

	spin_lock(&devices_lock);
	list_del(&hold->node);
	if (hold->device->gone)
		wake_up_all(&released);
	spin_unlock(&devices_lock);
	hold->device = NULL;
	hold->ibdev = NULL;
}

bool kcmping_hold_is_gone(const struct kcmping_hold *hold)
{
	return hold->device && READ_ONCE(hold->device->gone);
}

void kcmping_hold_caps(const struct kcmping_hold *hold, struct kcmping_caps *caps)
{
	const struct ib_device_attr *attrs = &hold->ibdev->attrs;
	bool fast_reg = attrs->device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS;
	u64 mr_bytes = (u64)attrs->max_fast_reg_page_list_len << PAGE_SHIFT;

	*caps = (struct kcmping_caps) {
		.name		= kcmping_hold_name(hold),
		.max_wrs	= attrs->max_qp_wr,
		.max_cqes	= attrs->max_cqe,
		.max_message	= hold->device->max_message,
		.max_mr_bytes	= fast_reg ? min_t(u64, mr_bytes, SZ_1G) : 0,
		.atomics	= attrs->atomic_cap != IB_ATOMIC_NONE,
		.read_with_inv	= rdma_cap_read_inv(hold->ibdev, hold->port),
	};
}

/*
 * The core's cache follows events, and a link that comes up in INIT raises none.
 * But ACTIVE is left to the cache, which then has the port's GIDs and P_Keys too.
 */
enum ib_port_state kcmping_port_state(struct ib_device *ibdev, u32 port)
{
	enum ib_port_state state = IB_PORT_DOWN;
	struct ib_port_attr attr;

	ib_get_cached_port_state(ibdev, port, &state);
	if (state >= IB_PORT_ACTIVE || ib_query_port(ibdev, port, &attr))
		return state;
	return min_t(enum ib_port_state, attr.state, IB_PORT_ARMED);
}

/* The interface that a driver has tied the port to, or 0. */
int kcmping_port_ifindex(struct ib_device *ibdev, u32 port)
{
	struct net_device *ndev;
	int ifindex;

	rcu_read_lock();
	ndev = rcu_dereference(ibdev->port_data[port].netdev);
	ifindex = ndev ? ndev->ifindex : 0;
	rcu_read_unlock();
	return ifindex;
}

/* Does the port have its link, and yet pass no CM message? */
bool kcmping_hold_cm_is_dead(const struct kcmping_hold *hold)
{
	struct net_device *ndev;
	bool has_link;

	if (!kcmping_rxe_qp1_has_failed(hold->device->rxe_qp1))
		return false;

	/* rxe stops QP1 early in taking an interface down, which the RTNL waits out. */
	rtnl_lock();
	ndev = __dev_get_by_index(&init_net, kcmping_port_ifindex(hold->ibdev, 1));
	has_link = ndev && netif_running(ndev) && netif_carrier_ok(ndev);
	rtnl_unlock();
	return has_link;
}

/* Like kcmping_hold_take_next(), but also takes a device whose removal waits for others. */
static bool hold_even_if_gone(struct kcmping_hold *hold, unsigned long *cursor)
{
	struct kcmping_device *device;

	spin_lock(&devices_lock);
	device = xa_find(&devices, cursor, ULONG_MAX, XA_PRESENT);
	if (device)
		attach(hold, device, 0);
	spin_unlock(&devices_lock);
	++*cursor;
	return device;
}

/* For when destroying an id takes too long. It does no harm if that has another cause. */
void kcmping_devices_restart_mads(void)
{
	struct kcmping_hold hold = {};
	unsigned long cursor = 0;

	while (hold_even_if_gone(&hold, &cursor)) {
		kcmping_rxe_qp1_restart(hold.device->rxe_qp1);
		kcmping_hold_release(&hold);
	}
}

static ssize_t dead_cms_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	struct kcmping_hold hold = {};
	unsigned long cursor = 0;
	int len = 0;

	while (kcmping_hold_take_next(&hold, &cursor)) {
		if (kcmping_hold_cm_is_dead(&hold) && len < PAGE_SIZE - IB_DEVICE_NAME_MAX)
			len += sysfs_emit_at(page, len, "%s\n", kcmping_hold_name(&hold));
		kcmping_hold_release(&hold);
	}
	return len;
}

static struct kobj_attribute dead_cms_attr = __ATTR_RO(dead_cms);

void kcmping_device_watch(struct kcmping_device_watch *watch, struct kcmping_waiter *waiter)
{
	watch->waiter = waiter;
	spin_lock(&devices_lock);
	list_add(&watch->node, &watches);
	spin_unlock(&devices_lock);
}

void kcmping_device_unwatch(struct kcmping_device_watch *watch)
{
	spin_lock(&devices_lock);
	list_del(&watch->node);
	spin_unlock(&devices_lock);
}

static void wake_watches(void)
{
	struct kcmping_device_watch *watch;

	spin_lock(&devices_lock);
	list_for_each_entry(watch, &watches, node)
		kcmping_waiter_wake(watch->waiter);
	spin_unlock(&devices_lock);
}

/* Port 0 stands for all of them. */
static void notify_holds(struct kcmping_device *device, u32 port, enum kcmping_event event)
{
	struct kcmping_hold *hold;

	spin_lock(&devices_lock);
	if (event == KCMPING_EV_DEVICE_REMOVED)
		WRITE_ONCE(device->gone, true);
	list_for_each_entry(hold, &device->holds, node)
		if (hold->notify && (!port || hold->port == port))
			hold->notify(hold, event);
	spin_unlock(&devices_lock);
}

/* The core calls this from a workqueue. */
static void device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct kcmping_device *device = container_of(handler, struct kcmping_device, events);

	if (event->event == IB_EVENT_PORT_ERR)
		notify_holds(device, event->element.port_num, KCMPING_EV_PORT_DOWN);
	else if (event->event == IB_EVENT_PORT_ACTIVE || event->event == IB_EVENT_GID_CHANGE)
		wake_watches();
}

/* Asked once: on Ethernet, querying a port takes the RTNL. */
static u32 query_max_message(struct ib_device *ibdev)
{
	struct ib_port_attr attr;
	u32 port, max = U32_MAX;

	rdma_for_each_port(ibdev, port)
		if (!ib_query_port(ibdev, port, &attr) && attr.max_msg_sz)
			max = min(max, attr.max_msg_sz);
	return max;
}

static int device_add_one(struct ib_device *ibdev)
{
	struct kcmping_device *device = kzalloc(sizeof(*device), GFP_KERNEL);
	int ret;

	if (!device)
		return -ENOMEM;

	device->ibdev = ibdev;
	device->max_message = query_max_message(ibdev);
	INIT_LIST_HEAD(&device->holds);
	device->rxe_qp1 = kcmping_rxe_qp1(ibdev);
	ret = PTR_ERR_OR_ZERO(device->rxe_qp1) ?:
	      xa_alloc(&devices, &device->index, device, xa_limit_32b, GFP_KERNEL);
	if (ret) {
		kfree(device);
		return ret;
	}

	ib_set_client_data(ibdev, &client, device);
	INIT_IB_EVENT_HANDLER(&device->events, ibdev, device_event);
	ib_register_event_handler(&device->events);
	wake_watches();
	return 0;
}

/* Unpublishes the device too, under the lock that keeps lookups off freed memory. */
static bool forget_if_unheld(struct kcmping_device *device)
{
	bool unheld;

	spin_lock(&devices_lock);
	unheld = list_empty(&device->holds);
	if (unheld)
		xa_erase(&devices, device->index);
	spin_unlock(&devices_lock);
	return unheld;
}

static void device_remove_one(struct ib_device *ibdev, void *data)
{
	struct kcmping_device *device = data;

	ib_unregister_event_handler(&device->events);
	notify_holds(device, 0, KCMPING_EV_DEVICE_REMOVED);
	wake_watches();
	wait_event(released, forget_if_unheld(device));
	/* ib_cm is next, and waits for the answers that it sent on our behalf. */
	kcmping_rxe_qp1_restart(device->rxe_qp1);
	kfree(device);
}

static struct ib_client client = {
	.name	= KBUILD_MODNAME,
	.add	= device_add_one,
	.remove	= device_remove_one,
};

int kcmping_devices_init(void)
{
	int ret = kcmping_status_add(&dead_cms_attr);

	if (ret)
		return ret;
	ret = ib_register_client(&client);
	if (ret)
		kcmping_status_remove(&dead_cms_attr);
	return ret;
}

void kcmping_devices_exit(void)
{
	kcmping_status_remove(&dead_cms_attr);
	ib_unregister_client(&client);
	xa_destroy(&devices);
}
