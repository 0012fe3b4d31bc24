// SPDX-License-Identifier: GPL-2.0-only
/* Whole connections, from resolving the address to destroying the QP. */

#include "workload/ending.h"

static int connect_plan(struct kcmping_test *test, enum kcmping_role role,
			const struct kcmping_port *port, struct kcmping_plan *plan,
			struct kcmping_error *err)
{
	kcmping_plan_small(test, plan);
	plan->cycles = true;
	/* There can be thousands of these, with nothing to poll for. */
	if (role == KCMPING_SERVER && test->wait <= KCMPING_WAIT_POLL)
		test->wait = KCMPING_WAIT_EVENT;
	return 0;
}

struct cycler {
	struct kcmping_worker *worker;
	struct list_head held;
	struct kcmping_link *first;
	struct kcmping_link *control;	/* stays open, to exchange verdicts and counters */
	int fatal;
};

/* Other failures are counted, and the next cycle may do better. */
static bool ends_run(enum kcmping_reason reason)
{
	return reason == KCMPING_CANCELLED || reason == KCMPING_DEVICE_REMOVED ||
	       reason == KCMPING_DEVICE_ERROR || reason == KCMPING_UNSUPPORTED ||
	       reason == KCMPING_LIMIT;
}

/* The run's first connection also fetches the server's timeline, outside the timed phases. */
static void close_link(struct cycler *cycler, struct kcmping_link *link, bool await_drep)
{
	bool first = link == cycler->first;

	if (first)
		cycler->first = NULL;
	if (link == cycler->control) {
		cycler->control = NULL;
		atomic_dec(&cycler->worker->meter.result->controls);
		kcmping_worker_end_cycles(cycler->worker, link);
	} else if (first && !link->err.reason) {
		kcmping_link_finish(link);
	}
	if (ends_run(kcmping_worker_close(cycler->worker, link, first, await_drep)))
		cycler->fatal = -EIO;
}

/* Poll a held link. If it has not failed, its next completion or event will wake this thread. */
static bool has_failed(struct kcmping_link *link)
{
	const struct kcmping_recv_ctx *recv;

	return kcmping_link_look(link, &recv);
}

/* Close the held connections that have failed, or @all. Return when the next RTU is due. */
static ktime_t close_held(struct cycler *cycler, bool all)
{
	struct kcmping_link *link, *next;
	ktime_t due = KCMPING_FOREVER;

	list_for_each_entry_safe(link, next, &cycler->held, node) {
		if (has_failed(link) || all) {
			list_del(&link->node);
			/* A silent server is not waited for thousands of times over. */
			close_link(cycler, link, !cycler->worker->lost_drep);
			/* Closing may have consumed a wake-up that was for another link. */
			kcmping_waiter_wake(cycler->worker->waiter);
		} else if (link->rtu_due) {
			due = min(due, link->rtu_due);
		}
		cond_resched();
	}
	return due;
}

/*
 * The first thread keeps a control connection. So does any thread that connects while the
 * run has none: the first may be far behind, and the server must hear of a stop meanwhile.
 */
static bool claim_control(struct kcmping_worker *worker)
{
	atomic_t *controls = &worker->meter.result->controls;

	if (worker->index)
		return !atomic_cmpxchg(controls, 0, 1);
	atomic_inc(controls);
	return true;
}

/*
 * Make one connection, and close it or keep it open. One that is kept sends START. That
 * stops the server from dropping it as idle, and establishes it if its RTU was lost.
 */
static void run_cycle(struct cycler *cycler)
{
	struct kcmping_worker *worker = cycler->worker;
	int ret = kcmping_worker_connect(worker);
	struct kcmping_link *link = worker->link;

	if (!link) {
		cycler->fatal = ret;
		return;
	}
	if (worker->first)
		cycler->first = link;
	worker->first = false;

	if (!ret && link->test.says_goodbye && !cycler->control && claim_control(worker))
		cycler->control = link;

	if (!ret && (worker->settings->test.held || link == cycler->control) &&
	    !kcmping_link_announce(link)) {
		kcmping_cm_park(link->id);
		list_add_tail(&link->node, &cycler->held);
		return;
	}

	/*
	 * If a held link's device is lost, this thread is stopped. Close the failed held
	 * links first, so that the verdict is that loss, and not this link's "stopped".
	 */
	if (kcmping_waiter_stopped(worker->waiter))
		close_held(cycler, false);
	close_link(cycler, link, true);
}

/* Keep the connections open until every thread has made its share, and then for @duration. */
static void hold(struct cycler *cycler, u64 duration)
{
	struct kcmping_worker *worker = cycler->worker;
	ktime_t until = KCMPING_FOREVER, due;

	kcmping_barrier_arrive(worker->barrier);
	do {
		due = close_held(cycler, false);
		if (until == KCMPING_FOREVER && kcmping_barrier_is_open(worker->barrier))
			until = kcmping_deadline(duration);
	} while (!cycler->fatal && !list_empty(&cycler->held) &&
		 kcmping_wait(worker->waiter, min(until, due)) != -ECANCELED &&
		 ktime_before(ktime_get(), until));
}

static int connect_client(struct kcmping_worker *worker)
{
	const struct kcmping_settings *settings = worker->settings;
	u64 duration = settings->test.held ? 0 : settings->test.duration, tries = 0;
	struct cycler cycler = { .worker = worker };

	INIT_LIST_HEAD(&cycler.held);
	kcmping_meter_start(&worker->meter, 0);
	do {
		run_cycle(&cycler);
		if (!settings->test.held)
			close_held(&cycler, false);
		cond_resched();
	} while (!cycler.fatal && !kcmping_is_over(++tries, worker->count, worker->meter.begin,
						   duration, ktime_get()));

	if (!cycler.fatal)
		hold(&cycler, settings->test.held ? settings->test.duration : 0);
	close_held(&cycler, true);
	return cycler.fatal;
}

const struct kcmping_workload kcmping_connect_workload = {
	.settings	= KCMPING_FOR_CONNECTIONS,
	.unit		= KCMPING_UNIT_CONNECTION,
	.defaults	= { .count = 100 },
	.max_size	= SZ_1M,
	.max_depth	= 1,
	.threadless	= true,
	.plan		= connect_plan,
	.client		= connect_client,
	.server		= kcmping_worker_await_finish,
};
