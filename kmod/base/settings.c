// SPDX-License-Identifier: GPL-2.0-only
/* Defaults, and what "auto" comes to. */

#include <linux/minmax.h>
#include <linux/random.h>

#include "base/budget.h"
#include "base/settings.h"

/* rping's port; ib_cm takes the next, since the two cannot share one. */
#define DEFAULT_PORT		7174

/* rdma_cm has these built in. */
#define DEFAULT_CM_TIMEOUT	20
#define DEFAULT_CM_RETRIES	15

#define DEFAULT_DEPTH		128
#define DEFAULT_BYTES_IN_FLIGHT	SZ_8M

const char *const kcmping_role_names[] = { "client", "server" };

static const struct kcmping_settings defaults = {
	.cm = {
		.port		= KCMPING_AUTO,
		.tos		= KCMPING_AUTO,
		.mtu		= KCMPING_AUTO,
		.retry_count	= 7,
		.rnr_retry	= 7,
		/* The CM's own choice, 0, stalls a QP for 655 ms on one RNR NAK. */
		.rnr_timer	= 12,
		/* rdma_cm's own choice depends on the kernel. */
		.ack_timeout	= 17,
		.cm_timeout	= KCMPING_AUTO,
		.cm_retries	= KCMPING_AUTO,
		.device_port	= KCMPING_AUTO,
		.gid_index	= KCMPING_AUTO,
		.service_id	= KCMPING_AUTO64,
		.pkey		= KCMPING_AUTO,
	},
	/* Longer than a card retries for, so that its verdict comes first. rxe never stops. */
	.timeout	= 30ULL * NSEC_PER_SEC,
	.max_memory	= KCMPING_AUTO64,
	.test = {
		.op		= KCMPING_AUTO,
		.size		= KCMPING_AUTO,
		.chain		= KCMPING_AUTO,
		.signal		= KCMPING_AUTO,
		.max_inline	= KCMPING_AUTO,
		.fault_at	= 1,
		.fault_delay	= NSEC_PER_SEC,
		.count		= KCMPING_AUTO64,
		.duration	= KCMPING_AUTO64,
		.warmup		= 100 * NSEC_PER_MSEC,
	},
	.depth		= KCMPING_AUTO,
	.qps		= 1,
	.parallel	= 1,
	.max_clients	= 128,
	.idle_timeout	= 30ULL * NSEC_PER_SEC,
	.notify		= KCMPING_NOTIFY_BOTH,
};

static const struct {
	u32 op;
	u32 size;
	u64 count;
	u64 duration;
} workload_defaults[KCMPING_NR_WORKLOADS] = {
	[KCMPING_PING]		= { .size = 64 },
	[KCMPING_LAT]		= { .op = KCMPING_SEND, .size = 64, .count = 1000 },
	[KCMPING_BW]		= { .op = KCMPING_WRITE, .size = SZ_64K,
				    .duration = 5ULL * NSEC_PER_SEC },
	[KCMPING_CONNECT]	= { .count = 100 },
	[KCMPING_REG]		= { .size = SZ_64K, .duration = 5ULL * NSEC_PER_SEC },
};

void kcmping_settings_init(struct kcmping_settings *settings)
{
	*settings = defaults;
}

u32 kcmping_settings_port(const struct kcmping_settings *settings)
{
	const struct kcmping_cm_params *cm = &settings->cm;

	return cm->port == KCMPING_AUTO ? DEFAULT_PORT + cm->kind : cm->port;
}

u32 kcmping_settings_threads(const struct kcmping_settings *settings)
{
	return settings->test.workload == KCMPING_CONNECT ? settings->parallel : settings->qps;
}

static const char *rdma_cm_conflict(const struct kcmping_cm_params *cm)
{
	if (cm->cm_timeout != KCMPING_AUTO)
		return "cm_timeout: needs cm=ib_cm";
	if (cm->cm_retries != KCMPING_AUTO)
		return "cm_retries: needs cm=ib_cm";
	if (cm->service_id != KCMPING_AUTO64)
		return "service_id: needs cm=ib_cm";
	if (kcmping_by_gid(cm))
		return "dgid: needs cm=ib_cm";
	if (cm->pkey != KCMPING_AUTO)
		return "pkey: needs cm=ib_cm";
	return NULL;
}

