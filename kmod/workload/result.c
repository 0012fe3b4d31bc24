// SPDX-License-Identifier: GPL-2.0-only
/* Results: state, verdict, and what each connection leaves behind. */

#include "base/status.h"
#include "workload/result.h"

const char *const kcmping_state_names[] = {
	"idle", "listening", "connecting", "running", "stopping", "passed", "failed", "cancelled",
};

static int alloc_for_client(struct kcmping_result *result, enum kcmping_workload_kind workload)
{
	result->rtt = kvzalloc(sizeof(*result->rtt), GFP_KERNEL);
	result->samples = kvcalloc(KCMPING_SAMPLES, sizeof(*result->samples), GFP_KERNEL);
	if (!result->rtt || !result->samples)
		return -ENOMEM;
	if (workload != KCMPING_CONNECT)
		return 0;

	result->phases = kvcalloc(KCMPING_NR_TIMED_PHASES, sizeof(*result->phases), GFP_KERNEL);
	return result->phases ? 0 : -ENOMEM;
}

/* @result starts out zeroed, and is to be destroyed even if this fails. With a parent it cannot. */
int kcmping_result_init(struct kcmping_result *result, const struct kcmping_settings *settings,
			struct kcmping_result *parent)
{
	struct kcmping_summary *summary = &result->summary;

	mutex_init(&result->lock);
	result->settings = settings;
	result->parent = parent;
	result->created = ktime_get();
	summary->start_time = ktime_get_real_ns();
	if (parent)
		return 0;

	if (settings->role == KCMPING_SERVER) {
		summary->info.local = settings->cm.address;
		result->clients = kvcalloc(KCMPING_KEPT_CLIENTS, sizeof(*summary), GFP_KERNEL);
		return result->clients ? 0 : -ENOMEM;
	}

	summary->has_test = true;
	summary->test = settings->test;
	summary->info.remote = settings->cm.address;
	return alloc_for_client(result, settings->test.workload);
}

void kcmping_result_destroy(struct kcmping_result *result)
{
	kvfree(result->clients);
	kvfree(result->phases);
	kvfree(result->samples);
	kvfree(result->rtt);
	mutex_destroy(&result->lock);
}

enum kcmping_state kcmping_result_state(struct kcmping_result *result)
{
	enum kcmping_state state;

	mutex_lock(&result->lock);
	state = result->summary.state;
	mutex_unlock(&result->lock);
	return state;
}

enum kcmping_reason kcmping_result_reason(struct kcmping_result *result)
{
	enum kcmping_reason reason;

	mutex_lock(&result->lock);
	reason = result->summary.err.reason;
	mutex_unlock(&result->lock);
	return reason;
}

/* The only way that a state changes. A move backwards, or from a verdict, is ignored. */
void kcmping_result_advance(struct kcmping_result *result, enum kcmping_state state)
{
	enum kcmping_state *current_state = &result->summary.state;
	bool moves;

	mutex_lock(&result->lock);
	moves = state > *current_state && *current_state < KCMPING_STATE_PASSED;
	if (moves)
		*current_state = state;
	mutex_unlock(&result->lock);

	if (moves && !result->parent)
		kcmping_status_changed();
}

static bool is_cancellation(enum kcmping_reason reason)
{
	return reason == KCMPING_CANCELLED || reason == KCMPING_LEASE_EXPIRED;
}

/* Threads that are stopped because one failed have nothing to add; damaged data always has. */
static int gravity(enum kcmping_reason reason)
{
	if (reason == KCMPING_CORRUPT)
		return 3;
	return is_cancellation(reason) ? 1 : 2 * !!reason;
}

/* Keep the first of the gravest errors. */
void kcmping_result_fail(struct kcmping_result *result, const struct kcmping_error *err)
{
	mutex_lock(&result->lock);
	if (gravity(err->reason) > gravity(result->summary.err.reason))
		result->summary.err = *err;
	mutex_unlock(&result->lock);
}

