// SPDX-License-Identifier: GPL-2.0-only
/* A server job: the listener's thread. */

#include "job/server.h"

/* A flood of requests must not keep the thread from a stop or from a device's removal. */
#define REQUESTS_PER_TURN 32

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

	while (!listener->ops->refresh(listener, err)) {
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

void kcmping_server_main(struct kcmping_thread *thread)
{
	struct kcmping_error err = { .phase = KCMPING_PHASE_LISTEN };
	struct kcmping_server server = { .run = kcmping_run_of(thread) };
	struct kcmping_run *run = server.run;

	INIT_LIST_HEAD(&server.sessions);
	init_llist_head(&server.ended);
	serve(&server, &err);
	kcmping_result_fail(&run->result, &err);

	/* Unlistening waits for its rejects to be sent, which running tests would slow down. */
	kcmping_sessions_stop(&server);
	kcmping_cm_unlisten(run->listener);
	kcmping_sessions_end(&server);
	if (server.wq)
		destroy_workqueue(server.wq);
	kcmping_result_conclude(&run->result);
}
