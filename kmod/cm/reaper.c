// SPDX-License-Identifier: GPL-2.0-only
/*
 * Teardown that blocks in the kernel. The reaper waits for it in a job's place, shows it
 * in sysfs and pins the module meanwhile, so that rmmod is refused and does not hang.
 */

#include <linux/module.h>

#include "base/compat.h"
#include "base/status.h"
#include "cm/reaper.h"
#include "verbs/device.h"

/* A MAD normally completes far sooner, so a close that takes this long may be stuck. */
#define OVERDUE_JIFFIES (HZ / 4)

static struct workqueue_struct *reaper, *serial_reaper;

/* Covers both lists, which have the oldest first. */
static DEFINE_SPINLOCK(reaper_lock);
static LIST_HEAD(closings);
static LIST_HEAD(leftovers);

static void watch_closings(struct work_struct *work)
{
	struct kcmping_closing *oldest;
	bool overdue;

	spin_lock(&reaper_lock);
	oldest = list_first_entry_or_null(&closings, struct kcmping_closing, node);
	overdue = oldest && time_after_eq(jiffies, oldest->since + OVERDUE_JIFFIES);
	if (oldest)
		queue_delayed_work(system_dfl_wq, to_delayed_work(work), OVERDUE_JIFFIES);
	spin_unlock(&reaper_lock);

	if (overdue)
		kcmping_devices_restart_mads();
}

static DECLARE_DELAYED_WORK(watchdog, watch_closings);

void kcmping_closing_begin(struct kcmping_closing *closing)
{
	spin_lock(&reaper_lock);
	closing->since = jiffies;
	list_add_tail(&closing->node, &closings);
	spin_unlock(&reaper_lock);

	/* The reaper's own workqueue is not used, as stuck leftovers may have filled it. */
	queue_delayed_work(system_dfl_wq, &watchdog, OVERDUE_JIFFIES);
}

void kcmping_closing_end(struct kcmping_closing *closing)
{
	spin_lock(&reaper_lock);
	list_del(&closing->node);
	spin_unlock(&reaper_lock);
}

/* The module's exit drains the queue, and so waits for this to return. */
static void reap(struct work_struct *work)
{
	struct kcmping_leftover *leftover = container_of(work, struct kcmping_leftover, work);

	leftover->await(leftover);

	spin_lock(&reaper_lock);
	list_del(&leftover->node);
	spin_unlock(&reaper_lock);
	leftover->free(leftover);

	/* In this order, so that rmmod works once the count is seen to be 0. */
	module_put(THIS_MODULE);
	kcmping_live_dec(KCMPING_LIVE_LEFTOVERS);
	kcmping_status_changed();
}

/* __module_get() is safe, since the caller's job or leftover already pins the module. */
void kcmping_reaper_take(struct kcmping_leftover *leftover)
{
	__module_get(THIS_MODULE);
	kcmping_live_inc(KCMPING_LIVE_LEFTOVERS);

	spin_lock(&reaper_lock);
	leftover->since = jiffies;
	list_add_tail(&leftover->node, &leftovers);
	spin_unlock(&reaper_lock);

	INIT_WORK(&leftover->work, reap);
	queue_work(leftover->serial ? serial_reaper : reaper, &leftover->work);
}

static ssize_t reaper_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	const struct kcmping_leftover *leftover;
	int len = 0;

	spin_lock(&reaper_lock);
	list_for_each_entry(leftover, &leftovers, node) {
		if (len > PAGE_SIZE - 2 * sizeof(leftover->name))
			break;
		len += sysfs_emit_at(page, len, "%s %lu %s\n", leftover->kind,
				     (jiffies - leftover->since) / HZ, leftover->name);
	}
	spin_unlock(&reaper_lock);
	return len;
}

static struct kobj_attribute reaper_attr = __ATTR_RO(reaper);

int kcmping_reaper_init(void)
{
	int ret = -ENOMEM;

	reaper = alloc_workqueue("kcmping_reaper", WQ_UNBOUND, WQ_MAX_ACTIVE);
	if (!reaper)
		return ret;
	serial_reaper = alloc_ordered_workqueue("kcmping_serial", 0);
	if (!serial_reaper)
		goto destroy_reaper;
	ret = kcmping_status_add(&reaper_attr);
	if (ret)
		goto destroy_serial_reaper;
	return 0;

destroy_serial_reaper:
	destroy_workqueue(serial_reaper);
destroy_reaper:
	destroy_workqueue(reaper);
	return ret;
}

void kcmping_reaper_exit(void)
{
	kcmping_status_remove(&reaper_attr);
	destroy_workqueue(serial_reaper);
	destroy_workqueue(reaper);
	cancel_delayed_work_sync(&watchdog);
}
