// SPDX-License-Identifier: GPL-2.0-only
/* /sys/kernel/kcmping: what is true of the module as a whole. */

#include <linux/atomic.h>
#include <linux/kobject.h>
#include <linux/sysfs.h>

#include "base/status.h"
#include "base/version.h"

struct live_counter {
	struct kobj_attribute attr;
	atomic_t count;
};

static struct kobject *status_kobj;
static atomic_long_t events;

static ssize_t live_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	struct live_counter *counter = container_of(attr, struct live_counter, attr);

	return sysfs_emit(page, "%d\n", atomic_read(&counter->count));
}

static struct live_counter live[KCMPING_NR_LIVE] = {
	[KCMPING_LIVE_IDS]		= { __ATTR(ids, 0444, live_show, NULL) },
	[KCMPING_LIVE_QUERIES]		= { __ATTR(queries, 0444, live_show, NULL) },
	[KCMPING_LIVE_GIDS]		= { __ATTR(gids, 0444, live_show, NULL) },
	[KCMPING_LIVE_THREADS]		= { __ATTR(threads, 0444, live_show, NULL) },
	[KCMPING_LIVE_CONNECTIONS]	= { __ATTR(connections, 0444, live_show, NULL) },
	[KCMPING_LIVE_BUFFERS]		= { __ATTR(buffers, 0444, live_show, NULL) },
	[KCMPING_LIVE_MEMORY_KIB]	= { __ATTR(memory_kib, 0444, live_show, NULL) },
	[KCMPING_LIVE_LEFTOVERS]	= { __ATTR(leftovers, 0444, live_show, NULL) },
};

static struct attribute *live_attrs[KCMPING_NR_LIVE + 1];

static ssize_t events_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%lu\n", atomic_long_read(&events));
}

static ssize_t version_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%s\n", KCMPING_VERSION);
}

static ssize_t interface_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%d\n", KCMPING_INTERFACE);
}

static ssize_t revision_show(struct kobject *kobj, struct kobj_attribute *attr, char *page)
{
	return sysfs_emit(page, "%d\n", KCMPING_REVISION);
}

static struct kobj_attribute events_attr = __ATTR_RO(events);
static struct kobj_attribute version_attr = __ATTR_RO(version);
static struct kobj_attribute interface_attr = __ATTR_RO(interface);
static struct kobj_attribute revision_attr = __ATTR_RO(revision);

static struct attribute *status_attrs[] = {
	&events_attr.attr,
	&version_attr.attr,
	&interface_attr.attr,
	&revision_attr.attr,
	NULL
};

static const struct attribute_group status_group = { .attrs = status_attrs };
static const struct attribute_group live_group = { .name = "live", .attrs = live_attrs };
static const struct attribute_group *groups[] = { &status_group, &live_group, NULL };

void kcmping_live_inc(enum kcmping_live what)
{
	atomic_inc(&live[what].count);
}

void kcmping_live_dec(enum kcmping_live what)
{
	atomic_dec(&live[what].count);
}

void kcmping_live_set(enum kcmping_live what, int count)
{
	atomic_set(&live[what].count, count);
}

/* configfs has no poll(), so user space waits on this counter for every job. */
void kcmping_status_changed(void)
{
	atomic_long_inc(&events);
	sysfs_notify(status_kobj, NULL, events_attr.attr.name);
}

/* Add a file whose contents come from a higher layer. */
int kcmping_status_add(struct kobj_attribute *attr)
{
	return sysfs_create_file(status_kobj, &attr->attr);
}

void kcmping_status_remove(struct kobj_attribute *attr)
{
	sysfs_remove_file(status_kobj, &attr->attr);
}

int kcmping_status_init(void)
{
	int i, ret;

	for (i = 0; i < KCMPING_NR_LIVE; i++)
		live_attrs[i] = &live[i].attr.attr;

	status_kobj = kobject_create_and_add(KBUILD_MODNAME, kernel_kobj);
	if (!status_kobj)
		return -ENOMEM;

	ret = sysfs_create_groups(status_kobj, groups);
	if (ret)
		kobject_put(status_kobj);
	return ret;
}

void kcmping_status_exit(void)
{
	int i;

	sysfs_remove_groups(status_kobj, groups);
	kobject_put(status_kobj);

	for (i = 0; i < KCMPING_NR_LIVE; i++)
		WARN(atomic_read(&live[i].count), "kcmping: leaked %d %s\n",
		     atomic_read(&live[i].count), live_attrs[i]->name);
}
