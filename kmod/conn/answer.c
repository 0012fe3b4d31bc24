// SPDX-License-Identifier: GPL-2.0-only
/*
 * The passive side: from a request to a QP that can send.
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

static enum kcmping_established_by proof_of_life(const struct kcmping_conn *conn)
{
	u32 notify = conn->settings->notify;

	if (kcmping_cm_is_iwarp(conn->id))
		return KCMPING_BY_NOTHING;
	if (conn->comm_est && notify & KCMPING_NOTIFY_EVENT)
		return KCMPING_BY_EVENT;
	if (conn->queue.rq.total && notify & KCMPING_NOTIFY_RECEIVE)
		return KCMPING_BY_RECEIVE;
	return KCMPING_BY_NOTHING;
}

/* Messages that arrive meanwhile stay in the receive ring, in order. */
static int await_established(struct kcmping_conn *conn)
{
	enum kcmping_established_by by = KCMPING_BY_NOTHING;
	struct kcmping_cm_id *id = conn->id;
	ktime_t notify_at = KCMPING_FOREVER;
	bool received = false;
	int ret;

	for (;;) {
		ret = kcmping_conn_doze(conn, min(notify_at, conn->start_by));
		if (!received && conn->queue.rq.total && !id->established) {
			received = true;
			kcmping_timeline_add(&conn->timeline, KCMPING_EV_FIRST_RECEIVE);
		}
		if (id->established)
			break;
		if (ret)
			return ret;
		if (!ktime_before(ktime_get(), conn->start_by))
			return kcmping_conn_fail_wait(conn, -ETIMEDOUT);

		if (!by) {
			by = proof_of_life(conn);
			notify_at = by ? kcmping_deadline(RTU_GRACE_NS) : KCMPING_FOREVER;
		} else if (!ktime_before(ktime_get(), notify_at)) {
			/* Only ENOMEM is worth another try; an event explains the rest. */
			notify_at = kcmping_cm_notify(id) == -ENOMEM ?
				    kcmping_deadline(RTU_GRACE_NS) : KCMPING_FOREVER;
		}
	}

	if (!id->notified)
		by = kcmping_cm_is_iwarp(id) ? KCMPING_BY_MPA : KCMPING_BY_RTU;
	conn->info.established_by = by;
	return ret;
}

static int delay(struct kcmping_conn *conn)
{
	int ret = conn->id->ops->delay(conn->id);

	if (ret)
		return kcmping_conn_fail_call(conn, ret, "send an MRA");
	return kcmping_conn_sleep(conn, kcmping_deadline(conn->test.fault_delay));
}

/* Grant conn->test with the queues of conn->plan, and wait until the QP can send. */
int kcmping_conn_accept(struct kcmping_conn *conn)
{
	struct kcmping_cm_id *id = conn->id;
	struct kcmping_wire_reply reply;
	struct kcmping_cm_offer offer;
	int ret;

	/* A QP has its RNR retries from the other end's CM, and their delay from its NAKs. */
	if (conn->test.sets_rnr) {
		id->rnr_retry = conn->test.rnr_retry;
		id->rnr_timer = conn->test.rnr_timer;
	}

	kcmping_conn_enter(conn, KCMPING_PHASE_ACCEPT);
	ret = kcmping_conn_check(conn) ?: kcmping_conn_create_qp(conn);
	if (!ret && conn->test.fault == KCMPING_FAULT_DELAY_ACCEPT)
		ret = delay(conn);
	if (ret)
		return ret;

	kcmping_wire_encode_reply(&reply, id->ops->kind, conn->settings->notify, &conn->test);
	offer = kcmping_conn_offer(conn, &reply, conn->info.peer.foreign ? 0 : sizeof(reply));
	conn->start_by = kcmping_deadline(conn->settings->idle_timeout);
	conn->answered = true;
	ret = kcmping_cm_accept(id, &offer);
	if (ret)
		return kcmping_conn_fail_call(conn, ret, "accept");

	ret = await_established(conn);
	if (ret)
		return ret;
	ret = id->ops->ready(id);
	if (ret)
		return kcmping_conn_fail_call(conn, ret, "move the QP to RTS");

	conn->connected = true;
	kcmping_conn_enter(conn, KCMPING_PHASE_START);
	return 0;
}
