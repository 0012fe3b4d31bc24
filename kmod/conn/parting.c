// SPDX-License-Identifier: GPL-2.0-only
/*
 * Saying why a run ends early. Neither rdma_cm nor iWARP lets a disconnect carry
 * a reason, so that goes in a message ahead of it: a GOODBYE or a REPORT.
 */

#include "conn/parting.h"

/* A stop waits this long for a sign of life, by how slow the link is, and so long in all. */
#define MIN_PATIENCE_NS	(50 * NSEC_PER_MSEC)
#define MAX_PATIENCE_NS	(250 * NSEC_PER_MSEC)
#define PARTING_NS	NSEC_PER_SEC

/* Patience is counted in naps, so that a stall of this host is not held against the peer. */
#define NAP_NS		(10 * NSEC_PER_MSEC)

/* An exchange that outlasts a stop, and that cannot change the connection's verdict. */
struct parting {
	struct kcmping_conn *conn;
	struct kcmping_error *word;
	ktime_t deadline;
	u32 patience;
};

/* A last word queues behind this end's data, whose completions may be far apart. */
static u64 usual_silence(const struct kcmping_conn *conn)
{
	u64 sent = conn->queue.sq.done[KCMPING_TALLY_DATA];
	u64 completions = sent ? DIV_ROUND_UP_ULL(sent, conn->test.signal) : conn->queue.rq.total;
	u64 handshake = conn->phase_ns[KCMPING_PHASE_CONNECT];

	if (!conn->plan.streams || !completions)
		return handshake;
	return max(handshake, div64_u64(ktime_get() - conn->phase_start, completions));
}

static struct parting begin_parting(struct kcmping_conn *conn, struct kcmping_error *word)
{
	return (struct parting) {
		.conn = conn,
		.word = word,
		.deadline = kcmping_deadline(PARTING_NS),
		.patience = clamp_t(u64, 2 * usual_silence(conn), MIN_PATIENCE_NS, MAX_PATIENCE_NS),
	};
}

static bool can_send(struct kcmping_conn *conn)
{
	return conn->connected && !kcmping_conn_take_events(conn) && !conn->queue.failed.status &&
	       !conn->queue.sq.error && !kcmping_hold_is_gone(&conn->id->hold);
}

/* Throw away all that has arrived, but for the peer's last words. */
static void sift(struct kcmping_conn *conn, struct kcmping_error *word)
{
	const struct kcmping_arrival *arrival;

	while ((arrival = kcmping_rq_peek(&conn->queue.rq))) {
		kcmping_conn_take_word(conn, arrival, word);
		kcmping_rq_pop(&conn->queue.rq);
	}
}

static bool may_go_on(const struct parting *parting)
{
	return can_send(parting->conn) && ktime_before(ktime_get(), parting->deadline);
}

/* Wait for a completion. Return false if it is no use to wait for another. */
static bool linger(struct parting *parting)
{
	struct kcmping_conn *conn = parting->conn;
	u32 naps = parting->patience / NAP_NS;
	int count;

	cond_resched();
	while (!(count = kcmping_queue_poll(&conn->queue)) && naps && may_go_on(parting))
		if (kcmping_cq_arm(&conn->queue.cq) &&
		    kcmping_wait_in_teardown(conn->waiter, kcmping_deadline(NAP_NS)))
			naps--;

	sift(conn, parting->word);
	return count > 0 && may_go_on(parting);
}

static bool say(struct parting *parting, const void *data, u32 len)
{
	struct kcmping_sq *sq = &parting->conn->queue.sq;

	if (kcmping_sq_post(sq))
		return false;
	while (!kcmping_sq_has_room(sq, 1))
		if (!linger(parting))
			return false;

	kcmping_conn_send(parting->conn, data, len);
	kcmping_sq_signal(sq, KCMPING_TALLY_NONE, 0);
	return !kcmping_sq_post(sq);
}

/* Wait until all that has been said has left. */
static bool see_off(struct parting *parting)
{
	const struct kcmping_sq *sq = &parting->conn->queue.sq;

	while (sq->room < sq->size)
		if (!linger(parting))
			return false;
	return true;
}

/* A peer that gives up breaks the connection, and that may be noticed before its reason is. */
static bool may_be_an_echo(const struct kcmping_error *err)
{
	return !err->from_peer &&
	       (!err->reason || err->reason == KCMPING_PEER_GONE ||
		err->reason == KCMPING_COMPLETION);
}

/* For a connection that is over: if the peer has said why, make that its error. */
void kcmping_conn_hear_out(struct kcmping_conn *conn)
{
	struct kcmping_error word = { .phase = conn->err.phase };

	if (!conn->queue.rq.qp || !may_be_an_echo(&conn->err))
		return;

	while (kcmping_queue_poll(&conn->queue) > 0)
		;
	sift(conn, &word);
	if (word.from_peer)
		conn->err = word;
}

