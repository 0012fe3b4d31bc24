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
#include "verbs/ulp.h"

struct kcmping_device {
	struct ib_device *ibdev;
	u32 index;
	struct ib_qp *rxe_qp1;
	bool had_unroutable_mad;
	struct ib_event_handler events;
	struct list_head refs;
	bool gone;
	bool dead;
	struct kcmping_port ports[];
};

/* This lock covers watches, each device's refs, gone and dead, and taking a reference. */
static DEFINE_SPINLOCK(devices_lock);
static DEFINE_XARRAY_ALLOC(devices);
static LIST_HEAD(watches);
static DECLARE_WAIT_QUEUE_HEAD(released);
static struct ib_client client;

static void attach(struct kcmping_devref *dev, struct kcmping_device *device, u32 port)
{
	lockdep_assert_held(&devices_lock);

	dev->device = device;
	dev->ibdev = device->ibdev;
	dev->port = port;
	list_add_tail(&dev->node, &device->refs);

	/* A driver reports a fatal error once, and recovers only by registering a new device. */
	if (device->dead && dev->notify)
		dev->notify(dev, KCMPING_EV_DEVICE_FATAL);
}

/* Fails if @ibdev is being removed. */
bool kcmping_devref_get(struct kcmping_devref *dev, struct ib_device *ibdev, u32 port)
{
	struct kcmping_device *device;
	unsigned long index;

	spin_lock(&devices_lock);
	xa_for_each(&devices, index, device) {
		if (device->ibdev == ibdev && !device->gone) {
			attach(dev, device, port);
			break;
		}
	}
	spin_unlock(&devices_lock);
	return dev->device;
}

/* Walk the devices, starting with *@cursor at 0. Fails after the last. */
bool kcmping_devref_get_next(struct kcmping_devref *dev, unsigned long *cursor)
{
	struct kcmping_device *device;
	unsigned long index;

	spin_lock(&devices_lock);
	xa_for_each_start(&devices, index, device, *cursor) {
		if (!device->gone) {
			attach(dev, device, 0);
			*cursor = index + 1;
			break;
		}
	}
	spin_unlock(&devices_lock);
	return dev->device;
}

/* This does nothing to a reference that was never taken. */
void kcmping_devref_put(struct kcmping_devref *dev)
{
	if (!dev->device)
		return;

	spin_lock(&devices_lock);
	list_del(&dev->node);
	if (dev->device->gone)
		wake_up_all(&released);
	spin_unlock(&devices_lock);
	dev->device = NULL;
	dev->ibdev = NULL;
}

bool kcmping_devref_is_gone(const struct kcmping_devref *dev)
{
	return dev->device && READ_ONCE(dev->device->gone);
}

/* @dev must refer to one port, and not to the whole device. */
const struct kcmping_port *kcmping_devref_port(const struct kcmping_devref *dev)
{
	return &dev->device->ports[dev->port - rdma_start_port(dev->ibdev)];
}

/*
 * The core updates its cached port state on events, but a link that comes up in INIT
 * raises none, so the driver is asked too. ACTIVE is reported only once the cache has it,
 * because the cache then has the port's GIDs and P_Keys as well.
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
bool kcmping_devref_cm_is_dead(const struct kcmping_devref *dev)
{
	struct net_device *ndev;
	bool has_link;

	if (!kcmping_rxe_qp1_has_failed(dev->device->rxe_qp1))
		return false;

	/*
	 * rxe also stops QP1 as an interface goes down. Taking the RTNL waits until that
	 * is over.
	 */
	rtnl_lock();
	ndev = __dev_get_by_index(&init_net, kcmping_port_ifindex(dev->ibdev, 1));
	has_link = ndev && netif_running(ndev) && netif_carrier_ok(ndev);
	rtnl_unlock();
	return has_link;
}

/* Like kcmping_devref_get_next(), but also takes a device whose removal waits for others. */
static bool get_next_even_if_gone(struct kcmping_devref *dev, unsigned long *cursor)
{
	struct kcmping_device *device;

	spin_lock(&devices_lock);
	device = xa_find(&devices, cursor, ULONG_MAX, XA_PRESENT);
	if (device)
		attach(dev, device, 0);
	spin_unlock(&devices_lock);
	++*cursor;
	return device;
}

/* The holder is about to send a MAD from an address that has no route. */
void kcmping_devref_note_unroutable_mad(struct kcmping_devref *dev)
{
	WRITE_ONCE(dev->device->had_unroutable_mad, true);
}

static void restart_mads(struct kcmping_device *device)
{
	if (!(kcmping_driver_quirks(device->ibdev) & KCMPING_QUIRK_QP1_REPEATS))
		kcmping_rxe_qp1_restart(device->rxe_qp1);
	else if (READ_ONCE(device->had_unroutable_mad))
		kcmping_rxe_qp1_flush(device->rxe_qp1);
}

/* Get every rxe QP1 to complete its sends, in case a stalled one blocks an id's destruction. */
void kcmping_devices_restart_mads(void)
{
	struct kcmping_devref dev = {};
	unsigned long cursor = 0;

	while (get_next_even_if_gone(&dev, &cursor)) {
		restart_mads(dev.device);
		kcmping_devref_put(&dev);
	}
}

