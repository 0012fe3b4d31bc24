// SPDX-License-Identifier: GPL-2.0-only
/*
 * A server's side of one connection, from the request until it can be closed. It goes in
 * steps. Only a workload's own part may wait for the client, and not if it is threadless.
 */

#include "conn/goodbye.h"
#include "workload/ending.h"

/* A client that keeps sending does not get to keep a shared worker. */
#define POLLS_PER_STEP 16

/* Return 1 for a FINISH. */
static int take_messages(struct kcmping_worker *worker)
{
	struct kcmping_link *link = worker->link;
	const struct kcmping_recv_ctx *recv;
	int ret, type;

	for (;;) {
		ret = kcmping_link_peek(link, &recv);
		if (ret || !recv)
			return ret;
		type = kcmping_link_type(link, recv);
		if (type != KCMPING_MSG_START && type != KCMPING_MSG_FINISH)
			return kcmping_link_out_of_turn(link, recv);
		worker->starts += type == KCMPING_MSG_START;
		ret = kcmping_link_pop(link);
		if (ret || type == KCMPING_MSG_FINISH)
			return ret ?: 1;
	}
}

/* The server's part of a workload whose client does all the work, and says START and FINISH. */
int kcmping_worker_await_finish(struct kcmping_worker *worker)
{
	struct kcmping_link *link = worker->link;
	int i, ret;

	for (i = 0; i < POLLS_PER_STEP; i++) {
		ret = take_messages(worker);
		if (ret)
			return min(ret, 0);

		ret = kcmping_link_post(link) ?: kcmping_link_poll(link);
		if (ret < 0)
			return ret;
		if (!ret) {
			ret = kcmping_link_time_silence(link, &worker->silence, ktime_get());
			worker->again_at = worker->silence.probe_at;
			return ret ?: -EAGAIN;
		}
		worker->silence.start = 0;
	}

	worker->again_at = 0;
	return -EAGAIN;
}

static void begin(struct kcmping_worker *worker)
{
	struct kcmping_result *result = worker->meter.result;
	struct kcmping_link *link = worker->link;
	const struct kcmping_test *test = &link->test;
	bool cycle = kcmping_test_counts_connections(test);

	link->err.phase = KCMPING_PHASE_ACCEPT;
	kcmping_baseline_start(&result->baseline, &link->id->dev);
	if (!test->is_queue)
		atomic_inc(&result->transferring);
	if (kcmping_workload_of(test)->threadless)
		link->rank = test->index;
	else
		kcmping_worker_place(worker, min_t(u32, test->connections, KCMPING_MAX_THREADS));
	worker->may_leave = cycle || test->endless || link->info.peer.foreign;
	if (cycle)
		kcmping_meter_start(&worker->meter, 0);
}

/* Return -EAGAIN until the test is over, and then how it ended. */
static int run_test(struct kcmping_worker *worker)
{
	struct kcmping_link *link = worker->link;
	const struct kcmping_workload *workload = kcmping_workload_of(&link->test);
	int ret;

	if (worker->stage == KCMPING_SERVE_BEGIN) {
		begin(worker);
		worker->stage = KCMPING_SERVE_ACCEPT;
		ret = workload->attach ? workload->attach(worker) : 0;
		if (ret)
			return ret;
	}

	if (worker->stage == KCMPING_SERVE_ACCEPT) {
		ret = kcmping_link_accept(link, &worker->again_at);
		if (ret)
			return ret;
		if (!kcmping_test_counts_connections(&link->test))
			kcmping_baseline_await(&worker->meter.result->baseline);
		worker->stage = KCMPING_SERVE_TEST;
	}
	return workload->server(worker);
}

/* Return whether the client has been sent a report, and will now disconnect. */
static bool conclude(struct kcmping_worker *worker, bool finished)
{
	struct kcmping_meter *meter = &worker->meter;
	struct kcmping_link *link = worker->link;

	/* An I/O queue carries no report. Its failure goes into that of its control link. */
	if (link->test.is_queue) {
		kcmping_result_fail(meter->result, &link->err);
		return false;
	}

	if (finished)
		WRITE_ONCE(meter->result->got_finish, true);
	kcmping_worker_judge_end(worker);
	if (kcmping_test_counts_connections(&link->test) && !link->err.reason)
		kcmping_meter_add(meter, 0, 0);
	kcmping_meter_stop(meter);
	return kcmping_worker_report(worker);
}

static bool is_due(const struct kcmping_worker *worker)
{
	return !ktime_before(ktime_get(), worker->again_at);
}

/* Only the client's own last message can still fail the run. */
static bool awaits_disconnect(struct kcmping_worker *worker)
{
	struct kcmping_link *link = worker->link;

	if (!kcmping_link_take_events(link) && !kcmping_waiter_stopped(worker->waiter)) {
		if (!is_due(worker))
			return true;
		link->warning = "the client never disconnected: its DREQ may have been lost";
	}
	kcmping_link_find_peer_error(link);
	return false;
}

/* Destroying the id would answer the DREQ, so it has to be kept. */
static bool withholds_drep(const struct kcmping_worker *worker)
{
	const struct kcmping_link *link = worker->link;

	return link->test.fault == KCMPING_FAULT_NO_DREP && link->id->disconnected &&
	       !kcmping_devref_is_gone(&link->id->dev) && !kcmping_waiter_stopped(worker->waiter) &&
	       !is_due(worker);
}

static void enter_stage(struct kcmping_worker *worker, enum kcmping_serve_stage stage, u64 ns)
{
	worker->stage = stage;
	worker->again_at = kcmping_deadline(ns);
}

static bool step(struct kcmping_worker *worker)
{
	u64 drep_delay = worker->link->test.fault_delay;
	int ret;

	if (worker->stage <= KCMPING_SERVE_TEST) {
		ret = run_test(worker);
		if (ret == -EAGAIN)
			return true;
		if (conclude(worker, !ret))
			enter_stage(worker, KCMPING_SERVE_DISCONNECT, worker->settings->timeout);
		else
			enter_stage(worker, KCMPING_SERVE_DREP, drep_delay);
	}

	if (worker->stage == KCMPING_SERVE_DISCONNECT) {
		if (awaits_disconnect(worker))
			return true;
		enter_stage(worker, KCMPING_SERVE_DREP, drep_delay);
	}
	return withholds_drep(worker);
}

/**
 * kcmping_worker_serve() - do all that can be done for worker->link now
 * @worker: a server's; each call may come from another thread, but one at a time
 *
 * Return: true if this is to be called again when the worker's waiter is woken, and by
 * worker->again_at at the latest. false once the link is to be closed.
 */
bool kcmping_worker_serve(struct kcmping_worker *worker)
{
	struct kcmping_meter *meter = &worker->meter;
	bool again;

	if (meter->running)
		kcmping_cpu_resume(&meter->cpu);
	again = step(worker);
	if (meter->running)
		kcmping_cpu_pause(&meter->cpu);
	return again;
}
