// SPDX-License-Identifier: GPL-2.0-only
/* A file for each setting, with its range. base/settings.c has the defaults. */

#include <linux/module.h>

#include "control/setting.h"

#define SECOND		((u64)NSEC_PER_SEC)
#define DAY		(24 * 3600 * SECOND)
#define MIN_WAIT	(SECOND / 100)

/* configfs does not tell a handler which file it is called for, so each needs its own. */
#define NAMED(id, name, field, ...)								\
static const struct kcmping_setting setting_##id = {						\
	name, offsetof(struct kcmping_settings, field),						\
	sizeof_field(struct kcmping_settings, field), __VA_ARGS__				\
};												\
static ssize_t show_##id(struct config_item *item, char *page)					\
{												\
	return kcmping_setting_show(item, &setting_##id, page);					\
}												\
static ssize_t store_##id(struct config_item *item, const char *page, size_t count)		\
{												\
	return kcmping_setting_store(item, &setting_##id, page, count);				\
}												\
static struct configfs_attribute attr_##id = {							\
	.ca_name = name, .ca_mode = 0644, .ca_owner = THIS_MODULE,				\
	.show = show_##id, .store = store_##id,							\
}

#define SETTING(id, field, ...)		NAMED(id, #id, field, __VA_ARGS__)
#define AUTO(id, field, type, min, max)	SETTING(id, field, type, min, max, true)
#define FLAG(id, field)			SETTING(id, field, KCMPING_NUMBER, 0, 1)
#define WORD(id, field, words) \
	SETTING(id, field, KCMPING_WORD, 0, ARRAY_SIZE(words) - 1, false, words)

WORD(role, role, kcmping_role_names);
WORD(cm, cm.kind, kcmping_cm_names);
SETTING(address, cm.address, KCMPING_ADDRESS);
SETTING(source, cm.source, KCMPING_ADDRESS);
AUTO(port, cm.port, KCMPING_PORT, 1, U16_MAX);
SETTING(timeout, timeout, KCMPING_SECONDS, MIN_WAIT, DAY);
SETTING(cpus, cpus, KCMPING_CPUS);
AUTO(max_memory, max_memory, KCMPING_SIZE, KCMPING_MIN_MEMORY, 1024ULL * SZ_1G);
SETTING(budget, budget, KCMPING_DEVICE);

WORD(workload, test.workload, kcmping_workload_names);
SETTING(op, test.op, KCMPING_WORD, 0, KCMPING_NR_OPS - 1, true, kcmping_op_names);
AUTO(size, test.size, KCMPING_SIZE, 1, KCMPING_MAX_SIZE);
AUTO(count, test.count, KCMPING_NUMBER, 0, KCMPING_MAX_COUNT);
AUTO(duration, test.duration, KCMPING_SECONDS, 0, KCMPING_MAX_DURATION);
SETTING(warmup, test.warmup, KCMPING_SECONDS, 0, KCMPING_MAX_WARMUP);
SETTING(interval, interval, KCMPING_SECONDS, 0, DAY);
AUTO(depth, depth, KCMPING_NUMBER, 1, KCMPING_MAX_DEPTH);
SETTING(qps, qps, KCMPING_NUMBER, 1, KCMPING_MAX_THREADS);
FLAG(bidir, test.bidir);
FLAG(reverse, test.reverse);
FLAG(verify, test.verify);
WORD(reg, test.per_io, kcmping_reg_names);
WORD(invalidate, test.invalidate, kcmping_invalidate_names);
SETTING(offset, test.offset, KCMPING_NUMBER, 0, KCMPING_MAX_OFFSET);
WORD(wait, test.wait, kcmping_wait_names);
NAMED(max_inline, "inline", test.max_inline, KCMPING_SIZE, 0, KCMPING_MAX_INLINE, true);
AUTO(chain, test.chain, KCMPING_NUMBER, 1, KCMPING_MAX_CHAIN);
AUTO(signal, test.signal, KCMPING_NUMBER, 1, KCMPING_MAX_DEPTH);
SETTING(parallel, parallel, KCMPING_NUMBER, 1, KCMPING_MAX_THREADS);
FLAG(hold, hold);
FLAG(more, test.more);
WORD(fault, test.fault, kcmping_fault_names);
SETTING(fault_at, test.fault_at, KCMPING_NUMBER, 0, U32_MAX);
SETTING(fault_delay, test.fault_delay, KCMPING_SECONDS, NSEC_PER_MSEC, 60 * SECOND);

AUTO(tos, cm.tos, KCMPING_NUMBER, 0, U8_MAX);
AUTO(mtu, cm.mtu, KCMPING_POWER_OF_2, 256, 4096);
SETTING(retry_count, cm.retry_count, KCMPING_NUMBER, 0, 7);
SETTING(rnr_retry, cm.rnr_retry, KCMPING_NUMBER, 0, 7);
SETTING(rnr_timer, cm.rnr_timer, KCMPING_NUMBER, 0, 31);
SETTING(ack_timeout, cm.ack_timeout, KCMPING_NUMBER, 1, 31);
AUTO(cm_timeout, cm.cm_timeout, KCMPING_NUMBER, 8, 24);
AUTO(cm_retries, cm.cm_retries, KCMPING_NUMBER, 0, 15);
SETTING(interface, cm.interface, KCMPING_DEVICE);
SETTING(device, cm.device, KCMPING_DEVICE);
AUTO(device_port, cm.device_port, KCMPING_NUMBER, 1, U8_MAX);
AUTO(gid_index, cm.gid_index, KCMPING_NUMBER, 0, U16_MAX);
AUTO(service_id, cm.service_id, KCMPING_HEX, 1, U64_MAX - 1);
SETTING(dgid, cm.dgid, KCMPING_GID);
AUTO(pkey, cm.pkey, KCMPING_HEX, 1, U16_MAX);

SETTING(max_clients, max_clients, KCMPING_NUMBER, 1, 4096);
SETTING(idle_timeout, idle_timeout, KCMPING_SECONDS, MIN_WAIT, DAY);
SETTING(allow, allow, KCMPING_PREFIXES);
FLAG(once, once);
WORD(notify, notify, kcmping_notify_names);

struct configfs_attribute *const kcmping_settings_attrs[] = {
	&attr_role, &attr_cm, &attr_address, &attr_source, &attr_port, &attr_timeout,
	&attr_cpus, &attr_workload, &attr_op, &attr_size, &attr_count, &attr_duration,
	&attr_warmup, &attr_interval, &attr_depth, &attr_qps, &attr_bidir, &attr_reverse,
	&attr_verify, &attr_reg, &attr_invalidate, &attr_offset, &attr_wait, &attr_max_inline,
	&attr_chain, &attr_signal, &attr_parallel, &attr_hold, &attr_more, &attr_fault,
	&attr_fault_at, &attr_fault_delay, &attr_tos, &attr_mtu, &attr_retry_count,
	&attr_rnr_retry, &attr_rnr_timer, &attr_ack_timeout, &attr_cm_timeout, &attr_cm_retries,
	&attr_device, &attr_device_port, &attr_gid_index, &attr_service_id, &attr_dgid,
	&attr_pkey, &attr_max_clients, &attr_max_memory, &attr_idle_timeout, &attr_allow,
	&attr_once, &attr_notify, &attr_interface, &attr_budget, NULL
};
