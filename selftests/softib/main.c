// SPDX-License-Identifier: GPL-2.0-only
/* The fabric: two slots, and the cable between them. */

#include <linux/module.h>

#include "softib.h"

DEFINE_SPINLOCK(softib_lock);
struct workqueue_struct *softib_wq;

/* IPoIB expects an adapter to have a parent. */
static struct device *parent;

/* Covers slots and cabled. */
static DEFINE_MUTEX(fabric_mutex);
static struct softib_adapter *slots[SOFTIB_ADAPTERS];
static bool cabled = true;

static void update_link(void)
{
	bool up = cabled && slots[0] && slots[1];
	unsigned int i;

	lockdep_assert_held(&fabric_mutex);

	spin_lock_irq(&softib_lock);
	for (i = 0; i < SOFTIB_ADAPTERS; i++)
		if (slots[i])
			softib_port_set_peer(slots[i], up ? slots[!i] : NULL);
	spin_unlock_irq(&softib_lock);
}

static int plug(unsigned int index)
{
	struct softib_adapter *adapter = softib_adapter_create(index, parent);

	if (IS_ERR(adapter))
		return PTR_ERR(adapter);

	slots[index] = adapter;
	update_link();
	return 0;
}

/* The link outlasts the adapter's consumers, so that their goodbyes get through. */
static void unplug(unsigned int index)
{
	struct softib_adapter *adapter = slots[index];

	ib_unregister_device(&adapter->ibdev);
	slots[index] = NULL;
	update_link();
	softib_adapter_destroy(adapter);
}

int softib_set_plugged(unsigned int index, bool plugged)
{
	int ret = 0;

	mutex_lock(&fabric_mutex);
	if (plugged && !slots[index])
		ret = plug(index);
	else if (!plugged && slots[index])
		unplug(index);
	mutex_unlock(&fabric_mutex);
	return ret;
}

bool softib_is_plugged(unsigned int index)
{
	bool plugged;

	mutex_lock(&fabric_mutex);
	plugged = slots[index];
	mutex_unlock(&fabric_mutex);
	return plugged;
}

void softib_set_cabled(bool connected)
{
	mutex_lock(&fabric_mutex);
	cabled = connected;
	update_link();
	mutex_unlock(&fabric_mutex);
}

bool softib_is_cabled(void)
{
	bool connected;

	mutex_lock(&fabric_mutex);
	connected = cabled;
	mutex_unlock(&fabric_mutex);
	return connected;
}

static int __init softib_init(void)
{
	int ret;

	softib_wq = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!softib_wq)
		return -ENOMEM;

	parent = root_device_register(KBUILD_MODNAME);
	ret = PTR_ERR_OR_ZERO(parent);
	if (ret)
		goto destroy_wq;

	ret = softib_set_plugged(0, true) ?: softib_set_plugged(1, true);
	if (ret)
		goto unplug;

	softib_switches_init();
	return 0;

unplug:
	softib_set_plugged(0, false);
	root_device_unregister(parent);
destroy_wq:
	destroy_workqueue(softib_wq);
	return ret;
}

static void __exit softib_exit(void)
{
	softib_switches_exit();
	softib_set_plugged(0, false);
	softib_set_plugged(1, false);
	root_device_unregister(parent);
	destroy_workqueue(softib_wq);
}

module_init(softib_init);
module_exit(softib_exit);

MODULE_DESCRIPTION("Two software InfiniBand adapters, for testing kcmping");
MODULE_LICENSE("GPL");