static void drop_what_does_not_apply(struct kcmping_settings *settings)
{
	struct kcmping_test *test = &settings->test;

	if (!kcmping_test_is_stream(test)) {
		test->op = KCMPING_AUTO;
		test->verify = test->workload == KCMPING_PING;
		settings->qps = 1;
	}
	if (test->workload != KCMPING_BW) {
		test->bidir = false;
		test->reverse = false;
	}
	if (test->workload == KCMPING_CONNECT || test->workload == KCMPING_REG) {
		test->per_io = false;
		test->invalidate = KCMPING_INV_LOCAL;
	}
	if (test->workload == KCMPING_CONNECT)
		test->size = KCMPING_AUTO;
	else
		settings->hold = false;
	if (test->workload != KCMPING_BW && test->workload != KCMPING_REG)
		settings->depth = 1;
}

static void resolve_length(struct kcmping_settings *settings)
{
	struct kcmping_test *test = &settings->test;

	if (test->count == KCMPING_AUTO64 && (test->duration == KCMPING_AUTO64 || settings->hold))
		test->count = workload_defaults[test->workload].count;
	else if (test->count != KCMPING_AUTO64 && test->duration == KCMPING_AUTO64)
		test->duration = 0;

	if (test->count == KCMPING_AUTO64)
		test->count = 0;
	if (test->duration == KCMPING_AUTO64)
		test->duration = workload_defaults[test->workload].duration;
	test->endless = !test->count && !test->duration;
	test->held = settings->hold;

	/* A thread with nothing to do would take its count of 0 for "no limit". */
	if (test->count) {
		settings->qps = min_t(u64, settings->qps, test->count);
		settings->parallel = min_t(u64, settings->parallel, test->count);
	}

	if (test->workload != KCMPING_CONNECT)
		test->connections = settings->qps;
	else if (test->count <= U32_MAX && (!test->duration || settings->hold))
		test->connections = test->count;
}

static void resolve_test(struct kcmping_settings *settings)
{
	struct kcmping_test *test = &settings->test;

	drop_what_does_not_apply(settings);
	resolve_length(settings);

	if (test->op == KCMPING_AUTO)
		test->op = workload_defaults[test->workload].op;
	if (test->size == KCMPING_AUTO)
		test->size = test->op == KCMPING_ATOMIC ? KCMPING_ATOMIC_SIZE :
			     workload_defaults[test->workload].size;
	if (settings->depth == KCMPING_AUTO)
		settings->depth = clamp_t(u32, DEFAULT_BYTES_IN_FLIGHT / test->size, 2,
					  DEFAULT_DEPTH);

	/* Withheld for good means: until this client has stopped waiting for it. */
	if (test->fault == KCMPING_FAULT_NO_DREP)
		test->fault_delay = min(settings->timeout + NSEC_PER_SEC, KCMPING_MAX_FAULT_DELAY);
	test->client_id = get_random_u64();
}

static const char *client_conflict(const struct kcmping_settings *settings)
{
	const struct kcmping_cm_params *cm = &settings->cm;
	const struct kcmping_test *test = &settings->test;

	if (kcmping_addr_is_any(&cm->address))
		return "address: a client needs the server's address, or its dgid";
	if (kcmping_addr_is_set(&cm->source) &&
	    cm->source.sa.sa_family != cm->address.sa.sa_family)
		return "source: must be of the same family as the server's address";
	if (settings->hold && (!test->count || test->count > KCMPING_MAX_HELD))
		return "count: must be 1 to 16384 with hold";
	return kcmping_test_conflict(test);
}

/*
 * Turn a copy of a job's settings into those of one run. What depends on the
 * device stays "auto". Return why they contradict each other, or NULL.
 */
const char *kcmping_settings_resolve(struct kcmping_settings *settings)
{
	struct kcmping_cm_params *cm = &settings->cm;
	const char *conflict = cm->kind == KCMPING_RDMA_CM ? rdma_cm_conflict(cm) : NULL;

	if (conflict)
		return conflict;
	if (kcmping_by_gid(cm) && settings->role == KCMPING_CLIENT) {
		if (kcmping_addr_is_set(&cm->address) || kcmping_addr_is_set(&cm->source))
			return "dgid: takes the place of address and source, which must be empty";
		cm->address = cm->dgid;
	}

	cm->port = kcmping_settings_port(settings);
	kcmping_addr_set_port(&cm->address, cm->port);
	if (cm->cm_timeout == KCMPING_AUTO)
		cm->cm_timeout = DEFAULT_CM_TIMEOUT;
	if (cm->cm_retries == KCMPING_AUTO)
		cm->cm_retries = DEFAULT_CM_RETRIES;
	settings->auto_memory = settings->max_memory == KCMPING_AUTO64;
	if (settings->auto_memory)
		settings->max_memory = kcmping_budget_default();
	if (settings->role == KCMPING_SERVER)
		return kcmping_test_reg_conflict(&settings->test);

	resolve_test(settings);
	return client_conflict(settings);
}
