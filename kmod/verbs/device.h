/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_DEVICE_H
#define KCMPING_VERBS_DEVICE_H

#include <rdma/ib_verbs.h>

#include "base/timeline.h"
#include "base/wait.h"
#include "verbs/port.h"

struct kcmping_device;

/*
 * A reference to a device. Its removal waits for every reference to be put, so the
 * holder may use the device until then, and must let go promptly once
 * kcmping_devref_is_gone().
 */
struct kcmping_devref {
	struct kcmping_device *device;
	struct ib_device *ibdev;
	u32 port;
	struct list_head node;

	/* If set, this is called under a spinlock for PORT_DOWN and the DEVICE events. */
	void (*notify)(struct kcmping_devref *dev, enum kcmping_event event);
};

/* The waiter is woken when a device comes or goes or gets a link, or an address may have moved. */
struct kcmping_device_watch {
	struct kcmping_waiter *waiter;
	atomic_t changed;	/* set each time, for the owner to clear */
	struct list_head node;
};

bool kcmping_devref_get(struct kcmping_devref *dev, struct ib_device *ibdev, u32 port);
bool kcmping_devref_get_next(struct kcmping_devref *dev, unsigned long *cursor);
void kcmping_devref_put(struct kcmping_devref *dev);
bool kcmping_devref_is_gone(const struct kcmping_devref *dev);
bool kcmping_devref_cm_is_dead(const struct kcmping_devref *dev);
const struct kcmping_port *kcmping_devref_port(const struct kcmping_devref *dev);

static inline const char *kcmping_devref_name(const struct kcmping_devref *dev)
{
	return dev_name(&dev->ibdev->dev);
}

enum ib_port_state kcmping_port_state(struct ib_device *ibdev, u32 port);
int kcmping_port_ifindex(struct ib_device *ibdev, u32 port);
void kcmping_devref_note_unroutable_mad(struct kcmping_devref *dev);
void kcmping_devices_restart_mads(void);

void kcmping_device_watch(struct kcmping_device_watch *watch, struct kcmping_waiter *waiter);
void kcmping_device_unwatch(struct kcmping_device_watch *watch);

int kcmping_devices_init(void);
void kcmping_devices_exit(void);

#endif
