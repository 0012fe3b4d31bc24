// SPDX-License-Identifier: GPL-2.0-only
/* What happens around every workload, on a client's thread and on a server's. */

#include "base/thread.h"
#include "conn/parting.h"
#include "workload/ending.h"

const struct kcmping_workload *const kcmping_workloads[KCMPING_NR_WORKLOADS] = {
#define WORKLOAD(name) &kcmping_##name##_workload,
#include "base/workload_list.h"
#undef WORKLOAD
};

#if IS_ENABLED(CONFIG_KUNIT)
EXPORT_SYMBOL_GPL(kcmping_workloads);
#endif

int kcmping_workload_plan(struct kcmping_test *test, enum kcmping_role role,
			  const struct kcmping_hold *hold, struct kcmping_plan *plan,
			  struct kcmping_error *err)
{
	struct kcmping_caps caps;

	kcmping_hold_caps(hold, &caps);
	return kcmping_workload_of(test)->plan(test, role, &caps, plan, err);
}

/* The last to arrive wakes them all. */
void kcmping_barrier_arrive(struct kcmping_barrier *barrier)
{
	u32 i;

	if (atomic_dec_and_test(&barrier->missing))
		for (i = 0; i < barrier->count; i++)
			kcmping_waiter_wake(barrier->waiters[i]);
}

/* Before its queues are allocated, so that they too are near the device. */
void kcmping_worker_place(struct kcmping_worker *worker, bool alone)
{
	if (!worker->placed)
		kcmping_thread_place(&worker->settings->cpus,
				     ibdev_to_node(worker->conn->id->hold.ibdev), worker->index,
				     alone);
	worker->placed = true;
}

/* Client: for each connection, between finding its device and the timed phases that follow. */
void kcmping_worker_prepare(struct kcmping_worker *worker)
{
	struct kcmping_baseline *baseline = &worker->meter.result->baseline;
	struct kcmping_conn *conn = worker->conn;

	conn->test.says_goodbye = true;
	conn->test.sets_rnr = true;
	conn->test.rnr_retry = conn->id->rnr_retry;
	conn->test.rnr_timer = conn->id->rnr_timer;

	if (!worker->placed) {
		kcmping_baseline_start(baseline, &conn->id->hold);
		kcmping_baseline_await(baseline);
	}
	kcmping_worker_place(worker, worker->barrier->count == 1);
}

/* Close @conn, add it to the result and free it. Return why it failed, if it did. */
enum kcmping_reason kcmping_worker_hang_up(struct kcmping_worker *worker,
					   struct kcmping_conn *conn, bool first)
{
	struct kcmping_meter *meter = &worker->meter;
	enum kcmping_reason reason;
	u64 cycle = 0;

	if (conn->err.reason)
		kcmping_conn_hear_out(conn);
	reason = conn->err.reason;
	kcmping_conn_close(conn);
	worker->unanswered |= !!conn->warning;
	kcmping_result_add_conn(meter->result, conn, first);

	if (!reason && kcmping_test_counts_connections(&conn->test) && !kcmping_conn_is_server(conn)) {
		kcmping_for_each_timed_phase(phase)
			cycle += conn->phase_ns[phase];
		kcmping_meter_add_timed(meter, 0, 0, cycle, ktime_get());
	}
	kcmping_conn_free(conn);
	return reason;
}

/* A run only passes if it went to its end, and both ends tell the same story. */
static int compare_counts(struct kcmping_worker *worker)
{
	struct kcmping_conn *conn = worker->conn;
	const struct kcmping_test *test = &conn->test;
	u64 ops = worker->meter.total.ops;

	if (!test->duration && ops != test->count * (1 + test->bidir))
		return kcmping_fail(&conn->err, KCMPING_PROTOCOL,
				    "the server ended the run after %llu operations", ops);
	if (conn->has_report && kcmping_workload_of(test)->unit != KCMPING_UNIT_LOCAL &&
	    conn->report.ops != ops)
		return kcmping_fail(&conn->err, KCMPING_PROTOCOL,
				    "the server counted %llu operations, and the client %llu",
				    conn->report.ops, ops);
	return 0;
}

static int run_client(struct kcmping_worker *worker)
{
	const struct kcmping_workload *workload = kcmping_workload_of(&worker->settings->test);
	int ret;

	if (workload->unit == KCMPING_UNIT_CONNECTION) {
		ret = workload->client(worker);
		kcmping_meter_stop(&worker->meter);
		return ret;
	}

	ret = kcmping_worker_dial(worker) ?: workload->client(worker);
	kcmping_meter_stop(&worker->meter);
	if (!worker->conn)
		return ret;

	if (!ret)
		ret = kcmping_conn_finish(worker->conn) ?: compare_counts(worker);
	if (ret)
		kcmping_worker_give_up(worker, worker->conn);
	kcmping_worker_hang_up(worker, worker->conn, worker->first);
	return ret;
}

/* A client thread's whole life. An error means that the other threads should stop too. */
int kcmping_worker_run_client(struct kcmping_worker *worker)
{
	struct kcmping_result *result = worker->meter.result;
	int ret = run_client(worker);

	if (atomic_inc_return(&result->ended) == worker->barrier->count)
		kcmping_result_read_counters(result, NULL);
	return ret;
}

/* A server's part where the client does all the work, and says only START and FINISH. */
int kcmping_worker_await_finish(struct kcmping_worker *worker)
{
	const struct kcmping_arrival *arrival;
	struct kcmping_conn *conn = worker->conn;
	int ret, type;

	do {
		ret = kcmping_conn_receive(conn, &arrival);
		if (ret)
			return ret;
		type = kcmping_conn_type(conn, arrival);
		if (type != KCMPING_MSG_START && type != KCMPING_MSG_FINISH)
			return kcmping_conn_out_of_turn(conn, arrival);
		ret = kcmping_conn_pop(conn);
	} while (!ret && type != KCMPING_MSG_FINISH);
	return ret;
}

/* Destroying the id would answer the DREQ, so it has to be kept. */
static void withhold_drep(struct kcmping_conn *conn)
{
	ktime_t until = kcmping_deadline(conn->test.fault_delay);

	while (!kcmping_hold_is_gone(&conn->id->hold) && !kcmping_wait(conn->waiter, until))
		;
}

/* A server thread's life, up to where worker->conn is to be hung up. */
void kcmping_worker_run_server(struct kcmping_worker *worker)
{
	struct kcmping_result *result = worker->meter.result;
	struct kcmping_meter *meter = &worker->meter;
	struct kcmping_conn *conn = worker->conn;
	const struct kcmping_test *test = &conn->test;
	bool cycle = kcmping_test_counts_connections(test);

	kcmping_baseline_start(&result->baseline, &conn->id->hold);
	atomic_inc(&result->transferring);
	kcmping_worker_place(worker, cycle || test->connections == 1);
	worker->may_leave = cycle || test->endless || conn->info.peer.foreign;
	if (cycle)
		kcmping_meter_start(meter, 0);
	if (!kcmping_conn_accept(conn)) {
		if (!cycle)
			kcmping_baseline_await(&result->baseline);
		if (!kcmping_workload_of(test)->server(worker))
			WRITE_ONCE(result->heard_end, true);
	}

	kcmping_worker_judge_end(worker);
	if (cycle && !conn->err.reason)
		kcmping_meter_add(meter, 0, 0);
	kcmping_meter_stop(meter);

	kcmping_worker_report(worker);
	if (test->fault == KCMPING_FAULT_NO_DREP && conn->id->disconnected)
		withhold_drep(conn);
}
