// SPDX-License-Identifier: GPL-2.0-only
/*
 * What each end tells the other of a run. It is the run's verdict and not the
 * connection's, since the connection that failed can seldom carry the news.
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
	if (link->err.last_word)
		return;

	if (link->err.reason == KCMPING_CORRUPT)
		kcmping_link_report_damage(link);
	else
		say_goodbye(worker->meter.result, link);
}

/* Client: end a connect test on @link, which may be good though other cycles have failed. */
void kcmping_worker_end_cycles(struct kcmping_worker *worker, struct kcmping_link *link)
{
	struct kcmping_result *result = worker->meter.result;

	if (!link->err.reason && kcmping_result_reason(result))
		say_goodbye(result, link);
	else if (link->err.reason || kcmping_link_finish(link))
		kcmping_worker_give_up(worker, link);
}

/* A client that can say goodbye has not ended well by just leaving, unless that was a cycle. */
static bool has_left_in_peace(const struct kcmping_worker *worker)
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
	if (has_left_in_peace(worker))
		link->err = (struct kcmping_error) {};

	/* At once, so that the reports of the client's other connections have it. */
	kcmping_result_fail(worker->meter.result, &link->err);
	if (link->err.last_word && kcmping_test_counts_connections(&link->test))
		link->err = (struct kcmping_error) {};
}

/* What the client cannot know yet: a failure that this end found, on any connection. */
static void find_news(struct kcmping_worker *worker, struct kcmping_error *news)
{
	struct kcmping_link *link = worker->link;

	*news = link->err;
	if (!link->test.says_goodbye || (news->reason && !news->last_word))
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
	struct kcmping_error news;

	/* Thousands of connections may be held, and one is enough to tell of a stop. */
	if (reports && kcmping_test_counts_connections(&link->test) &&
	    link->err.reason == KCMPING_CANCELLED)
		reports = !atomic_xchg(&meter->result->told_of_stop, 1);
	if (counters_are_due(worker, reports))
		kcmping_result_read_counters(meter->result, &link->report.rises);
	if (!reports)
		return false;

	link->report.ops = meter->total.ops;
	link->report.bytes = kcmping_counts_bytes(&meter->total);
	link->report.cpu = meter->cpu;
	find_news(worker, &news);
	return kcmping_link_send_report(link, &news);
}
