// SPDX-License-Identifier: GPL-2.0-only
/* A connection's life: creation, its phases, its QP, and the order of teardown. */

#include "base/status.h"
#include "conn/conn.h"

/* The work queued by a notify is local and quick; this only bounds a lost one. */
#define NOTIFY_TIMEOUT_NS (250 * NSEC_PER_MSEC)

/* What every device is likely to take, if it refuses more. */
#define MODEST_INLINE 64

static atomic_t abandoned_dials;

/* Takes over a passive @id on success; creates an active one if @id is NULL. */
struct kcmping_conn *kcmping_conn_create(const struct kcmping_settings *settings,
					 struct kcmping_waiter *waiter, struct kcmping_cm_id *id)
{
	struct kcmping_conn *conn = kvzalloc(sizeof(*conn), GFP_KERNEL);
	struct kcmping_cm_owner owner;

	if (!conn)
		return NULL;

	owner = (struct kcmping_cm_owner) { waiter, &settings->cm, &conn->timeline, &conn->err };
	if (id)
		kcmping_cm_adopt(id, &owner);
	conn->id = id ?: kcmping_cm_create(&owner);
	if (!conn->id) {
		kvfree(conn);
		return NULL;
	}

	conn->settings = settings;
	conn->waiter = kcmping_waiter_get(waiter);
	kcmping_timeline_init(&conn->timeline);
	kcmping_live_inc(KCMPING_LIVE_CONNECTIONS);
	return conn;
}

/* A phase that ended in a failure has no time: it was never completed. */
void kcmping_conn_enter(struct kcmping_conn *conn, enum kcmping_phase phase)
{
	ktime_t now = ktime_get();

	if (!conn->err.reason) {
		if (conn->phase && conn->phase != phase && conn->phase < KCMPING_NR_TIMED_PHASES)
			conn->phase_ns[conn->phase] = now - conn->phase_start;
		conn->err.phase = phase;
	}
	conn->phase = phase;
	conn->phase_start = now;
	if (conn->shown_phase)
		WRITE_ONCE(*conn->shown_phase, phase);
}

static void qp_event(struct ib_event *event, void *context)
{
	struct kcmping_conn *conn = context;

	switch (event->event) {
	case IB_EVENT_COMM_EST:
		kcmping_cm_post(conn->id, KCMPING_EV_COMM_EST, 0, NULL);
		break;
	case IB_EVENT_QP_FATAL:
	case IB_EVENT_QP_REQ_ERR:
	case IB_EVENT_QP_ACCESS_ERR:
		kcmping_cm_post(conn->id, KCMPING_EV_QP_ERROR, event->event, NULL);
		break;
	default:
		break;
	}
}

/* A device does not say how much it takes inline; it only refuses too much. */
static int create_qp(struct kcmping_conn *conn, u32 *max_inline)
{
	struct kcmping_cm_id *id = conn->id;
	struct ib_qp_init_attr attr;
	int ret;

	for (;;) {
		kcmping_queue_qp_attr(&conn->queue, &conn->plan, &attr);
		attr.cap.max_inline_data = *max_inline;
		attr.event_handler = qp_event;
		attr.qp_context = conn;
		ret = id->ops->create_qp(id, conn->queue.pd, &attr);
		if (!ret || id->qp || !*max_inline)
			return ret;
		*max_inline = *max_inline > MODEST_INLINE ? max(*max_inline / 2, MODEST_INLINE) : 0;
	}
}

/* Build what conn->plan asks for, and leave the QP in INIT with receives posted. */
int kcmping_conn_create_qp(struct kcmping_conn *conn)
{
	u32 max_inline = conn->plan.max_inline;
	struct kcmping_cm_id *id = conn->id;
	int ret;

	conn->ifindex = kcmping_addr_ifindex(&id->local);
	if (kcmping_conn_is_cut_off(conn))
		return kcmping_conn_fail_no_link(conn);

	ret = kcmping_queue_init(&conn->queue, id->hold.ibdev, &conn->plan, conn->test.index,
				 conn->test.wait, conn->waiter);
	if (ret)
		return kcmping_conn_fail_call(conn, ret, "create the queues");

	ret = create_qp(conn, &max_inline);
	conn->queue.qp = id->qp;
	if (ret)
		return kcmping_conn_fail_call(conn, ret, "create the QP");
	kcmping_timeline_add(&conn->timeline, KCMPING_EV_QP_INIT);

	ret = kcmping_queue_start(&conn->queue, &conn->plan, max_inline);
	return ret ? kcmping_conn_fail_call(conn, ret, "post receives") : 0;
}

/* As many READs in flight as the plan wants, the device allows and a client asked for. */
struct kcmping_cm_offer kcmping_conn_offer(struct kcmping_conn *conn, const void *data, u8 len)
{
	const struct ib_device_attr *limits = &conn->id->hold.ibdev->attrs;
	int reads = min_t(u32, conn->plan.reads, U8_MAX);
	struct kcmping_cm_offer offer = {
		.data = data,
		.len = len,
		.initiator_depth = min(reads, limits->max_qp_init_rd_atom),
		.responder_resources = min(reads, limits->max_qp_rd_atom),
	};

	if (kcmping_conn_is_server(conn)) {
		offer.initiator_depth = min(offer.initiator_depth, conn->id->offer.initiator_depth);
		offer.responder_resources = min(offer.responder_resources,
						conn->id->offer.responder_resources);
	}
	conn->initiator_depth = offer.initiator_depth;
	return offer;
}

