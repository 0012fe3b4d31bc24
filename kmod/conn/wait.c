// SPDX-License-Identifier: GPL-2.0-only
/* Waiting on a connection, for completions and CM events together. */

#include <linux/sched.h>

#include "conn/conn.h"

/* "auto" polls for this long before it sleeps. */
#define SPIN_NS		(200 * NSEC_PER_USEC)

/* A thread that watches memory cannot be woken, so after a while it takes naps. */
#define WATCH_NS	(100 * NSEC_PER_MSEC)
#define NAP_NS		NSEC_PER_MSEC

/* A server hears nothing during WRITE and READ tests. After this long, it asks. */
#define QUIET_NS	(5ULL * NSEC_PER_SEC)

/* A flush says only that the QP has stopped. The event that says why is near. */
#define CAUSE_NS	(100 * NSEC_PER_MSEC)

static bool ends_connection(const struct kcmping_conn *conn, enum kcmping_event type)
{
	switch (type) {
	case KCMPING_EV_UNREACHABLE:
		/* rdma_cm also says this when a working peer's ARP entry changes. */
		return !conn->connected && !conn->id->established;
	case KCMPING_EV_REJ_RECEIVED:
	case KCMPING_EV_CONNECT_ERROR:
	case KCMPING_EV_DISCONNECTED:
	case KCMPING_EV_QP_ERROR:
	case KCMPING_EV_PORT_DOWN:
	case KCMPING_EV_DEVICE_REMOVED:
		return true;
	default:
		return false;
	}
}

/* Empty the event channel. Return whether the connection has ended. */
bool kcmping_conn_take_events(struct kcmping_conn *conn)
{
	struct kcmping_cm_event event;

	while (kcmping_cm_poll_event(conn->id, &event)) {
		if (event.type == KCMPING_EV_COMM_EST)
			conn->comm_est = true;
		if (!conn->end.time && ends_connection(conn, event.type))
			conn->end = event;
	}
	return conn->end.time;
}

static bool has_own_error(const struct kcmping_conn *conn)
{
	return conn->queue.failed.status && conn->queue.failed.status != IB_WC_WR_FLUSH_ERR;
}

static int fail_stopped_qp(struct kcmping_conn *conn)
{
	ktime_t deadline = kcmping_deadline(CAUSE_NS);

	while (!has_own_error(conn) && !kcmping_conn_take_events(conn) &&
	       !kcmping_wait(conn->waiter, deadline))
		;
	while (kcmping_queue_poll(&conn->queue) > 0)
		;
	if (conn->end.time && !has_own_error(conn))
		return kcmping_conn_fail_event(conn, &conn->end);
	return kcmping_conn_fail_completion(conn);
}

/* Fail if the connection is stopped, broken or over. This does not poll or wait. */
int kcmping_conn_check(struct kcmping_conn *conn)
{
	if (unlikely(kcmping_waiter_stopped(conn->waiter)))
		return kcmping_conn_fail_wait(conn, -ECANCELED);
	if (unlikely(conn->queue.failed.status))
		return fail_stopped_qp(conn);
	if (unlikely(kcmping_cm_has_event(conn->id)))
		kcmping_conn_take_events(conn);
	if (unlikely(conn->end.time))
		return kcmping_conn_fail_event(conn, &conn->end);
	return 0;
}

/* siw refuses work while its QP is closing, where others would flush it. */
static int fail_post(struct kcmping_conn *conn, int errno)
{
	if (errno == -ENOTCONN)
		return fail_stopped_qp(conn);
	return kcmping_conn_fail_call(conn, errno, "post a work request");
}

/* Post the send queue's chain, and then, off the critical path, receives. */
int kcmping_conn_post(struct kcmping_conn *conn)
{
	int ret = kcmping_sq_post(&conn->queue.sq) ?: kcmping_rq_refill(&conn->queue.rq);

	return unlikely(ret) ? fail_post(conn, ret) : 0;
}

int kcmping_conn_pop(struct kcmping_conn *conn)
{
	int ret = kcmping_rq_pop(&conn->queue.rq);

	return unlikely(ret) ? fail_post(conn, ret) : 0;
}

/*
 * Return 1 if there were completions, 0 if not, or an error. Completions come
 * first: the peer's last message counts even if its disconnect was seen sooner.
 */
