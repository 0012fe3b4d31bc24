// SPDX-License-Identifier: GPL-2.0-only
/* The words for the choices that settings offer. */

#include "base/settings.h"

const char *const kcmping_role_names[] = { "client", "server" };
const char *const kcmping_cm_names[] = { "rdma_cm", "ib_cm" };
const char *const kcmping_op_names[] = { "send", "write", "read", "atomic" };
const char *const kcmping_wait_names[] = { "auto", "poll", "event", "softirq", "workqueue" };
const char *const kcmping_profile_names[] = { "nvme", "nfs" };
const char *const kcmping_reg_names[] = { "once", "per-io" };
const char *const kcmping_invalidate_names[] = { "local", "send", "read", "both" };
const char *const kcmping_notify_names[] = { "off", "event", "receive", "both" };
const char *const kcmping_established_by_names[] = { "", "rtu", "event", "receive", "mpa" };
const char *const kcmping_fault_names[] = {
	"none", "corrupt", "stale", "shift", "swap",
	"no_rtu", "delay_rtu", "no_drep", "delay_accept", "reject",
};

const char *const kcmping_workload_names[] = {
#define WORKLOAD(name) #name,
#include "base/workload_list.h"
#undef WORKLOAD
};
