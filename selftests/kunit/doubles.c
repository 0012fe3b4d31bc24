// SPDX-License-Identifier: GPL-2.0-only
/* Stand-ins for sysfs, the devices and the two CMs. */

#include "base/wire.h"
#include "cm/rdma_listen.h"
#include "cm/reaper.h"
#include "unit.h"

struct unit_world unit_world;

void kcmping_live_inc(enum kcmping_live what)
{
	atomic_inc(&unit_world.live[what]);
}

void kcmping_live_dec(enum kcmping_live what)
{
	atomic_dec(&unit_world.live[what]);
}

void kcmping_live_set(enum kcmping_live what, int count)
{
	atomic_set(&unit_world.live[what], count);
}

void kcmping_status_changed(void)
{
	atomic_inc(&unit_world.changes);
}

bool kcmping_devref_get(struct kcmping_devref *dev, struct ib_device *ibdev, u32 port)
{
	return false;
}

bool kcmping_devref_is_gone(const struct kcmping_devref *dev)
{
	return false;
}

const struct kcmping_port *kcmping_devref_port(const struct kcmping_devref *dev)
{
	static const struct kcmping_port blank;

	return &blank;
}

bool kcmping_devref_cm_is_dead(const struct kcmping_devref *dev)
{
	return false;
}

void kcmping_devref_put(struct kcmping_devref *dev)
{
}

void kcmping_device_watch(struct kcmping_device_watch *watch, struct kcmping_waiter *waiter)
{
}

void kcmping_device_unwatch(struct kcmping_device_watch *watch)
{
}

void kcmping_closing_begin(struct kcmping_closing *closing)
{
}

void kcmping_closing_end(struct kcmping_closing *closing)
{
}

void kcmping_reaper_take(struct kcmping_leftover *leftover)
{
	leftover->await(leftover);
	leftover->free(leftover);
}

static int double_reject(struct kcmping_cm_id *id, const void *data, u8 len)
{
	const struct kcmping_wire_reject *wire = data;

	unit_world.rejects++;
	unit_world.reject_reason = wire->reason;
	return 0;
}

static void double_close(struct kcmping_cm_id *id)
{
	unit_world.closes++;
}

static int double_succeed(struct kcmping_cm_id *id)
{
	return 0;
}

int kcmping_cma_listen(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	return unit_world.cannot_listen ? kcmping_cm_fail_listen(listener, -EADDRINUSE, err) : 0;
}

int kcmping_cma_refresh(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	return 0;
}

void kcmping_cma_unlisten(struct kcmping_cm_listener *listener)
{
}

const struct kcmping_cm_ops kcmping_rdma_cm_ops = {
	.id_size	= sizeof(struct kcmping_cm_id),
	.listener_size	= sizeof(struct kcmping_cm_listener),
	.reject		= double_reject,
	.notify		= double_succeed,
	.disconnect	= double_succeed,
	.close		= double_close,
	.listen		= kcmping_cma_listen,
	.unlisten	= kcmping_cma_unlisten,
};

/* No case chooses it. */
const struct kcmping_cm_ops kcmping_ib_cm_ops;
