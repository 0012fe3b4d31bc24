// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each end tells the other of a run. Each sends the verdict of the whole run,
 * because the connection that failed can seldom carry a message itself.
 */

#include "conn/goodbye.h"
#include "workload/ending.h"

static void say_goodbye(struct kcmping_result *result, struct kcmping_link *link)
{
	struct kcmping_error verdict, answer = {};
	u64 ops = kcmping_result_verdict(result, &verdict);

	kcmping_link_say_goodbye(link, &verdict, ops, &answer);
	if (answer.from_peer)
		kcmping_result_fail(result, &answer);
}

/* Client: @link has failed or been stopped. See to it that the server knows why. */
void kcmping_worker_give_up(struct kcmping_worker *worker, struct kcmping_link *link)
{
	kcmping_link_find_peer_error(link);
	kcmping_result_fail(worker->meter.result, &link->err);
	if (link->err.peer_verdict)
		return;

	if (link->err.reason == KCMPING_CORRUPT)
		kcmping_link_report_damage(link);
	else
		say_goodbye(worker->meter.result, link);
}

/*
 * Client: end a connect test on @link, which may be good though other cycles have failed.
 * Only the first thread says FINISH.
 */
void kcmping_worker_end_cycles(struct kcmping_worker *worker, struct kcmping_link *link)
{
	struct kcmping_result *result = worker->meter.result;

	if (!link->err.reason && kcmping_result_reason(result))
		say_goodbye(result, link);
	else if (link->err.reason || (!worker->index && kcmping_link_finish(link)))
		kcmping_worker_give_up(worker, link);
}

/*
 * Is the client's disconnect a normal end? A client that supports GOODBYE must send that
 * or FINISH first, except in a connect test, whose cycles end with a plain disconnect.
 */
static bool is_clean_disconnect(const struct kcmping_worker *worker)
{
	const struct kcmping_link *link = worker->link;

	return link->err.reason == KCMPING_PEER_GONE && !link->err.from_peer &&
	       link->id->disconnected && worker->may_leave &&
	       (!link->test.says_goodbye || kcmping_test_counts_connections(&link->test));
}

/* Server: the workload has returned. Settle whether its connection has failed. */
void kcmping_worker_judge_end(struct kcmping_worker *worker)
{
	struct kcmping_link *link = worker->link;

	if (link->err.reason)
		kcmping_link_find_peer_error(link);
	if (is_clean_disconnect(worker))
		link->err = (struct kcmping_error) {};

	/* Record the error now, so that the reports on the other connections include it. */
	kcmping_result_fail(worker->meter.result, &link->err);
	if (link->err.peer_verdict && kcmping_test_counts_connections(&link->test))
		link->err = (struct kcmping_error) {};
}

/*
 * Choose the error for the report: a failure that the server found on any connection of
 * the run. Errors that came from the client, or that only say that it has gone, are not
 * sent back to it.
 */
static void choose_reported_error(struct kcmping_worker *worker, struct kcmping_error *verdict)
{
	struct kcmping_link *link = worker->link;

	*verdict = link->err;
	if (!link->test.says_goodbye || (verdict->reason && !verdict->peer_verdict))
		return;

	kcmping_result_verdict(worker->meter.result, verdict);
	if (verdict->from_peer || verdict->reason == KCMPING_PEER_GONE)
		*verdict = (struct kcmping_error) {};
}

/*
 * Should this connection read the port's counters? That is slow, so it is left to the
 * last connection to finish, or to one that failed, and does not disturb QPs that are
 * being timed. In a connect test it is left to connections that get a report, and skipped
 * for a client without GOODBYE, which keeps no connection open to the end.
 */
static bool counters_are_due(struct kcmping_worker *worker, bool reports)
{
	bool last = atomic_dec_and_test(&worker->meter.result->transferring);
	const struct kcmping_link *link = worker->link;

	if (kcmping_test_counts_connections(&link->test))
		return reports && link->test.says_goodbye;
	return last || link->err.reason;
}

/*
 * Server: record the counters, and tell the client this end's side of the run.
 * Return whether to wait for the client to disconnect.
 */
bool kcmping_worker_report(struct kcmping_worker *worker)
{
	struct kcmping_meter *meter = &worker->meter;
	struct kcmping_link *link = worker->link;
	bool reports = kcmping_link_can_report(link);
	struct kcmping_error verdict;

	/* Thousands of connections may be held, and one is enough to tell of a stop. */
	if (reports && kcmping_test_counts_connections(&link->test) &&
	    link->err.reason == KCMPING_CANCELLED)
		reports = !atomic_xchg(&meter->result->stop_reported, 1);
	if (counters_are_due(worker, reports))
		kcmping_result_read_counters(meter->result, &link->report.deltas);
	if (!reports)
		return false;

	link->report.ops = meter->total.ops;
	link->report.bytes = kcmping_counts_bytes(&meter->total);
	link->report.cpu = meter->cpu;
	choose_reported_error(worker, &verdict);
	return kcmping_link_send_report(link, &verdict);
}
