// SPDX-License-Identifier: GPL-2.0-only
/* Waiting on a connection, for completions and CM events together. */

#include <linux/rtnetlink.h>
#include <linux/sched.h>

#include "conn/conn.h"

/* wait=auto polls for a while before it sleeps, unless so many waits in a row were longer. */
#define MAX_MISSES	8

/* A thread that watches memory cannot be woken, so after a while it takes naps. */
#define WATCH_NS	(100 * NSEC_PER_MSEC)
#define NAP_NS		NSEC_PER_MSEC

/* A server hears nothing during WRITE and READ tests. After this long, it asks. */
#define QUIET_NS	(5ULL * NSEC_PER_SEC)

/* How long an iWARP client waits for its first answer before it prods the server. */
#define NUDGE_NS	(100 * NSEC_PER_MSEC)

/* A flush says only that the QP has stopped. The event that says why is near. */
#define CAUSE_NS	(100 * NSEC_PER_MSEC)
#define CAUSE_TRIES	50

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

static int await_cause(struct kcmping_conn *conn)
{
	ktime_t deadline = kcmping_deadline(CAUSE_NS);
	int ret = 0;

	while (!ret && !has_own_error(conn) && !kcmping_conn_take_events(conn))
		ret = kcmping_wait(conn->waiter, deadline);
	return ret;
}

static int fail_stopped_qp(struct kcmping_conn *conn)
{
	int tries = CAUSE_TRIES;

	/* rxe flushes before its interface goes down, all of which happens under the RTNL. */
	while (await_cause(conn) == -ETIMEDOUT && rtnl_is_locked() && --tries)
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
 * A nudge's does not count, as it says only that TCP has taken it.
 */
static int poll_once(struct kcmping_conn *conn)
{
	u64 nudges = conn->queue.sq.done[KCMPING_TALLY_NUDGE];
	int ret;

	if (unlikely(conn->rtu_due) && !ktime_before(ktime_get(), conn->rtu_due))
		kcmping_conn_send_rtu(conn);

	ret = kcmping_queue_poll(&conn->queue);
	if (unlikely(ret < 0))
		return kcmping_conn_fail_call(conn, ret, "poll the CQ");
	ret -= conn->queue.sq.done[KCMPING_TALLY_NUDGE] - nudges;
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
		ret = poll_once(conn);
	while (!ret && !kcmping_cq_arm(&conn->queue.cq));

	if (!ret && conn->id->established == was_established && conn->comm_est == had_comm_est) {
		sleep_until(conn, until);
		ret = poll_once(conn);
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

/* One wait's clocks. */
struct silence {
	ktime_t start;
	ktime_t deadline;
	ktime_t prod_at;	/* when to try to break it; never later than the deadline */
};

static void begin_silence(const struct kcmping_conn *conn, struct silence *silence, ktime_t now)
{
	bool server = kcmping_conn_is_server(conn), first = !conn->queue.rq.total;
	u64 timeout = conn->settings->timeout;

	silence->start = now;
	silence->deadline = server && first ? conn->start_by : now + timeout;
	silence->prod_at = silence->deadline;
	if (server && !first) {
		silence->prod_at = now + min(QUIET_NS, timeout);
		silence->deadline = silence->prod_at + timeout;
	} else if (!server && first && kcmping_cm_is_iwarp(conn->id)) {
		silence->prod_at = min(now + NUDGE_NS, silence->deadline);
	}
}

/*
 * A server asks whether its client is alive; if the queue is full, what fills it
 * will do as the question. A client prods because siw sends its MPA reply before
 * it listens for data, and reads what came in between only when more follows.
 */
static int prod(struct kcmping_conn *conn, struct silence *silence, ktime_t now)
{
	struct kcmping_sq *sq = &conn->queue.sq;
	bool server = kcmping_conn_is_server(conn);

	if (kcmping_sq_has_room(sq, 1)) {
		kcmping_sq_empty(sq, server && conn->initiator_depth);
		kcmping_sq_signal(sq, server ? KCMPING_TALLY_NONE : KCMPING_TALLY_NUDGE, 1);
	}
	silence->prod_at = server ? silence->deadline :
			   min(now + (now - silence->start), silence->deadline);
	return kcmping_conn_post(conn);
}

/* A client that asks for polling and falls silent does not get to keep a server's CPU. */
static s64 spin_limit(const struct kcmping_conn *conn, bool watches_memory)
{
	enum kcmping_wait_mode mode = conn->queue.cq.mode;

	if (mode == KCMPING_WAIT_POLL && !kcmping_conn_is_server(conn))
		return S64_MAX;
	if (mode == KCMPING_WAIT_POLL || watches_memory)
		return WATCH_NS;
	return mode == KCMPING_WAIT_AUTO && conn->misses < MAX_MISSES ? conn->plan.spin_ns : 0;
}

static void pause_for(struct kcmping_conn *conn, bool watches_memory, ktime_t start, ktime_t now,
		      ktime_t deadline)
{
	/*
	 * The completion may be the work of a thread that is waiting for this CPU.
	 * cond_resched() would keep it waiting for the rest of a time slice.
	 */
	if (now - start < spin_limit(conn, watches_memory)) {
		yield();
		cpu_relax();
	} else if (watches_memory) {
		sleep_until(conn, now + NAP_NS);
	} else if (kcmping_cq_arm(&conn->queue.cq)) {
		sleep_until(conn, deadline);
	}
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
	struct silence silence = {};
	ktime_t now;
	int ret;

	cond_resched();
	for (;;) {
		ret = poll_once(conn);
		if (ret || (in_memory && in_memory(arg)))
			break;

		now = ktime_get();
		if (!silence.start)
			begin_silence(conn, &silence, now);
		if (now >= silence.deadline)
			return kcmping_conn_fail_wait(conn, -ETIMEDOUT);

		if (now < silence.prod_at)
			pause_for(conn, in_memory, silence.start, now, silence.prod_at);
		else if (prod(conn, &silence, now))
			return -EIO;
	}

	if (silence.start && ktime_get() - silence.start > conn->plan.spin_ns)
		conn->misses += conn->misses < MAX_MISSES;
	else if (silence.start)
		conn->misses = 0;
	return min(ret, 0);
}

/* Wait until up to KCMPING_SQ_BURST work requests can be added. */
int kcmping_conn_reserve(struct kcmping_conn *conn, u32 wrs)
{
	int ret = 0;

	while (!ret && unlikely(!kcmping_sq_has_room(&conn->queue.sq, wrs)))
		ret = kcmping_conn_post(conn) ?: kcmping_conn_wait(conn);
	return ret;
}
