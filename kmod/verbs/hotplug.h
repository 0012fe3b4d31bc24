/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_HOTPLUG_H
#define KCMPING_VERBS_HOTPLUG_H

#include <linux/notifier.h>

/* A notifier gets one of these with the struct ib_device, and may sleep. */
enum kcmping_hotplug_event {
	KCMPING_HOTPLUG_COMING,		/* rdma_cm has not been told of it yet */
	KCMPING_HOTPLUG_READY,		/* rdma_cm has put its wildcard listeners on it */
	KCMPING_HOTPLUG_LEAVING,	/* every reference is put, and rdma_cm is told next */
	KCMPING_HOTPLUG_GONE,
};

void kcmping_hotplug_register(struct notifier_block *notifier);
void kcmping_hotplug_unregister(struct notifier_block *notifier);
bool kcmping_hotplug_is_settled(void);
bool kcmping_hotplug_all_have_ipv6(void);

int kcmping_hotplug_init(void);
void kcmping_hotplug_exit(void);

#endif
