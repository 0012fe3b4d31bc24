/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_COUNTERS_H
#define KCMPING_VERBS_COUNTERS_H

#include <linux/workqueue.h>

#include "base/deltas.h"
#include "verbs/device.h"

/* All the retry and error counters of a port, or their deltas. It is freed with kfree(). */
struct kcmping_reading {
	u8 counted;		/* enum kcmping_counted */
	u32 count;
	char device[KCMPING_COUNTER_NAME_LEN];
	struct kcmping_counter counters[];
};

/*
 * A port's counters as they were when a run began. This holds no reference to the device,
 * which may therefore be gone by the time that they are read again.
 */
struct kcmping_baseline {
	struct ib_device *ibdev;	/* set once, by the first thread to get there */
	u32 index;			/* tells the device from a later one at the same address */
	u32 port;
	struct mutex lock;		/* covers setting those three, and the next two */
	struct kcmping_reading *latest;
	ktime_t latest_at;
	struct work_struct work;
	struct kcmping_reading *reading;
};

void kcmping_baseline_init(struct kcmping_baseline *baseline);
void kcmping_baseline_destroy(struct kcmping_baseline *baseline);
void kcmping_baseline_start(struct kcmping_baseline *baseline, const struct kcmping_devref *dev);
void kcmping_baseline_await(struct kcmping_baseline *baseline);
struct kcmping_reading *kcmping_baseline_deltas(struct kcmping_baseline *baseline);

void kcmping_reading_digest(const struct kcmping_reading *reading, struct kcmping_deltas *deltas);

#endif