static ssize_t dead_cms_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	struct kcmping_devref dev = {};
	unsigned long cursor = 0;
	int len = 0;

	while (kcmping_devref_get_next(&dev, &cursor)) {
		if (kcmping_devref_cm_is_dead(&dev) && len < PAGE_SIZE - IB_DEVICE_NAME_MAX)
			len += sysfs_emit_at(page, len, "%s\n", kcmping_devref_name(&dev));
		kcmping_devref_put(&dev);
	}
	return len;
}

static void print_storage(struct seq_buf *out, const struct kcmping_devref *dev)
{
	u32 port, first = rdma_start_port(dev->ibdev);

	rdma_for_each_port(dev->ibdev, port) {
		kcmping_ulp_print_lacks(out, &dev->device->ports[port - first]);
		seq_buf_printf(out, " %u %s\n", port, kcmping_devref_name(dev));
	}
}

/* A device that does not fit is left out whole. */
static ssize_t storage_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	struct kcmping_devref dev = {};
	unsigned long cursor = 0;
	struct seq_buf out;
	size_t len = 0;

	while (kcmping_devref_get_next(&dev, &cursor)) {
		seq_buf_init(&out, page + len, PAGE_SIZE - len);
		print_storage(&out, &dev);
		if (!seq_buf_has_overflowed(&out))
			len += seq_buf_used(&out);
		kcmping_devref_put(&dev);
	}
	return len;
}

static struct kobj_attribute dead_cms_attr = __ATTR_RO(dead_cms);
static struct kobj_attribute storage_attr = __ATTR_RO(storage);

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
	list_for_each_entry(watch, &watches, node) {
		atomic_set(&watch->changed, 1);
		kcmping_waiter_wake(watch->waiter);
	}
	spin_unlock(&devices_lock);
}

/* rdma_cm makes its ADDR_CHANGE of this event. ib_cm has none, so both CMs hear of it here. */
static int netdev_event(struct notifier_block *notifier, unsigned long event, void *info)
{
	if (event == NETDEV_BONDING_FAILOVER)
		wake_watches();
	return NOTIFY_DONE;
}

static struct notifier_block netdev_notifier = { .notifier_call = netdev_event };

/* Port 0 stands for all of them. */
static void notify_refs(struct kcmping_device *device, u32 port, enum kcmping_event event)
{
	struct kcmping_devref *dev;

	spin_lock(&devices_lock);
	if (event == KCMPING_EV_DEVICE_REMOVED)
		WRITE_ONCE(device->gone, true);
	if (event == KCMPING_EV_DEVICE_FATAL)
		device->dead = true;
	list_for_each_entry(dev, &device->refs, node)
		if (dev->notify && (!port || dev->port == port))
			dev->notify(dev, event);
	spin_unlock(&devices_lock);
}

/* The core calls this from a workqueue. */
static void device_event(struct ib_event_handler *handler, struct ib_event *event)
{
	struct kcmping_device *device = container_of(handler, struct kcmping_device, events);

	if (event->event == IB_EVENT_PORT_ERR)
		notify_refs(device, event->element.port_num, KCMPING_EV_PORT_DOWN);
	else if (event->event == IB_EVENT_DEVICE_FATAL)
		notify_refs(device, 0, KCMPING_EV_DEVICE_FATAL);
	else if (event->event == IB_EVENT_PORT_ACTIVE || event->event == IB_EVENT_GID_CHANGE)
		wake_watches();
}

static int device_add_one(struct ib_device *ibdev)
{
	u32 port, first = rdma_start_port(ibdev), nr_ports = rdma_end_port(ibdev) - first + 1;
	struct kcmping_device *device;
	int ret;

	device = kzalloc(struct_size(device, ports, nr_ports), GFP_KERNEL);
	if (!device)
		return -ENOMEM;

	device->ibdev = ibdev;
	rdma_for_each_port(ibdev, port)
		kcmping_port_describe(&device->ports[port - first], ibdev, port);
	INIT_LIST_HEAD(&device->refs);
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

/* The device is erased under devices_lock, so that no lookup can find it once it is freed. */
static bool erase_if_unused(struct kcmping_device *device)
{
	bool unused;

	spin_lock(&devices_lock);
	unused = list_empty(&device->refs);
	if (unused)
		xa_erase(&devices, device->index);
	spin_unlock(&devices_lock);
	return unused;
}

static void device_remove_one(struct ib_device *ibdev, void *data)
{
	struct kcmping_device *device = data;

	ib_unregister_event_handler(&device->events);
	notify_refs(device, 0, KCMPING_EV_DEVICE_REMOVED);
	wake_watches();
	wait_event(released, erase_if_unused(device));
	/* ib_cm is removed next, and waits for the MADs that it sent on our behalf to complete. */
	restart_mads(device);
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
	ret = kcmping_status_add(&storage_attr);
	if (ret)
		goto remove_dead_cms;
	ret = register_netdevice_notifier(&netdev_notifier);
	if (ret)
		goto remove_storage;
	ret = ib_register_client(&client);
	if (ret)
		goto unregister_notifier;
	return 0;

unregister_notifier:
	unregister_netdevice_notifier(&netdev_notifier);
remove_storage:
	kcmping_status_remove(&storage_attr);
remove_dead_cms:
	kcmping_status_remove(&dead_cms_attr);
	return ret;
}

void kcmping_devices_exit(void)
{
	kcmping_status_remove(&storage_attr);
	kcmping_status_remove(&dead_cms_attr);
	ib_unregister_client(&client);
	unregister_netdevice_notifier(&netdev_notifier);
	xa_destroy(&devices);
}
