// SPDX-License-Identifier: GPL-2.0-only
/* The words for a test's choices, and which choices go together. */

#include <linux/stddef.h>

#include "base/test.h"

const char *const kcmping_cm_names[] = { "rdma_cm", "ib_cm" };
const char *const kcmping_workload_names[] = { "ping", "lat", "bw", "connect", "reg" };
const char *const kcmping_op_names[] = { "send", "write", "read", "atomic" };
const char *const kcmping_wait_names[] = { "auto", "poll", "event", "softirq", "workqueue" };
const char *const kcmping_reg_names[] = { "once", "per-io" };
const char *const kcmping_invalidate_names[] = { "local", "send", "read", "both" };
const char *const kcmping_notify_names[] = { "off", "event", "receive", "both" };
const char *const kcmping_established_by_names[] = { "", "rtu", "event", "receive", "mpa" };
const char *const kcmping_fault_names[] = {
	"none", "corrupt", "stale", "shift", "swap",
	"no_rtu", "delay_rtu", "no_drep", "delay_accept", "reject",
};

static const char *stream_conflict(const struct kcmping_test *test)
{
	if (test->op == KCMPING_ATOMIC && test->size != KCMPING_ATOMIC_SIZE)
		return "size: must be 8 for an atomic";
	if (test->op == KCMPING_ATOMIC && test->offset % KCMPING_ATOMIC_SIZE)
		return "offset: must be a multiple of 8 for an atomic";
	if (test->bidir && test->reverse)
		return "reverse: cannot be combined with bidir";
	if (test->invalidate & KCMPING_INV_SEND && test->op == KCMPING_SEND)
		return "invalidate: op=send gives the peer no key to invalidate";
	if (test->invalidate & KCMPING_INV_READ && test->op != KCMPING_READ)
		return "invalidate: READ_WITH_INV needs op=read";
	return NULL;
}

const char *kcmping_test_reg_conflict(const struct kcmping_test *test)
{
	return test->invalidate && !test->per_io ? "invalidate: needs reg=per-io" : NULL;
}

/*
 * Return why fields that are each in range cannot go together, or NULL. A
 * user's settings and a peer's request both pass through here.
 */
const char *kcmping_test_conflict(const struct kcmping_test *test)
{
	const char *conflict = kcmping_test_reg_conflict(test);

	if (conflict)
		return conflict;
	if (kcmping_test_damages_data(test) && !test->verify)
		return "fault: damaged data is only noticed by ping, or with verify";
	if (test->workload != KCMPING_BW && (test->bidir || test->reverse))
		return "workload: only bw has a choice of direction";
	if (kcmping_test_is_stream(test))
		return stream_conflict(test);
	if (test->size > KCMPING_MAX_PING_SIZE)
		return "size: must be 1 to 1M for ping and reg";
	return NULL;
}
