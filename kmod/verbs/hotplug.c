// SPDX-License-Identifier: GPL-2.0-only
/*
 * Notifying listeners before rdma_cm acts on a device. rdma_cm puts each wildcard
 * listener on a new device before any later ib_client is told of it, and takes it off
 * afterwards. Only the driver core's device class reports a device before, and after, all
 * of that.
 */

#include <linux/xarray.h>
#include <rdma/ib_verbs.h>

#include "base/compat.h"
#include "verbs/hotplug.h"
#include "verbs/port.h"

static BLOCKING_NOTIFIER_HEAD(notifiers);

/* The devices that are between LEAVING and GONE, by index. */
static DEFINE_XARRAY(leaving);

/* Likewise those that lack IPv6, from COMING to GONE. */
static DEFINE_XARRAY(ipv4_only);

void kcmping_hotplug_register(struct notifier_block *notifier)
{
	blocking_notifier_chain_register(&notifiers, notifier);
}

/* Waits for a call that is in progress. */
void kcmping_hotplug_unregister(struct notifier_block *notifier)
{
	blocking_notifier_chain_unregister(&notifiers, notifier);
}

/* False from before a device's LEAVING until all its clients have let it go. */
bool kcmping_hotplug_is_settled(void)
{
	return xa_empty(&leaving);
}

/* False from before the COMING of a device that cannot listen on IPv6, until it has gone. */
bool kcmping_hotplug_all_have_ipv6(void)
{
	return xa_empty(&ipv4_only);
}

/* The class also has a copy of each device for every other network namespace. */
static struct ib_device *to_ibdev(struct device *dev)
{
	struct ib_device *ibdev = container_of(dev, struct ib_core_device, dev)->owner;

	return dev == &ibdev->dev ? ibdev : NULL;
}

static int class_add(struct device *dev)
{
	struct ib_device *ibdev = to_ibdev(dev);

	if (!ibdev)
		return 0;

	if (kcmping_lacks_ipv6(ibdev))
		xa_store(&ipv4_only, ibdev->index, ibdev, GFP_KERNEL | __GFP_NOFAIL);
	blocking_notifier_call_chain(&notifiers, KCMPING_HOTPLUG_COMING, ibdev);
	return 0;
}

static void class_remove(struct device *dev)
{
	struct ib_device *ibdev = to_ibdev(dev);

	if (ibdev) {
		xa_erase(&leaving, ibdev->index);
		xa_erase(&ipv4_only, ibdev->index);
		blocking_notifier_call_chain(&notifiers, KCMPING_HOTPLUG_GONE, ibdev);
	}
}

KCMPING_DEFINE_CLASS_INTERFACE(interface, class_add, class_remove);

/* A device that changes its namespace leaves its clients and returns, but stays in its class. */
static int client_add(struct ib_device *ibdev)
{
	xa_erase(&leaving, ibdev->index);
	blocking_notifier_call_chain(&notifiers, KCMPING_HOTPLUG_READY, ibdev);
	return 0;
}

static void client_remove(struct ib_device *ibdev, void *data)
{
	xa_store(&leaving, ibdev->index, ibdev, GFP_KERNEL | __GFP_NOFAIL);
	blocking_notifier_call_chain(&notifiers, KCMPING_HOTPLUG_LEAVING, ibdev);
}

static struct ib_client client = {
	.name	= KBUILD_MODNAME "_hotplug",
	.add	= client_add,
	.remove	= client_remove,
};

/* The core does not export its class, but gives it to every device that it allocates. */
static int find_class(void)
{
	struct blank { struct ib_device ibdev; } *blank = ib_alloc_device(blank, ibdev);

	if (!blank)
		return -ENOMEM;
	interface.class = blank->ibdev.dev.class;
	ib_dealloc_device(&blank->ibdev);
	return 0;
}

/* Notifiers that are registered by now get COMING for each device that exists. */
int kcmping_hotplug_init(void)
{
	int ret = find_class() ?: class_interface_register(&interface);

	if (ret)
		return ret;
	ret = ib_register_client(&client);
	if (ret)
		class_interface_unregister(&interface);
	return ret;
}

void kcmping_hotplug_exit(void)
{
	ib_unregister_client(&client);
	class_interface_unregister(&interface);
	xa_destroy(&leaving);
}