/* For a failure that belongs to no connection. */
int kcmping_result_fail_call(struct kcmping_result *result, int errno, const char *what)
{
	struct kcmping_error err = {};
	int ret = kcmping_fail_call(&err, errno, what);

	kcmping_result_fail(result, &err);
	return ret;
}

/* Give the verdict, once all the threads are done and have let go of everything. */
void kcmping_result_conclude(struct kcmping_result *result)
{
	struct kcmping_error *err = &result->summary.err;
	enum kcmping_reason reason;

	mutex_lock(&result->lock);
	if (err->reason == KCMPING_CANCELLED && READ_ONCE(result->lease_expired)) {
		err->reason = KCMPING_LEASE_EXPIRED;
		strscpy(err->message, "stopped because its lease was not renewed",
			sizeof(err->message));
	}
	reason = err->reason;
	mutex_unlock(&result->lock);

	WRITE_ONCE(result->phase, KCMPING_PHASE_NONE);
	if (is_cancellation(reason))
		kcmping_result_advance(result, KCMPING_STATE_CANCELLED);
	else if (reason)
		kcmping_result_advance(result, KCMPING_STATE_FAILED);
	else
		kcmping_result_advance(result, KCMPING_STATE_PASSED);
}

void kcmping_result_describe(struct kcmping_result *result, const struct kcmping_conn_info *info,
			     const struct kcmping_test *test)
{
	mutex_lock(&result->lock);
	result->summary.info = *info;
	result->summary.has_test = true;
	result->summary.test = *test;
	mutex_unlock(&result->lock);
}

static void add_phases(struct kcmping_result *result, const struct kcmping_conn *conn)
{
	struct kcmping_summary *summary = &result->summary;

	kcmping_for_each_timed_phase(phase) {
		if (!conn->phase_ns[phase])
			continue;
		summary->phase_sum[phase] += conn->phase_ns[phase];
		summary->phase_count[phase]++;
		if (result->phases)
			kcmping_hist_add(&result->phases[phase], conn->phase_ns[phase]);
	}
}

static void add_report(struct kcmping_summary *summary, const struct kcmping_report *report)
{
	summary->has_report = true;
	summary->peer_ops += report->ops;
	summary->peer_bytes += report->bytes;
	kcmping_cpu_merge(&summary->peer_cpu, &report->cpu);
}

/* @conn is closed. The @first of a run stands for all in its description and timeline. */
void kcmping_result_add_conn(struct kcmping_result *result, const struct kcmping_conn *conn,
			     bool first)
{
	struct kcmping_summary *summary = &result->summary;
	bool cycles = conn->test.workload == KCMPING_CONNECT;

	mutex_lock(&result->lock);
	add_phases(result, conn);
	if (conn->has_report && !cycles)
		add_report(summary, &conn->report);
	if (cycles && conn->err.reason && !is_cancellation(conn->err.reason))
		summary->failures[conn->err.reason]++;
	if (conn->warning)
		summary->warning = conn->warning;

	if (first) {
		summary->info = conn->info;
		result->timeline = conn->timeline;
		kcmping_timeline_merge(&result->timeline, conn->report.moments,
				       conn->has_report ? conn->report.nr_moments : 0);
	}
	mutex_unlock(&result->lock);

	kcmping_result_fail(result, &conn->err);
}

void kcmping_result_open_client(struct kcmping_result *client)
{
	mutex_lock(&client->parent->lock);
	client->parent->active_clients++;
	mutex_unlock(&client->parent->lock);
}

/* Give a client's verdict and file it with its server. No thread uses it any more. */
void kcmping_result_close_client(struct kcmping_result *client)
{
	struct kcmping_result *server = client->parent;

	kcmping_result_conclude(client);

	mutex_lock(&server->lock);
	server->clients[server->nr_clients++ % KCMPING_KEPT_CLIENTS] = client->summary;
	server->active_clients--;
	mutex_unlock(&server->lock);
	kcmping_status_changed();
}
