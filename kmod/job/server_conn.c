// SPDX-License-Identifier: GPL-2.0-only
/*
 * Running a server's connections. One that moves data has a thread. A threadless one is
 * a work item, which is queued whenever its waiter is woken or one of its timers is due.
 */

#include "base/compat.h"
#include "job/server.h"

/* Of one server's work items at once. They sleep only briefly, as a link fails or closes. */
#define MAX_ACTIVE 16

static atomic64_t closing_bytes;

/* The memory, of any server, that is about to be free: its connections' tests are over. */
u64 kcmping_server_conns_closing_bytes(void)
{
	return atomic64_read(&closing_bytes);
}

/* The listener frees @conn after this, and outlives both the threads and the workqueue. */
static void finish(struct kcmping_server_conn *conn)
{
	struct kcmping_server *server = conn->session->server;
	struct kcmping_worker *worker = &conn->worker;

	atomic64_add(conn->memory, &closing_bytes);
	atomic_inc(&server->nr_closing);
	kcmping_worker_close(worker, worker->link, worker->first, false);

	llist_add(&conn->ended, &server->ended);
	kcmping_waiter_wake(server->run->thread.waiter);
}

static void serve_on_thread(struct kcmping_thread *thread)
{
	struct kcmping_server_conn *conn = container_of(thread, typeof(*conn), thread);

	/* A step sees a stop for itself. */
	while (kcmping_worker_serve(&conn->worker)) {
		kcmping_wait(thread->waiter, conn->worker.again_at);
		cond_resched();
	}
	finish(conn);
}

static struct workqueue_struct *queue_of(const struct kcmping_server_conn *conn)
{
	return conn->session->server->wq;
}

/* From any context, under the lock of the waiter's queue. */
static int queue_step(struct wait_queue_entry *entry, unsigned int mode, int flags, void *key)
{
	struct kcmping_server_conn *conn = container_of(entry, typeof(*conn), wake);

	mod_delayed_work_on(conn->cpu, queue_of(conn), &conn->work, 0);
	return 0;
}

/* This leaves alone a step that a wake-up has queued meanwhile. */
static void queue_next_step(struct kcmping_server_conn *conn)
{
	s64 ns = max_t(s64, conn->worker.again_at - ktime_get(), 0);
	int cpu = conn->cpu;

	/* A timer can be an eighth late. The client times the handshake, so aim early in that. */
	if (conn->worker.stage == KCMPING_SERVE_ACCEPT)
		ns -= ns >> 3;

	/* A timer that is started on an offline CPU does not fire. */
	preempt_disable();
	if (cpu != WORK_CPU_UNBOUND && !cpu_online(cpu))
		cpu = WORK_CPU_UNBOUND;
	queue_delayed_work_on(cpu, queue_of(conn), &conn->work, ns ? nsecs_to_jiffies(ns) + 1 : 0);
	preempt_enable();
}

static void serve_as_work(struct work_struct *work)
{
	struct kcmping_server_conn *conn = container_of(work, typeof(*conn), work.work);
	struct kcmping_worker *worker = &conn->worker;

	kcmping_waiter_rearm(worker->waiter);
	if (kcmping_worker_serve(worker)) {
		queue_next_step(conn);
		return;
	}

	/* Once it is off the waiter's queue, nothing can queue it again. */
	remove_wait_queue(&worker->waiter->queue, &conn->wake);
	cancel_delayed_work(&conn->work);
	finish(conn);
}

/* A server has its own, so that a device on which calls hang holds up no other job. */
static int create_workqueue_once(struct kcmping_server *server)
{
	bool pinned = !cpumask_empty(&server->run->settings.cpus);

	if (!server->wq)
		server->wq = alloc_workqueue("kcmping_serve", pinned ? WQ_PERCPU : WQ_UNBOUND,
					     MAX_ACTIVE);
	return server->wq ? 0 : -ENOMEM;
}

static int init_work(struct kcmping_server_conn *conn)
{
	const struct cpumask *cpus = &conn->worker.settings->cpus;
	int ret = create_workqueue_once(conn->session->server);

	if (ret)
		return ret;

	conn->cpu = cpumask_empty(cpus) ? WORK_CPU_UNBOUND :
		    kcmping_nth_cpu(cpus, conn->worker.index);
	INIT_DELAYED_WORK(&conn->work, serve_as_work);
	init_waitqueue_func_entry(&conn->wake, queue_step);
	conn->worker.waiter = kcmping_waiter_create();
	return conn->worker.waiter ? 0 : -ENOMEM;
}

static int init_thread(struct kcmping_server_conn *conn, u32 index)
{
	int ret = kcmping_thread_create(&conn->thread, serve_on_thread, "s%u", index);

	conn->worker.waiter = conn->thread.waiter;
	return ret;
}

static void free_conn(struct kcmping_server_conn *conn)
{
	if (conn->thread.task)
		kcmping_thread_interrupt(&conn->thread);
	else
		kcmping_waiter_put(conn->worker.waiter);
	kcmping_charge_release(&conn->charge);
	kfree(conn);
}

/* The thread and the link do not end together, so each has its own part of the charge. */
static void take_request(struct kcmping_server_conn *conn, struct kcmping_request *request)
{
	struct kcmping_link *link = conn->worker.link;

	link->info = request->info;
	link->test = request->test;
	link->plan = request->plan;

	conn->memory = request->charge.bytes;
	if (conn->thread.task)
		kcmping_charge_move(&conn->charge, &request->charge, KCMPING_THREAD_BYTES);
	kcmping_charge_move(&link->charge, &request->charge, request->charge.bytes);
}

/* On success it has the request's id and charge, and has to be started. */
struct kcmping_server_conn *kcmping_server_conn_create(struct kcmping_session *session,
						       struct kcmping_request *request)
{
	struct kcmping_server_conn *conn = kzalloc(sizeof(*conn), GFP_KERNEL);
	struct kcmping_server *server = session->server;
	struct kcmping_worker *worker;
	int ret;

	if (!conn)
		return ERR_PTR(-ENOMEM);

	conn->session = session;
	worker = &conn->worker;
	worker->settings = &server->run->settings;
	worker->meter.result = &session->result;
	worker->index = server->next_index++;
	worker->first = !session->admitted;
	ret = kcmping_workload_of(&request->test)->threadless ? init_work(conn) :
	      init_thread(conn, request->test.index);
	if (ret) {
		kfree(conn);
		return ERR_PTR(ret);
	}

	worker->link = kcmping_link_create(worker->settings, worker->waiter, request->id);
	if (!worker->link) {
		free_conn(conn);
		return ERR_PTR(-ENOMEM);
	}
	take_request(conn, request);
	return conn;
}

/* When it has ended, it adds itself to server->ended. */
void kcmping_server_conn_start(struct kcmping_server_conn *conn)
{
	if (conn->thread.task) {
		kcmping_thread_start(&conn->thread);
		return;
	}

	/* A CM event may have woken the waiter already, so ask for the first step through it. */
	add_wait_queue(&conn->worker.waiter->queue, &conn->wake);
	wake_up(&conn->worker.waiter->queue);
}

/* For one that has ended. */
void kcmping_server_conn_free(struct kcmping_server_conn *conn)
{
	struct kcmping_server *server = conn->session->server;
	u64 memory = conn->memory;

	if (conn->thread.task)
		kcmping_thread_await(&conn->thread);
	free_conn(conn);
	atomic_dec(&server->nr_closing);
	atomic64_sub(memory, &closing_bytes);
}
