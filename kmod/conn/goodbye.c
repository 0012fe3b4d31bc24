// SPDX-License-Identifier: GPL-2.0-only
/*
 * Saying why a run ends early. Neither rdma_cm nor iWARP lets a disconnect carry
 * a reason, so that goes in a message ahead of it: a GOODBYE or a REPORT.
 */

#include "conn/goodbye.h"

/* A stop waits for each completion for a time that suits the network, and 1 s in all. */
#define MIN_SILENCE_NS	(50 * NSEC_PER_MSEC)
#define MAX_SILENCE_NS	(250 * NSEC_PER_MSEC)
#define EXCHANGE_NS	NSEC_PER_SEC

/* Silence is counted in short sleeps, so that a stall of this host is not blamed on the peer. */
#define SLEEP_NS	(10 * NSEC_PER_MSEC)

/* An exchange that outlasts a stop, and that cannot change the connection's verdict. */
struct exchange {
	struct kcmping_link *link;
	struct kcmping_error *peer_err;
	ktime_t deadline;
	u32 max_silence;
	ktime_t patient_until;	/* until then, or a stop, neither of those limits applies */
};

/*
 * A final message queues behind this end's data, whose completions may be far apart. Those of
 * other QPs are not seen here, so they are taken to be slow.
 */
static u64 usual_silence(const struct kcmping_link *link)
{
	u64 sent = link->qp.sq.done[KCMPING_COUNT_DATA];
	u64 completions = sent ? DIV_ROUND_UP_ULL(sent, link->test.signal) : link->qp.rq.total;
	u64 handshake = link->phase_ns[KCMPING_PHASE_CONNECT];

	if (link->plan.beside_queues)
		return MAX_SILENCE_NS;
	if (!link->plan.streams || !completions)
		return handshake;
	return max(handshake, div64_u64(ktime_get() - link->phase_start, completions));
}

static struct exchange begin_exchange(struct kcmping_link *link, struct kcmping_error *peer_err)
{
	return (struct exchange) {
		.link = link,
		.peer_err = peer_err,
		.deadline = kcmping_deadline(EXCHANGE_NS),
		.max_silence = clamp_t(u64, 2 * usual_silence(link), MIN_SILENCE_NS,
				       MAX_SILENCE_NS),
	};
}

static bool can_send(struct kcmping_link *link)
{
	kcmping_link_take_events(link);
	return link->state == KCMPING_LINK_CONNECTED && !link->qp.failed.status &&
	       !link->qp.sq.error && !kcmping_devref_is_gone(&link->id->dev);
}

/* Throw away all that has arrived, but for the peer's final messages. */
static void discard_messages(struct kcmping_link *link, struct kcmping_error *peer_err)
{
	const struct kcmping_recv_ctx *recv;

	while ((recv = kcmping_rq_peek(&link->qp.rq))) {
		kcmping_link_take_final(link, recv, peer_err);
		kcmping_rq_pop(&link->qp.rq);
	}
}

static bool is_patient(const struct exchange *ex)
{
	return ktime_before(ktime_get(), ex->patient_until) &&
	       !kcmping_waiter_stopped(ex->link->waiter);
}

static bool may_go_on(const struct exchange *ex)
{
	return can_send(ex->link) && (ktime_before(ktime_get(), ex->deadline) || is_patient(ex));
}

/* Wait for a completion. Return false if it is no use to wait for another. */
static bool await_completion(struct exchange *ex)
{
	struct kcmping_link *link = ex->link;
	u32 sleeps = ex->max_silence / SLEEP_NS;
	int count;

	cond_resched();
	while (!(count = kcmping_cq_poll(&link->ep->cq)) && sleeps && may_go_on(ex))
		if (kcmping_cq_arm(&link->ep->cq) &&
		    kcmping_wait_in_teardown(link->waiter, kcmping_deadline(SLEEP_NS)) &&
		    !is_patient(ex))
			sleeps--;

	discard_messages(link, ex->peer_err);
	return count > 0 && may_go_on(ex);
}

static bool send_final(struct exchange *ex, const void *data, u32 len)
{
	struct kcmping_sq *sq = &ex->link->qp.sq;

	if (kcmping_sq_post(sq))
		return false;
	while (!kcmping_sq_has_room(sq, 1))
		if (!await_completion(ex))
			return false;

	kcmping_link_send(ex->link, data, len);
	kcmping_sq_signal(sq, KCMPING_COUNT_NONE, 0);
	return !kcmping_sq_post(sq);
}

/* Wait until all that has been posted has completed. */
static bool await_sent(struct exchange *ex)
{
	const struct kcmping_sq *sq = &ex->link->qp.sq;

	while (sq->room < sq->size)
		if (!await_completion(ex))
			return false;
	return true;
}

/* A peer that gives up breaks the connection, and that may be noticed before its reason is. */
static bool may_be_a_consequence(const struct kcmping_error *err)
{
	return !err->from_peer &&
	       (!err->reason || err->reason == KCMPING_PEER_GONE ||
		err->reason == KCMPING_COMPLETION);
}

