// SPDX-License-Identifier: GPL-2.0-only
/* Whole connections, from resolving the address to destroying the QP. */

#include "workload/ending.h"

static int connect_plan(struct kcmping_test *test, enum kcmping_role role,
			const struct kcmping_caps *caps, struct kcmping_plan *plan,
			struct kcmping_error *err)
{
	kcmping_plan_small(test, plan);
	/* There can be thousands of these, with nothing to poll for. */
	if (role == KCMPING_SERVER && test->wait <= KCMPING_WAIT_POLL)
		test->wait = KCMPING_WAIT_EVENT;
	return 0;
}

struct dialler {
	struct kcmping_worker *worker;
	struct list_head held;
	struct kcmping_conn *first;
	struct kcmping_conn *witness;	/* held to the end, to exchange verdicts and counters */
	int fatal;
};

/* Other failures are counted, and the next cycle may do better. */
static bool ends_run(enum kcmping_reason reason)
{
	return reason == KCMPING_CANCELLED || reason == KCMPING_DEVICE_REMOVED ||
	       reason == KCMPING_UNSUPPORTED || reason == KCMPING_LIMIT;
}

/* The run's first connection also fetches the server's timeline, outside the timed phases. */
static void hang_up(struct dialler *dialler, struct kcmping_conn *conn)
{
	bool first = conn == dialler->first;

	if (first)
		dialler->first = NULL;
	if (conn == dialler->witness) {
		dialler->witness = NULL;
		kcmping_worker_end_cycles(dialler->worker, conn);
	} else if (first && !conn->err.reason) {
		kcmping_conn_finish(conn);
	}
	if (ends_run(kcmping_worker_hang_up(dialler->worker, conn, first)))
		dialler->fatal = -EIO;
}

/* A doze that is already over polls, and has the next completion wake this thread. */
static bool has_failed(struct kcmping_conn *conn)
{
	const struct kcmping_arrival *arrival;

	return kcmping_conn_doze(conn, 0) || kcmping_conn_check(conn) ||
	       kcmping_conn_peek(conn, &arrival);
}

/* Hang up the held connections that have failed, or @all. Return when the next RTU is due. */
static ktime_t sweep(struct dialler *dialler, bool all)
{
	struct kcmping_conn *conn, *next;
	ktime_t due = KCMPING_FOREVER;

	list_for_each_entry_safe(conn, next, &dialler->held, node) {
		if (has_failed(conn) || all) {
			/* A silent server is not waited for thousands of times over. */
			conn->impatient = dialler->worker->unanswered;
			list_del(&conn->node);
			hang_up(dialler, conn);
			/* Its waits may have taken a wake-up that was for an earlier one. */
			kcmping_waiter_wake(dialler->worker->waiter);
		} else if (conn->rtu_due) {
			due = min(due, conn->rtu_due);
		}
		cond_resched();
	}
	return due;
}

/* A held connection says START, so that the server neither drops it nor lacks its RTU. */
static void dial(struct dialler *dialler)
{
	struct kcmping_worker *worker = dialler->worker;
	int ret = kcmping_worker_dial(worker);
	struct kcmping_conn *conn = worker->conn;

	if (!conn) {
		dialler->fatal = ret;
		return;
	}
	if (worker->first)
		dialler->first = conn;
	worker->first = false;

	if (!ret && conn->test.says_goodbye && !worker->index && !dialler->witness)
		dialler->witness = conn;

	if (!ret && (worker->settings->test.held || conn == dialler->witness) &&
	    !kcmping_conn_announce(conn)) {
		kcmping_cm_park(conn->id);
		list_add_tail(&conn->node, &dialler->held);
		return;
	}

	/* If a removal is why, the held ones know it, and the first error is the verdict. */
	if (kcmping_waiter_stopped(worker->waiter))
		sweep(dialler, false);
	hang_up(dialler, conn);
}

/* Until every thread has made its share, and then for @duration. */
static void hold(struct dialler *dialler, u64 duration)
{
	struct kcmping_worker *worker = dialler->worker;
	ktime_t until = KCMPING_FOREVER, due;

	kcmping_barrier_arrive(worker->barrier);
	do {
		due = sweep(dialler, false);
		if (until == KCMPING_FOREVER && kcmping_barrier_is_open(worker->barrier))
			until = kcmping_deadline(duration);
	} while (!dialler->fatal && !list_empty(&dialler->held) &&
		 kcmping_wait(worker->waiter, min(until, due)) != -ECANCELED &&
		 ktime_before(ktime_get(), until));
}

static int connect_client(struct kcmping_worker *worker)
{
	const struct kcmping_settings *settings = worker->settings;
	u64 duration = settings->test.held ? 0 : settings->test.duration, tries = 0;
	struct dialler dialler = { .worker = worker };

	INIT_LIST_HEAD(&dialler.held);
	kcmping_meter_start(&worker->meter, 0);
	do {
		dial(&dialler);
		if (!settings->test.held)
			sweep(&dialler, false);
		cond_resched();
	} while (!dialler.fatal && !kcmping_is_over(++tries, worker->count, worker->meter.begin,
						    duration, ktime_get()));

	if (!dialler.fatal)
		hold(&dialler, settings->test.held ? settings->test.duration : 0);
	sweep(&dialler, true);
	return dialler.fatal;
}

const struct kcmping_workload kcmping_connect_workload = {
	.settings	= KCMPING_FOR_CONNECTIONS,
	.unit		= KCMPING_UNIT_CONNECTION,
	.defaults	= { .count = 100 },
	.max_depth	= 1,
	.plan		= connect_plan,
	.client		= connect_client,
	.server		= kcmping_worker_await_finish,
};