/*
 * Until a stream's SETUPs have passed, an end that will take large SENDs has one
 * receive posted, and iWARP drops the connection if a message finds none.
 */
static bool make_room(struct parting *parting)
{
	struct kcmping_conn *conn = parting->conn;
	struct kcmping_rq *rq = &conn->queue.rq;

	while (conn->plan.streams && conn->queue.sq.next_cell && !rq->total)
		if (!linger(parting))
			return false;

	rq->held_back = false;
	return !kcmping_rq_refill(rq);
}

/**
 * kcmping_conn_say_goodbye() - client: tell the server that the run did not pass
 * @conn: any connection of the run, in any state
 * @verdict: the run's
 * @ops: how many the run has completed
 * @answer: zeroed; set if the server has a failure of its own to tell of
 */
void kcmping_conn_say_goodbye(struct kcmping_conn *conn, const struct kcmping_error *verdict,
			      u64 ops, struct kcmping_error *answer)
{
	struct parting parting = begin_parting(conn, answer);
	struct kcmping_wire_goodbye wire;

	if (!conn->test.says_goodbye || !can_send(conn) || kcmping_conn_is_cut_off(conn))
		return;

	sift(conn, answer);
	kcmping_wire_encode_goodbye(&wire, verdict, ops);
	if (!make_room(&parting) || !say(&parting, &wire, sizeof(wire)) || !see_off(&parting))
		return;

	/* Except on iWARP, a send completes only if the peer is there. */
	if (!kcmping_cm_is_iwarp(conn->id))
		parting.patience = MAX_PATIENCE_NS;
	while (!conn->has_report && linger(&parting))
		;
}

/* Server: is there a client to hear a report? It has to speak first, as iWARP demands. */
bool kcmping_conn_can_report(struct kcmping_conn *conn)
{
	if (conn->err.reason == KCMPING_PEER_GONE && !conn->err.from_peer)
		return false;
	return !conn->info.peer.foreign && conn->queue.rq.total && can_send(conn) &&
	       !kcmping_conn_is_cut_off(conn);
}

static void add_events(struct kcmping_conn *conn)
{
	struct kcmping_report *report = &conn->report;

	if (!conn->err.reason)
		kcmping_timeline_add(&conn->timeline, KCMPING_EV_FINISH_RECEIVED);
	kcmping_timeline_add(&conn->timeline, KCMPING_EV_REPORT_SENT);
	report->established_by = conn->info.established_by;
	report->nr_moments = min_t(u32, conn->timeline.count, KCMPING_REPORT_MOMENTS);
	memcpy(report->moments, conn->timeline.moments,
	       report->nr_moments * sizeof(report->moments[0]));
}

/* A server that has not been stopped gives a slow client its whole timeout. */
static bool tell(struct parting *parting, const void *data, u32 len)
{
	if (kcmping_waiter_stopped(parting->conn->waiter))
		return say(parting, data, len);
	return !kcmping_conn_send_now(parting->conn, data, len);
}

static noinline_for_stack bool tell_counters(struct parting *parting)
{
	struct kcmping_conn *conn = parting->conn;
	struct kcmping_wire_counters wire;

	if (!conn->test.says_goodbye || !conn->report.rises.known)
		return true;
	kcmping_wire_encode_counters(&wire, &conn->report.rises);
	return tell(parting, &wire, sizeof(wire));
}

static noinline_for_stack bool tell_report(struct parting *parting,
					   const struct kcmping_error *verdict)
{
	struct kcmping_wire_report wire;

	add_events(parting->conn);
	kcmping_wire_encode_report(&wire, &parting->conn->report, verdict);
	return tell(parting, &wire, sizeof(wire));
}

static void await_disconnect(struct kcmping_conn *conn)
{
	ktime_t deadline = kcmping_deadline(conn->settings->timeout);
	int ret = 0;

	while (!ret && !kcmping_conn_take_events(conn))
		ret = kcmping_wait(conn->waiter, deadline);
	if (ret == -ETIMEDOUT)
		conn->warning = "the client never disconnected: its DREQ may have been lost";
}

/*
 * Server, if kcmping_conn_can_report(): send conn->report with @verdict, and wait
 * for the client to disconnect. Only the client's own word can still fail the run.
 */
void kcmping_conn_send_report(struct kcmping_conn *conn, const struct kcmping_error *verdict)
{
	struct kcmping_error ignored = {}, err = conn->err;
	struct parting parting = begin_parting(conn, &ignored);
	bool stopped = kcmping_waiter_stopped(conn->waiter);
	bool sent = tell_counters(&parting) && tell_report(&parting, verdict);

	if (sent && stopped)
		see_off(&parting);
	else if (sent)
		await_disconnect(conn);

	conn->err = err;
	kcmping_conn_hear_out(conn);
}
