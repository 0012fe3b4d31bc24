// SPDX-License-Identifier: GPL-2.0-only
/* The fabric: two slots, and the cable between them. */

#include <linux/module.h>

#include "softib.h"

DEFINE_SPINLOCK(softib_lock);
struct workqueue_struct *softib_wq;

static struct device *slots[SOFTIB_ADAPTERS];

/* Covers adapters and cabled. */
static DEFINE_MUTEX(fabric_mutex);
static struct softib_adapter *adapters[SOFTIB_ADAPTERS];
static bool cabled = true;

static void update_link(void)
{
	bool up = cabled && adapters[0] && adapters[1];
	unsigned int i;

	lockdep_assert_held(&fabric_mutex);

	spin_lock_irq(&softib_lock);
	for (i = 0; i < SOFTIB_ADAPTERS; i++)
		if (adapters[i])
			softib_port_set_peer(adapters[i], up ? adapters[!i] : NULL);
	spin_unlock_irq(&softib_lock);
}

static int plug(unsigned int index)
{
	int ret = softib_slot_place(slots[index]);
	struct softib_adapter *adapter;

	if (ret)
		return ret;

	adapter = softib_adapter_create(index, slots[index]);
	if (IS_ERR(adapter))
		return PTR_ERR(adapter);

	adapters[index] = adapter;
	update_link();
	return 0;
}

/* The link outlasts the adapter's consumers, so that their goodbyes get through. */
static void unplug(unsigned int index)
{
	struct softib_adapter *adapter = adapters[index];

	ib_unregister_device(&adapter->ibdev);
	adapters[index] = NULL;
	update_link();
	softib_adapter_destroy(adapter);
}

int softib_set_plugged(unsigned int index, bool plugged)
{
	int ret = 0;

	mutex_lock(&fabric_mutex);
	if (plugged && !adapters[index])
		ret = plug(index);
	else if (!plugged && adapters[index])
		unplug(index);
	mutex_unlock(&fabric_mutex);
	return ret;
}

bool softib_is_plugged(unsigned int index)
{
	bool plugged;

	mutex_lock(&fabric_mutex);
	plugged = adapters[index];
	mutex_unlock(&fabric_mutex);
	return plugged;
}

/* Nothing is plugged or unplugged until the release, which follows even if this is NULL. */
struct softib_adapter *softib_adapter_hold(unsigned int index)
{
	mutex_lock(&fabric_mutex);
	return adapters[index];
}

void softib_adapter_release(void)
{
	mutex_unlock(&fabric_mutex);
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

static int add_slot(unsigned int index)
{
	struct device *slot = softib_slot_create(index);

	if (IS_ERR(slot))
		return PTR_ERR(slot);

	slots[index] = slot;
	return softib_set_plugged(index, true);
}

static void remove_slots(void)
{
	unsigned int i;

	for (i = 0; i < SOFTIB_ADAPTERS && slots[i]; i++) {
		softib_set_plugged(i, false);
		softib_slot_destroy(slots[i]);
	}
}

static int __init softib_init(void)
{
	int ret;

	softib_wq = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_MEM_RECLAIM, 0);
	if (!softib_wq)
		return -ENOMEM;

	ret = add_slot(0) ?: add_slot(1);
	if (ret) {
		remove_slots();
		destroy_workqueue(softib_wq);
		return ret;
	}

	softib_switches_init();
	return 0;
}

static void __exit softib_exit(void)
{
	softib_switches_exit();
	remove_slots();
	destroy_workqueue(softib_wq);
}

module_init(softib_init);
module_exit(softib_exit);

MODULE_DESCRIPTION("Two software InfiniBand adapters, for testing kcmping");
MODULE_LICENSE("GPL");
