/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_IO_GROUP_H
#define KCMPING_WORKLOAD_IO_GROUP_H

#include <linux/ktime.h>
#include <linux/list.h>
#include <linux/mutex.h>

#include "workload/counts.h"

struct kcmping_io_served {
	struct kcmping_counts counts;
	u64 warmup_ops;
};

/* A server's queues for one client, which last as long as its control link does. */
struct kcmping_io_group {
	struct mutex lock;			/* covers all this; outside a queue's lock */
	struct list_head targets;
	struct kcmping_io_served left;		/* by the queues that have gone */
	const struct kcmping_worker *control;	/* only compared; NULL until there is one */
	ktime_t ended;				/* 0 until the control link has */
	bool passed;
};

static inline void kcmping_io_group_init(struct kcmping_io_group *group)
{
	mutex_init(&group->lock);
	INIT_LIST_HEAD(&group->targets);
}

#endif
