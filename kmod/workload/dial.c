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

static int connect(struct kcmping_worker *worker)
{
	struct kcmping_conn *conn = worker->conn;
	struct kcmping_test *test = &conn->test;
	int ret;

	kcmping_worker_prepare(worker);
	ret = kcmping_workload_plan(test, KCMPING_CLIENT, &conn->id->hold, &conn->plan, &conn->err);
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
