// SPDX-License-Identifier: GPL-2.0-only
/* Making a client thread's connection: resolve, fit the test to the device, connect. */

#include "workload/ending.h"

static void describe(struct kcmping_worker *worker)
{
	struct kcmping_link *link = worker->link;

	if (worker->first) {
		kcmping_link_describe(link);
		kcmping_result_describe(worker->meter.result, &link->info, &link->test);
	}
}

/* Besides each thread's cycle, a connect test has one or two control connections open. */
static u32 open_at_once(const struct kcmping_worker *worker, const struct kcmping_test *test)
{
	u32 threads = worker->barrier->count;

	if (test->held || !kcmping_test_counts_connections(test))
		return test->connections;
	return threads + min(threads, 2U);
}

/* Return a new link for the thread's test, which the caller must close; or NULL. */
struct kcmping_link *kcmping_worker_add_link(struct kcmping_worker *worker, u32 index)
{
	const struct kcmping_settings *settings = worker->settings;
	struct kcmping_link *link = kcmping_link_create(settings, worker->waiter, NULL);

	if (!link)
		return NULL;

	link->shown_phase = &worker->meter.result->phase;
	link->test = settings->test;
	link->test.index = index;
	link->test.count = worker->count;
	link->test.segment = link->test.size;
	link->test.window = settings->depth;
	return link;
}

/* Find the device, fit the test to it, and set aside the memory. */
int kcmping_worker_plan_link(struct kcmping_worker *worker, struct kcmping_link *link)
{
	struct kcmping_need need = {
		.id = link->id,
		.connections = open_at_once(worker, &link->test),
		.test = &link->test,
		.plan = &link->plan,
	};
	/* Checked here too, since an address that fails at once leads to no wait. */
	int ret = kcmping_link_check(link) ?: kcmping_link_resolve(link);

	if (ret)
		return ret;

	kcmping_worker_prepare(worker, link);
	return kcmping_reservation_add_link(worker->resv, &need, &link->charge, &link->err);
}

static int connect(struct kcmping_worker *worker)
{
	struct kcmping_link *link = worker->link;
	struct kcmping_test *test = &link->test;
	int ret;

	describe(worker);
	ret = kcmping_link_connect(link);
	if (ret)
		return ret;

	test->chain = min(test->chain, test->window);
	test->signal = min(test->signal, test->window);
	test->max_inline = link->qp.sq.max_inline;
	return 0;
}

/* Make worker->link. Unless it is NULL, the caller must close it, even if this fails. */
int kcmping_worker_connect(struct kcmping_worker *worker)
{
	struct kcmping_result *result = worker->meter.result;
	int ret;

	worker->link = kcmping_worker_add_link(worker, worker->index);
	if (!worker->link)
		return kcmping_result_fail_call(result, -ENOMEM, "allocate a connection");

	ret = kcmping_worker_plan_link(worker, worker->link) ?: connect(worker);
	describe(worker);
	if (!ret)
		kcmping_result_advance(result, KCMPING_STATE_RUNNING);
	return ret;
}
