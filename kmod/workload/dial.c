// SPDX-License-Identifier: GPL-2.0-only
/* Making a client thread's connection: resolve, fit the test to the device, connect. */

#include "workload/ending.h"

static void describe(struct kcmping_worker *worker)
{
	struct kcmping_conn *conn = worker->conn;

	if (worker->first) {
		kcmping_conn_describe(conn);
		kcmping_result_describe(worker->meter.result, &conn->info, &conn->test);
	}
}

/* Besides each thread's cycle, a connect test has its witness open. */
static u32 open_at_once(const struct kcmping_worker *worker)
{
	const struct kcmping_test *test = &worker->conn->test;

	if (test->held)
		return test->connections;
	return worker->barrier->count + kcmping_test_counts_connections(test);
}

static int claim_memory(struct kcmping_worker *worker)
{
	struct kcmping_conn *conn = worker->conn;
	struct kcmping_need need = {
		.id = conn->id,
		.connections = open_at_once(worker),
		.test = &conn->test,
		.plan = &conn->plan,
	};

	return kcmping_claim_conn(worker->claim, &need, &conn->queue.charge, &conn->err);
}

static int connect(struct kcmping_worker *worker)
{
	struct kcmping_conn *conn = worker->conn;
	struct kcmping_test *test = &conn->test;
	int ret;

	kcmping_worker_prepare(worker);
	ret = claim_memory(worker);
	if (ret)
		return ret;

	describe(worker);
	ret = kcmping_conn_connect(conn);
	if (ret)
		return ret;

	test->chain = min(test->chain, test->window);
	test->signal = min(test->signal, test->window);
	test->max_inline = conn->queue.sq.max_inline;
	return 0;
}

/* Make worker->conn. It is to be hung up even if this fails, unless it is NULL. */
int kcmping_worker_dial(struct kcmping_worker *worker)
{
	const struct kcmping_settings *settings = worker->settings;
	struct kcmping_result *result = worker->meter.result;
	struct kcmping_conn *conn;
	int ret;

	conn = kcmping_conn_create(settings, worker->waiter, NULL);
	worker->conn = conn;
	if (!conn)
		return kcmping_result_fail_call(result, -ENOMEM, "allocate a connection");

	conn->shown_phase = &result->phase;
	conn->test = settings->test;
	conn->test.index = worker->index;
	conn->test.count = worker->count;
	conn->test.segment = conn->test.size;
	conn->test.window = settings->depth;

	/* Checked here too, since an address that fails at once leads to no wait. */
	ret = kcmping_conn_check(conn) ?: kcmping_conn_resolve(conn) ?: connect(worker);
	describe(worker);
	if (!ret)
		kcmping_result_advance(result, KCMPING_STATE_RUNNING);
	return ret;
}