static int poll(struct kcmping_conn *conn)
{
	int ret;

	if (unlikely(conn->rtu_due) && !ktime_before(ktime_get(), conn->rtu_due))
		kcmping_conn_send_rtu(conn);

	ret = kcmping_queue_poll(&conn->queue);
	if (unlikely(ret < 0))
		return kcmping_conn_fail_call(conn, ret, "poll the CQ");
	if (ret && likely(!kcmping_waiter_stopped(conn->waiter) &&
			  !kcmping_hold_is_gone(&conn->id->hold)))
		return 1;
	return kcmping_conn_check(conn);
}

/* Its result does not matter: the caller polls again, and watches the clock itself. */
static void sleep_until(struct kcmping_conn *conn, ktime_t until)
{
	kcmping_wait(conn->waiter, conn->rtu_due ? min(until, conn->rtu_due) : until);
}

/* Sleep until anything at all happens, or @until. Nothing is awaited, so that is no error. */
int kcmping_conn_doze(struct kcmping_conn *conn, ktime_t until)
{
	bool was_established = conn->id->established, had_comm_est = conn->comm_est;
	int ret;

	do
		ret = poll(conn);
	while (!ret && !kcmping_cq_arm(&conn->queue.cq));

	if (!ret && conn->id->established == was_established && conn->comm_est == had_comm_est) {
		sleep_until(conn, until);
		ret = poll(conn);
	}
	return min(ret, 0);
}

int kcmping_conn_sleep(struct kcmping_conn *conn, ktime_t until)
{
	int ret = 0;

	while (!ret && ktime_before(ktime_get(), until))
		ret = kcmping_conn_doze(conn, until);
	return ret;
}

/* Silence is not failure. If the queue is full, what fills it will do as a probe. */
static int probe(struct kcmping_conn *conn)
{
	if (kcmping_sq_has_room(&conn->queue.sq, 1))
		kcmping_sq_probe(&conn->queue.sq, conn->initiator_depth);
	return kcmping_conn_post(conn);
}

static ktime_t first_deadline(const struct kcmping_conn *conn, ktime_t now)
{
	if (!kcmping_conn_is_server(conn))
		return now + conn->settings->timeout;
	if (!conn->queue.rq.total)
		return conn->start_by;
	return now + min(QUIET_NS, conn->settings->timeout);
}

/* Let a soft driver's threads have this CPU: they make the completion being polled for. */
static void spin(void)
{
	yield();
}

static void pause_for(struct kcmping_conn *conn, bool watches_memory, ktime_t start, ktime_t now,
		      ktime_t deadline)
{
	enum kcmping_wait_mode mode = conn->queue.cq.mode;

	if (mode == KCMPING_WAIT_POLL || (watches_memory && now - start < WATCH_NS) ||
	    (mode == KCMPING_WAIT_AUTO && now - start < SPIN_NS))
		spin();
	else if (watches_memory)
		sleep_until(conn, now + NAP_NS);
	else if (kcmping_cq_arm(&conn->queue.cq))
		sleep_until(conn, deadline);
}

/**
 * kcmping_conn_wait_for() - wait for the peer, in the test's wait mode
 * @conn: the calling thread's
 * @in_memory: if not NULL, says whether a WRITE has landed
 * @arg: for it
 *
 * A client gives up after its timeout. A server first probes, and gives up if
 * that goes unanswered for as long.
 *
 * Return: 0 after any completion or once @in_memory is true, or an error.
 */
int kcmping_conn_wait_for(struct kcmping_conn *conn, kcmping_ready_fn *in_memory, void *arg)
{
	bool may_probe = kcmping_conn_is_server(conn) && conn->queue.rq.total;
	ktime_t start = 0, deadline = 0, now;
	int ret;

	cond_resched();
	for (;;) {
		ret = poll(conn);
		if (ret || (in_memory && in_memory(arg)))
			return min(ret, 0);

		now = ktime_get();
		if (!start) {
			start = now;
			deadline = first_deadline(conn, now);
		}

		if (now < deadline) {
			pause_for(conn, in_memory, start, now, deadline);
			continue;
		}
		if (!may_probe)
			return kcmping_conn_fail_wait(conn, -ETIMEDOUT);

		may_probe = false;
		deadline = now + conn->settings->timeout;
		ret = probe(conn);
		if (ret)
			return ret;
	}
}

/* Wait until up to KCMPING_SQ_BURST work requests can be added. */
int kcmping_conn_reserve(struct kcmping_conn *conn, u32 wrs)
{
	int ret = 0;

	while (!ret && unlikely(!kcmping_sq_has_room(&conn->queue.sq, wrs)))
		ret = kcmping_conn_post(conn) ?: kcmping_conn_wait(conn);
	return ret;
}
