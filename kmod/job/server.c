// SPDX-License-Identifier: GPL-2.0-only
/* A server job: the listener's thread. */

#include "job/server.h"

/* A flood of requests must not keep the thread from a stop or from a device's removal. */
#define REQUESTS_PER_TURN 32

/*
 * Closing thousands of held connections takes seconds, and a stop does not wait for that.
 * It waits for the first so many, and for more until its time is up. Those go a few at a
 * time, which leaves a CPU for whoever has asked for the stop.
 */
#define FIRST_BATCH	256
#define LATER_BATCH	4
#define LAST_BATCH_NS	(400 * NSEC_PER_MSEC)

/*
 * File the clients by then, even if their connections are slow to close. The urgent ones
 * have told their clients, and the stop has not yet given the verdict itself.
 */
#define VERDICT_NS	(1200 * NSEC_PER_MSEC)

static void take_requests(struct kcmping_server *server)
{
	struct kcmping_run *run = server->run;
	struct kcmping_cm_id *id;
	int i;

	for (i = 0; i < REQUESTS_PER_TURN && !kcmping_waiter_stopped(run->thread.waiter); i++) {
		id = kcmping_cm_next_request(run->listener);
		if (!id)
			break;
		kcmping_server_admit(server, id);
		cond_resched();
	}

	/* More may be queued, and a request that waited for room may have taken a wake-up. */
	if (i)
		kcmping_waiter_wake(run->thread.waiter);
}

static void serve(struct kcmping_server *server, struct kcmping_error *err)
{
	struct kcmping_cm_listener *listener = server->run->listener;
	ktime_t next_expiry;

	while (!kcmping_cm_refresh(listener, err)) {
		take_requests(server);
		next_expiry = kcmping_sessions_reap(server);
		if (server->done)
			return;
		if (kcmping_wait(server->run->thread.waiter, next_expiry) == -ECANCELED) {
			kcmping_fail_cancelled(err);
			return;
		}
	}
}

/* Stop every urgent connection, and up to @others of the rest. */
static void stop_conns(struct kcmping_server *server, u32 others)
{
	struct kcmping_server_conn *conn, *next;

	list_for_each_entry_safe(conn, next, &server->conns, node) {
		if (!conn->urgent && !others--)
			break;
		list_del_init(&conn->node);
		server->nr_stopped++;
		kcmping_waiter_stop(conn->worker.waiter);
	}
}

/* Return whether they have all ended by @deadline. */
static bool await_stopped_conns(struct kcmping_server *server, ktime_t deadline)
{
	do
		kcmping_sessions_reap_conns(server);
	while (server->nr_stopped &&
	       !kcmping_wait_in_teardown(server->run->thread.waiter, deadline));
	return !server->nr_stopped;
}

/* Close the rest batch by batch. Begin none after @last_batch, and return by @deadline. */
static void close_conns(struct kcmping_server *server, ktime_t last_batch, ktime_t deadline)
{
	while (await_stopped_conns(server, deadline) && !list_empty(&server->conns) &&
	       ktime_before(ktime_get(), last_batch))
		stop_conns(server, LATER_BATCH);
}

static void shut_down(struct kcmping_server *server)
{
	struct kcmping_run *run = server->run;
	ktime_t start = ktime_get();

	/* Unlistening waits for its rejects to be sent, which running tests would slow down. */
	stop_conns(server, 0);
	kcmping_cm_unlisten(run->listener);

	stop_conns(server, FIRST_BATCH);
	close_conns(server, start + LAST_BATCH_NS, start + VERDICT_NS);
	if (kcmping_waiter_stopped(run->thread.waiter)) {
		kcmping_sessions_cancel(server);
		if (!list_empty(&server->conns))
			kcmping_run_conclude_early(run);
	}
	close_conns(server, KCMPING_FOREVER, KCMPING_FOREVER);
	kcmping_sessions_end(server);
	if (server->wq)
		destroy_workqueue(server->wq);
}

void kcmping_server_main(struct kcmping_thread *thread)
{
	struct kcmping_error err = { .phase = KCMPING_PHASE_LISTEN };
	struct kcmping_server server = { .run = kcmping_run_of(thread) };
	struct kcmping_run *run = server.run;

	INIT_LIST_HEAD(&server.sessions);
	INIT_LIST_HEAD(&server.conns);
	init_llist_head(&server.ended);
	serve(&server, &err);
	kcmping_result_fail(&run->result, &err);
	shut_down(&server);
	kcmping_result_conclude(&run->result);
}
