// SPDX-License-Identifier: GPL-2.0-only
/*
 * Control messages. They share the receive queue with SEND data and iWARP has
 * no immediate data to mark them, so their length tells them apart.
 */

#include "conn/parting.h"

#define PADDING 4

/* Add a message to the send queue's chain. The caller has checked for room. */
void kcmping_conn_send(struct kcmping_conn *conn, const void *data, u32 len)
{
	kcmping_sq_message(&conn->queue.sq, data, len, len == conn->data_len ? PADDING : 0);
}

int kcmping_conn_send_now(struct kcmping_conn *conn, const void *data, u32 len)
{
	int ret = kcmping_conn_reserve(conn, 1);

	if (ret)
		return ret;
	kcmping_conn_send(conn, data, len);
	return kcmping_conn_post(conn);
}

int kcmping_conn_tell(struct kcmping_conn *conn, enum kcmping_wire_type type)
{
	struct kcmping_wire_msg msg = { .type = type };

	return kcmping_conn_send_now(conn, &msg, sizeof(msg));
}

/*
 * Client: say START, as a first message that no other need follow. siw can miss
 * that, and only a client that waits prods it, so wait for a READ behind it.
 */
int kcmping_conn_announce(struct kcmping_conn *conn)
{
	struct kcmping_sq *sq = &conn->queue.sq;
	int ret;

	if (conn->info.peer.foreign)
		return 0;

	ret = kcmping_conn_tell(conn, KCMPING_MSG_START) ?: kcmping_conn_reserve(conn, 1);
	if (ret || !kcmping_cm_is_iwarp(conn->id))
		return ret;

	kcmping_sq_empty(sq, conn->initiator_depth);
	kcmping_sq_signal(sq, KCMPING_TALLY_DATA, 1);
	ret = kcmping_conn_post(conn);
	while (!ret && !sq->done[KCMPING_TALLY_DATA])
		ret = kcmping_conn_wait(conn);
	return ret;
}

/* Its enum kcmping_wire_type, or 0 if it is not a control message. */
int kcmping_conn_type(const struct kcmping_conn *conn, const struct kcmping_arrival *arrival)
{
	const struct kcmping_wire_msg *msg = arrival->head;

	if (arrival->len < sizeof(*msg) || arrival->len > KCMPING_WIRE_CELL ||
	    arrival->len == conn->data_len || conn->info.peer.foreign)
		return 0;
	return msg->type;
}

int kcmping_conn_out_of_turn(struct kcmping_conn *conn, const struct kcmping_arrival *arrival)
{
	return kcmping_fail(&conn->err, KCMPING_PROTOCOL,
			    "the peer sent a message out of turn (%u bytes, type %d)",
			    arrival->len, kcmping_conn_type(conn, arrival));
}

static int take_report(struct kcmping_conn *conn, const struct kcmping_arrival *arrival,
		       struct kcmping_error *word)
{
	struct kcmping_report *report = &conn->report;
	int ret;

	if (conn->has_report)
		return 0;

	kcmping_timeline_add(&conn->timeline, KCMPING_EV_REPORT_RECEIVED);
	ret = kcmping_wire_decode_report(arrival->head, arrival->len, report, word);
	conn->has_report = arrival->len >= sizeof(struct kcmping_wire_report);
	conn->info.established_by = report->established_by;
	return ret;
}

/* If @arrival is one of the peer's last messages, take it. A failure goes in @word. */
int kcmping_conn_take_word(struct kcmping_conn *conn, const struct kcmping_arrival *arrival,
			   struct kcmping_error *word)
{
	bool server = kcmping_conn_is_server(conn);
	int type = kcmping_conn_type(conn, arrival);

	if (server && type == KCMPING_MSG_DAMAGE)
		return kcmping_wire_decode_damage(arrival->head, arrival->len, word);
	if (server && type == KCMPING_MSG_GOODBYE && conn->test.says_goodbye)
		return kcmping_wire_decode_goodbye(arrival->head, arrival->len, &conn->test, word);
	if (!server && type == KCMPING_MSG_COUNTERS && conn->test.says_goodbye)
		return kcmping_wire_decode_counters(arrival->head, arrival->len,
						    &conn->report.rises, word);
	return !server && type == KCMPING_MSG_REPORT ? take_report(conn, arrival, word) : 0;
}

/* Return -EAGAIN if the message has been popped. */
static int peek_at_word(struct kcmping_conn *conn, const struct kcmping_arrival *arrival)
{
	bool had_counters = conn->report.rises.known;
	int ret = kcmping_conn_take_word(conn, arrival, &conn->err);

	if (!ret && conn->has_report && conn->phase != KCMPING_PHASE_FINISH)
		return kcmping_conn_out_of_turn(conn, arrival);
	if (ret || had_counters || !conn->report.rises.known)
		return ret;

	/* The counters are nothing to a workload, and a report is behind them. */
	return kcmping_conn_pop(conn) ?: -EAGAIN;
}

/*
 * Set *@arrival to the next message, or to NULL if there is none. The peer's
 * last messages can come at any time, and are dealt with here.
 */
int kcmping_conn_peek(struct kcmping_conn *conn, const struct kcmping_arrival **arrival)
{
	int ret;

	do {
		*arrival = kcmping_rq_peek(&conn->queue.rq);
		if (!*arrival || likely(kcmping_conn_type(conn, *arrival) < KCMPING_MSG_REPORT))
			return 0;
		ret = peek_at_word(conn, *arrival);
	} while (ret == -EAGAIN);
	return ret;
}

/* Post what is chained, and wait until there is a message. */
int kcmping_conn_await_message(struct kcmping_conn *conn)
{
	int ret = kcmping_conn_post(conn);

	while (!ret && !kcmping_rq_peek(&conn->queue.rq))
		ret = kcmping_conn_wait(conn);
	return ret;
}

/* The message stays until kcmping_conn_pop(). */
int kcmping_conn_receive(struct kcmping_conn *conn, const struct kcmping_arrival **arrival)
{
	int ret;

	do
		ret = kcmping_conn_await_message(conn) ?: kcmping_conn_peek(conn, arrival);
	while (!ret && !*arrival);
	return ret;
}

/* What was already on its way no longer matters. */
static int await_report(struct kcmping_conn *conn)
{
	const struct kcmping_arrival *arrival;
	u32 strays = conn->queue.rq.size;
	int ret = 0;

	kcmping_conn_enter(conn, KCMPING_PHASE_FINISH);
	while (!ret && !conn->has_report) {
		ret = kcmping_conn_receive(conn, &arrival);
		if (!ret && !strays--)
			ret = kcmping_conn_out_of_turn(conn, arrival);
		ret = ret ?: kcmping_conn_pop(conn);
	}
	return ret;
}

/* Client: tell a kcmping server that the test is over, and get its side of it. */
int kcmping_conn_finish(struct kcmping_conn *conn)
{
	if (conn->info.peer.foreign)
		return 0;

	kcmping_timeline_add(&conn->timeline, KCMPING_EV_FINISH_SENT);
	return kcmping_conn_tell(conn, KCMPING_MSG_FINISH) ?: await_report(conn);
}

/* Client: in place of a FINISH, so that damage found here fails the server's run too. */
void kcmping_conn_complain(struct kcmping_conn *conn)
{
	struct kcmping_wire_damage wire;

	if (conn->info.peer.foreign || conn->has_report)
		return;

	kcmping_wire_encode_damage(&wire, &conn->err.corrupt);
	if (!kcmping_conn_send_now(conn, &wire, sizeof(wire)))
		await_report(conn);
}
