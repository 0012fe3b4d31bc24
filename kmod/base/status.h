/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_STATUS_H
#define KCMPING_BASE_STATUS_H

#include <linux/kobject.h>

/* Things that "rdma resource" cannot show, counted so that a leak is seen. */
enum kcmping_live {
	KCMPING_LIVE_IDS,
	KCMPING_LIVE_QUERIES,
	KCMPING_LIVE_GIDS,
	KCMPING_LIVE_THREADS,
	KCMPING_LIVE_CONNECTIONS,
	KCMPING_LIVE_BUFFERS,
	KCMPING_LIVE_LEFTOVERS,
	KCMPING_LIVE_MEMORY_KIB,
	KCMPING_NR_LIVE
};

void kcmping_live_inc(enum kcmping_live what);
void kcmping_live_dec(enum kcmping_live what);
void kcmping_live_set(enum kcmping_live what, int count);

void kcmping_status_changed(void);
int kcmping_status_add(struct kobj_attribute *attr);
void kcmping_status_remove(struct kobj_attribute *attr);

int kcmping_status_init(void);
void kcmping_status_exit(void);

#endif
