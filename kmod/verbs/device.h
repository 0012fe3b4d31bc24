/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_DEVICE_H
#define KCMPING_VERBS_DEVICE_H

#include <rdma/ib_verbs.h>

#include "base/timeline.h"
#include "base/wait.h"

struct kcmping_device;

/*
 * A claim on a device. Its removal waits for every claim to be released, so
 * the holder may use the device until then, and must let go promptly once
 * kcmping_hold_is_gone().
 */
struct kcmping_hold {
	struct kcmping_device *device;
	struct ib_device *ibdev;
	u32 port;
	struct list_head node;

	/* Optional. Hears of PORT_DOWN and DEVICE_REMOVED, under a spinlock. */
	void (*notify)(struct kcmping_hold *hold, enum kcmping_event event);
};

/* Has its waiter woken whenever a device comes or goes, or gets a link or an address. */
struct kcmping_device_watch {
	struct kcmping_waiter *waiter;
	struct list_head node;
};

/* What a port can do, as far as tests care. */
struct kcmping_caps {
	const char *name;
	u32 max_wrs;
	u32 max_cqes;
	u32 max_message;
	u32 max_mr_bytes;	/* 0 if there is no fast registration */
	bool atomics;
	bool read_with_inv;
};

bool kcmping_hold_take(struct kcmping_hold *hold, struct ib_device *ibdev, u32 port);
bool kcmping_hold_take_next(struct kcmping_hold *hold, unsigned long *cursor);
void kcmping_hold_release(struct kcmping_hold *hold);
bool kcmping_hold_is_gone(const struct kcmping_hold *hold);
bool kcmping_hold_cm_is_dead(const struct kcmping_hold *hold);
void kcmping_hold_caps(const struct kcmping_hold *hold, struct kcmping_caps *caps);

static inline const char *kcmping_hold_name(const struct kcmping_hold *hold)
{
	return dev_name(&hold->ibdev->dev);
}

enum ib_port_state kcmping_port_state(struct ib_device *ibdev, u32 port);
int kcmping_port_ifindex(struct ib_device *ibdev, u32 port);
void kcmping_devices_restart_mads(void);

void kcmping_device_watch(struct kcmping_device_watch *watch, struct kcmping_waiter *waiter);
void kcmping_device_unwatch(struct kcmping_device_watch *watch);

int kcmping_devices_init(void);
void kcmping_devices_exit(void);

#endif