/* For a connection that is over: if the peer has said why, make that its error. */
void kcmping_link_find_peer_error(struct kcmping_link *link)
{
	struct kcmping_error peer_err = { .phase = link->err.phase };

	if (!link->qp.rq.qp || !may_be_a_consequence(&link->err))
		return;

	while (kcmping_cq_poll(&link->ep->cq) > 0)
		;
	discard_messages(link, &peer_err);
	if (peer_err.from_peer)
		link->err = peer_err;
}

/*
 * Until a stream's SETUPs have passed, an end that will take large SENDs has one
 * receive posted, and iWARP drops the connection if a message finds none.
 */
static bool post_receives(struct exchange *ex)
{
	struct kcmping_link *link = ex->link;
	struct kcmping_rq *rq = &link->qp.rq;

	while (link->plan.streams && link->qp.sq.next_msg && !rq->total)
		if (!await_completion(ex))
			return false;

	rq->held_back = false;
	return !kcmping_rq_refill(rq);
}

/**
 * kcmping_link_say_goodbye() - client: tell the server that the run did not pass
 * @link: any connection of the run, in any state
 * @verdict: the run's
 * @ops: how many the run has completed
 * @peer_err: zeroed; set if the server has a failure of its own to tell of
 */
void kcmping_link_say_goodbye(struct kcmping_link *link, const struct kcmping_error *verdict,
			      u64 ops, struct kcmping_error *peer_err)
{
	struct exchange ex = begin_exchange(link, peer_err);
	struct kcmping_wire_goodbye wire;

	if (!link->test.says_goodbye || !can_send(link) || kcmping_link_is_cut_off(link))
		return;

	if (link->owed_reason)
		ex.patient_until = kcmping_deadline(link->settings->timeout);
	discard_messages(link, peer_err);
	kcmping_wire_encode_goodbye(&wire, verdict, ops);
	if (!post_receives(&ex) || !send_final(&ex, &wire, sizeof(wire)) || !await_sent(&ex))
		return;

	/* The completion has then shown that the server is there, so give it longer. */
	if (link->ep->port->completes_on_ack)
		ex.max_silence = MAX_SILENCE_NS;
	while (!link->has_report && await_completion(&ex))
		;
}

/* Server: is there a client to take a report? It has to have sent first, as iWARP demands. */
bool kcmping_link_can_report(struct kcmping_link *link)
{
	if (link->err.reason == KCMPING_PEER_GONE && !link->err.from_peer)
		return false;
	return !link->info.peer.foreign && link->qp.rq.total && can_send(link) &&
	       !kcmping_link_is_cut_off(link);
}

static void add_events(struct kcmping_link *link)
{
	struct kcmping_report *report = &link->report;

	if (!link->err.reason)
		kcmping_timeline_add(&link->timeline, KCMPING_EV_FINISH_RECEIVED);
	kcmping_timeline_add(&link->timeline, KCMPING_EV_REPORT_SENT);
	report->established_by = link->info.established_by;
	report->nr_entries = min_t(u32, link->timeline.count, KCMPING_REPORT_ENTRIES);
	memcpy(report->entries, link->timeline.entries,
	       report->nr_entries * sizeof(report->entries[0]));
}

/* A server that has not been stopped gives a slow client its whole timeout. */
static bool send_to_client(struct exchange *ex, const void *data, u32 len)
{
	if (kcmping_waiter_stopped(ex->link->waiter))
		return send_final(ex, data, len);
	return !kcmping_link_send_now(ex->link, data, len);
}

static noinline_for_stack bool send_counters(struct exchange *ex)
{
	struct kcmping_link *link = ex->link;
	struct kcmping_wire_counters wire;

	if (!link->test.says_goodbye || !link->report.deltas.known)
		return true;
	kcmping_wire_encode_counters(&wire, &link->report.deltas);
	return send_to_client(ex, &wire, sizeof(wire));
}

static noinline_for_stack bool send_report(struct exchange *ex,
					   const struct kcmping_error *verdict)
{
	struct kcmping_wire_report wire;

	add_events(ex->link);
	kcmping_wire_encode_report(&wire, &ex->link->report, verdict);
	return send_to_client(ex, &wire, sizeof(wire));
}

/*
 * Server, if kcmping_link_can_report(): send link->report with @verdict. Failing to do so
 * does not change link->err. Return whether to wait for the client to disconnect.
 */
bool kcmping_link_send_report(struct kcmping_link *link, const struct kcmping_error *verdict)
{
	struct kcmping_error ignored = {}, err = link->err;
	struct exchange ex = begin_exchange(link, &ignored);
	bool stopped = kcmping_waiter_stopped(link->waiter);
	bool sent = send_counters(&ex) && send_report(&ex, verdict);

	if (sent && stopped)
		await_sent(&ex);
	link->err = err;
	if (sent && !stopped)
		return true;

	kcmping_link_find_peer_error(link);
	return false;
}
