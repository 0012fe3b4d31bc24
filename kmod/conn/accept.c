// SPDX-License-Identifier: GPL-2.0-only
/*
 * A server's handshake: from a request to a QP that can send. It never waits for
 * the client, so that it needs no thread of its own.
 *
 * The client is connected once it has the REP. If its RTU is lost, its data
 * arrives while this end's CM still waits, and a minute later that CM gives up
 * on a connection that works. Data is proof enough, so the CM is told of it.
 */

#include "conn/conn.h"

/*
 * An RTU that was not lost is still on its way through the CM's workqueue when
 * the first message completes. Give it this long, so that a result names a
 * notify only when one was needed.
 */
#define RTU_GRACE_NS (50 * NSEC_PER_MSEC)

static int prepare(struct kcmping_link *link)
{
	struct kcmping_cm_id *id = link->id;
	int ret;

	/* This end's RNR settings govern the client's sends, so the client may choose them. */
	if (link->test.sets_rnr) {
		id->rnr_retry = link->test.rnr_retry;
		id->rnr_timer = link->test.rnr_timer;
	}

	kcmping_link_enter(link, KCMPING_PHASE_ACCEPT);
	ret = kcmping_link_check(link) ?: kcmping_link_create_qp(link);
	if (ret || link->test.fault != KCMPING_FAULT_DELAY_ACCEPT)
		return ret;

	ret = id->ops->delay(id);
	if (ret)
		return kcmping_link_fail_call(link, ret, "send an MRA");
	kcmping_link_move(link, KCMPING_LINK_MRA_SENT);
	link->accept_due = kcmping_deadline(link->test.fault_delay);
	return 0;
}

static int reply(struct kcmping_link *link)
{
	struct kcmping_wire_reply wire;
	struct kcmping_conn_param conn_param;
	int ret;

	kcmping_wire_encode_reply(&wire, link->id->ops->kind, link->settings->notify,
				  link->id->port_mtu, &link->test);
	conn_param = kcmping_link_conn_param(link, &wire,
					     link->info.peer.foreign ? 0 : sizeof(wire));
	link->start_by = kcmping_deadline(link->settings->idle_timeout);
	link->accept_due = KCMPING_FOREVER;

	/* Even after an accept that fails, it is too late to reject. */
	kcmping_link_move(link, KCMPING_LINK_REP_SENT);
	ret = kcmping_cm_accept(link->id, &conn_param);
	return ret ? kcmping_link_fail_call(link, ret, "accept") : 0;
}

/* Messages that arrive during the handshake stay in the receive ring, in order. */
static int poll_until_quiet(struct kcmping_link *link)
{
	bool had_none;
	int ret;

	do {
		had_none = !link->qp.rq.total;
		ret = kcmping_link_poll(link);
		if (had_none && link->qp.rq.total && !link->id->established)
			kcmping_timeline_add(&link->timeline, KCMPING_EV_FIRST_RECEIVE);
	} while (ret > 0);
	return ret;
}

static enum kcmping_established_by find_proof(const struct kcmping_link *link)
{
	u32 notify = link->settings->notify;

	if (!kcmping_link_port(link)->has_rtu)
		return KCMPING_BY_NOTHING;
	if (notify & KCMPING_NOTIFY_EVENT && kcmping_cm_has_seen(link->id, KCMPING_EV_COMM_EST))
		return KCMPING_BY_EVENT;
	if (notify & KCMPING_NOTIFY_RECEIVE && link->qp.rq.total)
		return KCMPING_BY_RECEIVE;
	return KCMPING_BY_NOTHING;
}

static void notify_if_due(struct kcmping_link *link)
{
	if (!link->proof) {
		link->proof = find_proof(link);
		if (link->proof)
			link->accept_due = kcmping_deadline(RTU_GRACE_NS);
	} else if (!ktime_before(ktime_get(), link->accept_due)) {
		/* Only ENOMEM is worth another try; an event explains the rest. */
		link->accept_due = kcmping_cm_notify(link->id) == -ENOMEM ?
				   kcmping_deadline(RTU_GRACE_NS) : KCMPING_FOREVER;
	}
}

static enum kcmping_established_by established_by(const struct kcmping_link *link)
{
	if (link->id->notified)
		return link->proof;
	return kcmping_link_port(link)->has_rtu ? KCMPING_BY_RTU : KCMPING_BY_MPA;
}

static int await_confirmation(struct kcmping_link *link, ktime_t *again_at)
{
	int ret = poll_until_quiet(link);

	/* A short cycle may be established and over in the same batch of events. */
	if (link->id->established)
		link->info.established_by = established_by(link);
	if (ret || link->state == KCMPING_LINK_ESTABLISHED)
		return ret;
	if (!ktime_before(ktime_get(), link->start_by))
		return kcmping_link_fail_unanswered(link);

	notify_if_due(link);
	*again_at = min(link->accept_due, link->start_by);
	return -EAGAIN;
}

static int answer(struct kcmping_link *link, ktime_t *again_at)
{
	int ret = link->state == KCMPING_LINK_REQ_RECEIVED ? prepare(link) :
		  kcmping_link_check(link);

	if (ret)
		return ret;
	if (!ktime_before(ktime_get(), link->accept_due))
		return reply(link);

	*again_at = link->accept_due;
	return -EAGAIN;
}

/**
 * kcmping_link_accept() - grant link->test, with the queues of link->plan
 * @link: a passive one
 * @again_at: set if this returns -EAGAIN
 *
 * Return: 0 once the QP can send, -EIO, or -EAGAIN if this is to be called again
 * when the link's waiter is woken, and by @again_at at the latest.
 */
int kcmping_link_accept(struct kcmping_link *link, ktime_t *again_at)
{
	int ret = link->state < KCMPING_LINK_REP_SENT ? answer(link, again_at) : 0;

	ret = ret ?: await_confirmation(link, again_at);
	if (ret)
		return ret;
	ret = link->id->ops->ready(link->id);
	if (ret)
		return kcmping_link_fail_call(link, ret, "move the QP to RTS");

	kcmping_link_move(link, KCMPING_LINK_CONNECTED);
	kcmping_link_enter(link, KCMPING_PHASE_START);
	return 0;
}
