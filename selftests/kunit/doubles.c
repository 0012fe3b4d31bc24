// SPDX-License-Identifier: GPL-2.0-only
/* Stand-ins for sysfs, the devices and the two CMs. */

#include "base/wire.h"
#include "cm/backend.h"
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

void kcmping_status_changed(void)
{
	atomic_inc(&unit_world.changes);
}

bool kcmping_hold_take(struct kcmping_hold *hold, struct ib_device *ibdev, u32 port)
{
	return false;
}

bool kcmping_hold_is_gone(const struct kcmping_hold *hold)
{
	return false;
}

void kcmping_hold_release(struct kcmping_hold *hold)
{
}

void kcmping_device_watch(struct kcmping_device_watch *watch, struct kcmping_waiter *waiter)
{
}

void kcmping_device_unwatch(struct kcmping_device_watch *watch)
{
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

static int double_listen(struct kcmping_cm_listener *listener, struct kcmping_error *err)
{
	return unit_world.cannot_listen ? kcmping_cm_fail_listen(listener, -EADDRINUSE, err) : 0;
}

static void double_unlisten(struct kcmping_cm_listener *listener)
{
}

const struct kcmping_cm_ops kcmping_rdma_cm_ops = {
	.id_size	= sizeof(struct kcmping_cm_id),
	.listener_size	= sizeof(struct kcmping_cm_listener),
	.reject		= double_reject,
	.notify		= double_succeed,
	.disconnect	= double_succeed,
	.close		= double_close,
	.listen		= double_listen,
	.unlisten	= double_unlisten,
};

/* No case chooses it. */
const struct kcmping_cm_ops kcmping_ib_cm_ops;
