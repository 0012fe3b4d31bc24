// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each end tells the other of a run. It is the run's verdict and not the
 * connection's, since the connection that failed can seldom carry the news.
 */

#include "conn/parting.h"
#include "workload/ending.h"

static void say_goodbye(struct kcmping_result *result, struct kcmping_conn *conn)
{
	struct kcmping_error verdict, answer = {};
	u64 ops = kcmping_result_verdict(result, &verdict);

	kcmping_conn_say_goodbye(conn, &verdict, ops, &answer);
	if (answer.from_peer)
		kcmping_result_fail(result, &answer);
}

/* Client: @conn has failed or been stopped. See to it that the server knows why. */
void kcmping_worker_give_up(struct kcmping_worker *worker, struct kcmping_conn *conn)
{
	kcmping_conn_hear_out(conn);
	kcmping_result_fail(worker->meter.result, &conn->err);
	if (conn->err.last_word)
		return;

	if (conn->err.reason == KCMPING_CORRUPT)
		kcmping_conn_complain(conn);
	else
		say_goodbye(worker->meter.result, conn);
}

/* Client: end a connect test on @conn, which may be good though other cycles have failed. */
void kcmping_worker_end_cycles(struct kcmping_worker *worker, struct kcmping_conn *conn)
{
	struct kcmping_result *result = worker->meter.result;

	if (!conn->err.reason && kcmping_result_reason(result))
		say_goodbye(result, conn);
	else if (conn->err.reason || kcmping_conn_finish(conn))
		kcmping_worker_give_up(worker, conn);
}

/* A client that can say goodbye has not ended well by just leaving, unless that was a cycle. */
static bool has_left_in_peace(const struct kcmping_worker *worker)
{
	const struct kcmping_conn *conn = worker->conn;

	return conn->err.reason == KCMPING_PEER_GONE && !conn->err.from_peer &&
	       conn->id->disconnected && worker->may_leave &&
	       (!conn->test.says_goodbye || kcmping_test_counts_connections(&conn->test));
}

/* Server: the workload has returned. Settle whether its connection has failed. */
void kcmping_worker_judge_end(struct kcmping_worker *worker)
{
	struct kcmping_conn *conn = worker->conn;

	if (conn->err.reason)
		kcmping_conn_hear_out(conn);
	if (has_left_in_peace(worker))
		conn->err = (struct kcmping_error) {};

	/* At once, so that the reports of the client's other connections have it. */
	kcmping_result_fail(worker->meter.result, &conn->err);
	if (conn->err.last_word && kcmping_test_counts_connections(&conn->test))
		conn->err = (struct kcmping_error) {};
}

/* What the client cannot know yet: a failure that this end found, on any connection. */
static void find_news(struct kcmping_worker *worker, struct kcmping_error *news)
{
	struct kcmping_conn *conn = worker->conn;

	*news = conn->err;
	if (!conn->test.says_goodbye || (news->reason && !news->last_word))
		return;

	kcmping_result_verdict(worker->meter.result, news);
	if (news->from_peer || news->reason == KCMPING_PEER_GONE)
		*news = (struct kcmping_error) {};
}

/*
 * Not while other QPs are being timed, and not in each cycle. A client that does not
 * keep a connection for its last word leaves no cycle that is known to be the last.
 */
static bool counters_are_due(struct kcmping_worker *worker, bool reports)
{
	bool last = atomic_dec_and_test(&worker->meter.result->transferring);
	const struct kcmping_conn *conn = worker->conn;

	if (kcmping_test_counts_connections(&conn->test))
		return reports && conn->test.says_goodbye;
	return last || conn->err.reason;
}

/* Server: record the counters, and tell the client this end's side of the run. */
void kcmping_worker_report(struct kcmping_worker *worker)
{
	struct kcmping_meter *meter = &worker->meter;
	struct kcmping_conn *conn = worker->conn;
	bool reports = kcmping_conn_can_report(conn);
	struct kcmping_error news;

	/* Thousands of connections may be held, and one is enough to tell of a stop. */
	if (conn->test.held && conn->err.reason == KCMPING_CANCELLED && !worker->first)
		reports = false;
	if (counters_are_due(worker, reports))
		kcmping_result_read_counters(meter->result, &conn->report.rises);
	if (!reports)
		return;

	conn->report.ops = meter->total.ops;
	conn->report.bytes = kcmping_counts_bytes(&meter->total);
	conn->report.cpu = meter->cpu;
	find_news(worker, &news);
	kcmping_conn_send_report(conn, &news);
}
