// SPDX-License-Identifier: GPL-2.0-only
/* Results: state, verdict, and what each connection leaves behind. */

#include "base/status.h"
#include "workload/workload.h"

const char *const kcmping_state_names[] = {
	"idle", "listening", "connecting", "running", "stopping", "passed", "failed", "cancelled",
};

static int alloc_for_client(struct kcmping_result *result)
{
	result->in_effect = kmemdup(result->settings, sizeof(*result->in_effect), GFP_KERNEL);
	result->rtt = kvzalloc(sizeof(*result->rtt), GFP_KERNEL);
	result->samples = kvcalloc(KCMPING_SAMPLES, sizeof(*result->samples), GFP_KERNEL);
	if (!result->in_effect || !result->rtt || !result->samples)
		return -ENOMEM;
	if (!kcmping_test_counts_connections(&result->settings->test))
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
	kcmping_baseline_init(&result->baseline);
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
	return alloc_for_client(result);
}

void kcmping_result_destroy(struct kcmping_result *result)
{
	kcmping_baseline_destroy(&result->baseline);
	kfree(result->counters);
	kfree(result->in_effect);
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

/* Threads that a stop has given up waiting for run on after the verdict. */
static bool has_verdict(const struct kcmping_result *result)
{
	return result->summary.state >= KCMPING_STATE_PASSED;
}

/* Threads that are stopped because one failed have nothing to add; damaged data always has. */
static int gravity(const struct kcmping_error *err)
{
	if (err->reason == KCMPING_CORRUPT)
		return 3;
	return kcmping_is_cancellation(err->reason) && !err->last_word ? 1 : 2 * !!err->reason;
}

/* The peer's reason for leaving says more than the news that it has left. */
static bool supersedes(const struct kcmping_error *new, const struct kcmping_error *old)
{
	if (new->last_word && old->reason == KCMPING_PEER_GONE && !old->last_word)
		return true;
	return gravity(new) > gravity(old);
}

/* Keep the first of the gravest errors. */
void kcmping_result_fail(struct kcmping_result *result, const struct kcmping_error *err)
{
	mutex_lock(&result->lock);
	if (!has_verdict(result) && supersedes(err, &result->summary.err))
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

static void blame_lease(struct kcmping_result *result)
{
	struct kcmping_error *err = &result->summary.err;

	lockdep_assert_held(&result->lock);

	if (!has_verdict(result) && err->reason == KCMPING_CANCELLED && !err->from_peer &&
	    READ_ONCE(result->lease_expired)) {
		err->reason = KCMPING_LEASE_EXPIRED;
		strscpy(err->message, "stopped because its lease was not renewed",
			sizeof(err->message));
	}
}

/* What the verdict would be now. Return how many operations have been completed. */
u64 kcmping_result_verdict(struct kcmping_result *result, struct kcmping_error *verdict)
{
	u64 ops;

	mutex_lock(&result->lock);
	blame_lease(result);
	*verdict = result->summary.err;
	ops = result->summary.counts.ops;
	mutex_unlock(&result->lock);
	return ops;
}

/* Record how the port's counters have risen so far. Copy that to @rises, unless it is NULL. */
void kcmping_result_read_counters(struct kcmping_result *result, struct kcmping_rises *rises)
{
	struct kcmping_reading *reading = kcmping_baseline_rises(&result->baseline);

	mutex_lock(&result->lock);
	swap(result->counters, reading);
	kcmping_reading_digest(result->counters, &result->summary.rises);
	if (rises)
		*rises = result->summary.rises;
	mutex_unlock(&result->lock);
	kfree(reading);
}

/* Give the verdict, once all the threads are done and have let go of everything. */
void kcmping_result_conclude(struct kcmping_result *result)
{
	enum kcmping_reason reason;

	mutex_lock(&result->lock);
	blame_lease(result);
	reason = result->summary.err.reason;
	mutex_unlock(&result->lock);

	WRITE_ONCE(result->phase, KCMPING_PHASE_NONE);
	if (kcmping_is_cancellation(reason))
		kcmping_result_advance(result, KCMPING_STATE_CANCELLED);
	else if (reason)
		kcmping_result_advance(result, KCMPING_STATE_FAILED);
	else
		kcmping_result_advance(result, KCMPING_STATE_PASSED);
}

/* @test is the first thread's, and has only its share of the count. */
static void update_in_effect(struct kcmping_settings *in_effect,
			     const struct kcmping_link_info *info, const struct kcmping_test *test)
{
	u64 count = in_effect->test.count;

	in_effect->test = *test;
	in_effect->test.count = count;
	if (test->segment)
		in_effect->depth = DIV_ROUND_UP(test->window, kcmping_test_segments(test));

	/* A server that ignores the request's has chosen for this end, and its timer is unknown. */
	if (!test->sets_rnr && info->has_qp && info->qp.has_retry_timers) {
		in_effect->cm.rnr_retry = info->qp.rnr_retry;
		in_effect->cm.rnr_timer = KCMPING_AUTO;
	}
}

void kcmping_result_describe(struct kcmping_result *result, const struct kcmping_link_info *info,
			     const struct kcmping_test *test)
{
	mutex_lock(&result->lock);
	result->summary.info = *info;
	result->summary.has_test = true;
	result->summary.test = *test;
	if (result->in_effect)
		update_in_effect(result->in_effect, info, test);
	mutex_unlock(&result->lock);
}

static void add_phases(struct kcmping_result *result, const struct kcmping_link *link)
{
	struct kcmping_summary *summary = &result->summary;

	kcmping_for_each_timed_phase(phase) {
		if (!link->phase_ns[phase])
			continue;
		summary->phase_sum[phase] += link->phase_ns[phase];
		summary->phase_count[phase]++;
		if (result->phases)
			kcmping_hist_add(&result->phases[phase], link->phase_ns[phase]);
	}
}

static void add_report(struct kcmping_summary *summary, const struct kcmping_report *report)
{
	summary->has_report = true;
	summary->peer_ops += report->ops;
	summary->peer_bytes += report->bytes;
	kcmping_cpu_merge(&summary->peer_cpu, &report->cpu);
}

static u64 total_rise(const struct kcmping_rises *rises)
{
	u64 i, total = rises->known + rises->omitted;

	for (i = 0; i < rises->count; i++)
		total += rises->counters[i].value;
	return total;
}

/* @link is closed. The @first of a run stands for all in its description and timeline. */
void kcmping_result_add_link(struct kcmping_result *result, const struct kcmping_link *link,
			     bool first)
{
	struct kcmping_summary *summary = &result->summary;
	bool cycles = kcmping_test_counts_connections(&link->test);

	mutex_lock(&result->lock);
	add_phases(result, link);
	if (link->has_report && !cycles)
		add_report(summary, &link->report);
	/* Each connection may bring the server's counters, and the latest have risen most. */
	if (!result->parent && total_rise(&link->report.rises) > total_rise(&summary->peer_rises))
		summary->peer_rises = link->report.rises;
	if (cycles && link->err.reason && !kcmping_is_cancellation(link->err.reason))
		summary->failures[link->err.reason]++;
	if (link->warning)
		summary->warning = link->warning;

	if (first) {
		summary->info = link->info;
		result->timeline = link->timeline;
		kcmping_timeline_merge(&result->timeline, link->report.moments,
				       link->has_report ? link->report.nr_moments : 0);
	}
	mutex_unlock(&result->lock);

	kcmping_result_fail(result, &link->err);
}

void kcmping_result_open_client(struct kcmping_result *client)
{
	mutex_lock(&client->parent->lock);
	client->parent->active_clients++;
	mutex_unlock(&client->parent->lock);
}

/* Each cycle of a connect test ends in a disconnect, so none of those shows the test's end. */
static void expect_end(struct kcmping_result *client)
{
	const struct kcmping_test *test = &client->summary.test;
	struct kcmping_error *err = &client->summary.err;

	if (!kcmping_test_counts_connections(test) || !test->says_goodbye || client->heard_end ||
	    err->reason)
		return;
	err->phase = KCMPING_PHASE_FINISH;
	kcmping_fail(err, KCMPING_PEER_GONE, "the client left without saying that it had finished");
}

/* Give a client's verdict and file it with its server. No thread uses it any more. */
void kcmping_result_close_client(struct kcmping_result *client)
{
	struct kcmping_result *server = client->parent;

	expect_end(client);
	kcmping_result_conclude(client);

	mutex_lock(&server->lock);
	server->clients[server->nr_clients++ % KCMPING_KEPT_CLIENTS] = client->summary;
	server->active_clients--;
	mutex_unlock(&server->lock);
	kcmping_status_changed();
}