/* Disconnecting between a notify and its event would leave the REP being retried. */
static void settle(struct kcmping_conn *conn)
{
	ktime_t deadline = kcmping_deadline(NOTIFY_TIMEOUT_NS);
	struct kcmping_cm_id *id = conn->id;

	do
		kcmping_conn_take_events(conn);
	while (id->notified && !id->established && !id->disconnected &&
	       !kcmping_wait_in_teardown(conn->waiter, deadline));
}

/* The test is over and good by now, so a lost DREQ or DREP is only worth a warning. */
static void await_disconnect(struct kcmping_conn *conn)
{
	ktime_t deadline = kcmping_deadline(conn->settings->timeout);
	int ret = 0;

	while (!ret && !kcmping_conn_take_events(conn))
		ret = kcmping_wait(conn->waiter, deadline);

	if (ret == -ETIMEDOUT || (conn->end.type == KCMPING_EV_DISCONNECTED &&
				  conn->end.status == -ETIMEDOUT))
		conn->warning = "the disconnect was not answered: the DREQ or the DREP was lost";
}

static void disconnect(struct kcmping_conn *conn)
{
	bool graceful = !conn->err.reason && !conn->end.time && !conn->impatient &&
			!kcmping_conn_is_server(conn);

	/* The CM only sends a DREQ on a connection that it has confirmed. */
	if (conn->rtu_due)
		kcmping_conn_send_rtu(conn);
	if (!kcmping_cm_disconnect(conn->id) && graceful)
		await_disconnect(conn);
}

/* To a client, a server that was stopped is one that no longer listens. */
static void refuse(struct kcmping_conn *conn)
{
	if (conn->err.reason == KCMPING_CANCELLED)
		kcmping_cm_turn_away(conn->id);
	else
		kcmping_cm_reject(conn->id, conn->err.reason, conn->err.message);
}

static void take_leave(struct kcmping_conn *conn)
{
	if (kcmping_conn_is_server(conn) && !conn->answered)
		refuse(conn);
	else if (conn->connected || conn->id->established || conn->id->disconnected)
		disconnect(conn);
}

/* The id goes first, as its CM may move the QP; its claim on the device goes last. */
static void release(struct kcmping_conn *conn)
{
	kcmping_cm_close(conn->id);
	kcmping_queue_destroy(&conn->queue);
	kcmping_cm_free(conn->id);
	conn->id = NULL;
}

/* One at a time: destroying an id sends a DREQ, and 6.1's rxe mishandles several that fail. */
static void leave_unannounced(struct kcmping_conn *conn)
{
	conn->leftover.serial = true;
	if (!conn->err.reason && !conn->id->disconnected)
		conn->warning = "no DREQ could be sent: the link or the address has gone";
}

/*
 * End the connection from any state, keeping its records. Only a client that
 * has passed waits for its peer, and a stop ends that wait. An id that is known
 * to be slow to free is kept for the reaper.
 */
void kcmping_conn_close(struct kcmping_conn *conn)
{
	struct kcmping_cm_id *id = conn->id;
	bool lingers;

	kcmping_conn_enter(conn, conn->connected ? KCMPING_PHASE_DISCONNECT : KCMPING_PHASE_NONE);
	settle(conn);

	lingers = kcmping_cm_lingers(id);
	if (!lingers && conn->queue.qp && kcmping_conn_is_cut_off(conn))
		leave_unannounced(conn);
	else if (!lingers)
		take_leave(conn);

	/* An iWARP connect may yet succeed, and needs its QP as it is. */
	if (conn->queue.rq.qp && !(lingers && kcmping_cm_is_iwarp(id)))
		kcmping_queue_drain(&conn->queue);
	if (!lingers && !conn->leftover.serial && !kcmping_cm_may_time_out(id))
		release(conn);
	kcmping_conn_enter(conn, KCMPING_PHASE_NONE);
}

static void free_conn(struct kcmping_conn *conn)
{
	kcmping_waiter_put(conn->waiter);
	kvfree(conn);
	kcmping_live_dec(KCMPING_LIVE_CONNECTIONS);
}

/* The job may be gone by now, and its settings with it. */
static void release_leftover(struct kcmping_leftover *leftover)
{
	struct kcmping_conn *conn = container_of(leftover, struct kcmping_conn, leftover);
	bool was_dialling = kcmping_cm_is_iwarp(conn->id);

	release(conn);
	atomic_sub(was_dialling, &abandoned_dials);
}

static void free_leftover(struct kcmping_leftover *leftover)
{
	free_conn(container_of(leftover, struct kcmping_conn, leftover));
}

/* After kcmping_conn_close(). */
void kcmping_conn_free(struct kcmping_conn *conn)
{
	struct kcmping_leftover *leftover = &conn->leftover;

	if (!conn->id) {
		free_conn(conn);
		return;
	}

	atomic_add(kcmping_cm_is_iwarp(conn->id), &abandoned_dials);

	leftover->kind = "connection";
	kcmping_printable(leftover->name, sizeof(leftover->name),
			  kcmping_hold_name(&conn->id->hold), KCMPING_DEVICE_NAME_LEN);
	leftover->await = release_leftover;
	leftover->free = free_leftover;
	kcmping_reaper_take(leftover);
}

/* The iWARP connects that any client has given up on, and the kernel has not. */
unsigned int kcmping_conns_abandoned(void)
{
	return atomic_read(&abandoned_dials);
}
