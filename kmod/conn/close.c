// SPDX-License-Identifier: GPL-2.0-only
/* Ending a link from any state, in the order that the CMs and the drivers need. */

#include <linux/delay.h>

#include "base/status.h"
#include "conn/conn.h"

/* The work queued by a notify is local and quick; this only bounds a lost one. */
#define NOTIFY_TIMEOUT_NS (250 * NSEC_PER_MSEC)

/* This is longer than a packet waits for a neighbour that does not answer. */
#define PACKET_LIFE_NS (4ULL * NSEC_PER_SEC)

/* Disconnecting between a notify and its event would leave the REP being retried. */
static void await_notify(struct kcmping_link *link)
{
	ktime_t deadline = kcmping_deadline(NOTIFY_TIMEOUT_NS);
	struct kcmping_cm_id *id = link->id;

	do
		kcmping_link_take_events(link);
	while (id->notified && !id->established && !id->disconnected &&
	       !kcmping_wait_in_teardown(link->waiter, deadline));
}

/* The test is over and good by now, so a lost DREQ or DREP is only worth a warning. */
static void await_disconnected(struct kcmping_link *link)
{
	ktime_t deadline = kcmping_deadline(link->settings->timeout);
	int ret = 0;

	while (!ret && !kcmping_link_take_events(link))
		ret = kcmping_wait(link->waiter, deadline);

	if (ret == -ETIMEDOUT || (link->end.type == KCMPING_EV_DISCONNECTED &&
				  link->end.status == -ETIMEDOUT))
		link->warning = "the disconnect was not answered: the DREQ or the DREP was lost";
}

static void disconnect(struct kcmping_link *link, bool await_drep)
{
	/* The CM only sends a DREQ on a connection that it has confirmed. */
	if (link->rtu_due)
		kcmping_link_send_rtu(link);

	/* If the peer's DREQ came first, this sends the DREP, and the link does not move. */
	if (!kcmping_cm_disconnect(link->id) && kcmping_link_move(link, KCMPING_LINK_DREQ_SENT) &&
	    await_drep && !link->err.reason)
		await_disconnected(link);
}

/* To a client, a server that was stopped is one that no longer listens. */
static void reject(struct kcmping_link *link)
{
	if (link->err.reason == KCMPING_CANCELLED)
		kcmping_cm_reject_stopped(link->id);
	else
		kcmping_cm_reject(link->id, link->err.reason, link->err.message);
}

static void tell_peer(struct kcmping_link *link, bool await_drep)
{
	switch (link->state) {
	case KCMPING_LINK_REQ_RECEIVED:
	case KCMPING_LINK_MRA_SENT:
	case KCMPING_LINK_REQ_ABORTED:
		reject(link);
		break;
	default:
		if (kcmping_link_was_connected(link) || link->id->established ||
		    link->id->disconnected)
			disconnect(link, await_drep);
	}
}

/*
 * The interface is unusable, but destroying the id still sends a DREQ. 6.1's rxe
 * mishandles several sends that fail together, so the reaper destroys such ids one at a
 * time.
 */
static void close_cut_off(struct kcmping_link *link)
{
	link->leftover.serial = true;
	if (!link->err.reason && !link->id->disconnected)
		link->warning = "no DREQ could be sent: the link or the address has gone";
}

/* A test that has passed has had all its packets answered. Any other may have left some. */
static bool packets_may_outlive_qp(const struct kcmping_link *link)
{
	return link->err.reason && kcmping_link_was_connected(link) &&
	       kcmping_link_port(link)->quirks & KCMPING_QUIRK_LEAVES_PACKETS;
}

/*
 * The id goes first, as its CM may move the QP. Destroying the QP then ends the device's
 * access to memory. The CQ may name the queues' slots for as long as it exists.
 */
static void release(struct kcmping_link *link)
{
	kcmping_cm_close(link->id);
	kcmping_qp_destroy(&link->qp);
	if (link->ep)
		kcmping_endpoint_put(link->ep);
	kcmping_qp_free_queues(&link->qp);
	kcmping_charge_release(&link->charge);
	kcmping_cm_free(link->id);
	kcmping_link_move(link, KCMPING_LINK_CLOSED);
}

/**
 * kcmping_link_close() - end a link, and keep its records
 * @link: in any state
 * @await_drep: if it has passed, wait for the peer's answer, or for a stop
 *
 * An id that is known to be slow to destroy is kept for the reaper.
 */
void kcmping_link_close(struct kcmping_link *link, bool await_drep)
{
	struct kcmping_cm_id *id = link->id;
	bool lingers;

	kcmping_link_enter(link, kcmping_link_was_connected(link) ? KCMPING_PHASE_DISCONNECT :
			   KCMPING_PHASE_NONE);
	await_notify(link);

	lingers = kcmping_cm_lingers(id);
	if (!lingers && link->qp.ibqp && kcmping_link_is_cut_off(link))
		close_cut_off(link);
	else if (!lingers)
		tell_peer(link, await_drep);

	if (link->qp.rq.qp && !kcmping_cm_is_connecting(id))
		kcmping_qp_drain(&link->qp, &link->ep->cq);
	if (packets_may_outlive_qp(link))
		link->packets_gone = kcmping_deadline(PACKET_LIFE_NS);
	if (lingers || link->leftover.serial || link->packets_gone || kcmping_cm_may_time_out(id))
		kcmping_link_move(link, KCMPING_LINK_LINGERING);
	else
		release(link);
	kcmping_link_enter(link, KCMPING_PHASE_NONE);
}

static void free_link(struct kcmping_link *link)
{
	kcmping_waiter_put(link->waiter);
	kvfree(link);
	kcmping_live_dec(KCMPING_LIVE_CONNECTIONS);
}

/* The job may be gone by now, and its settings with it. */
static void release_leftover(struct kcmping_leftover *leftover)
{
	struct kcmping_link *link = container_of(leftover, struct kcmping_link, leftover);
	s64 early_ms = ktime_ms_delta(link->packets_gone, ktime_get());

	if (early_ms > 0)
		msleep(early_ms);
	if (leftover->serial && kcmping_link_is_unroutable(link))
		kcmping_devref_note_unroutable_mad(&link->id->dev);
	release(link);
}

static void free_leftover(struct kcmping_leftover *leftover)
{
	free_link(container_of(leftover, struct kcmping_link, leftover));
}

/* Call this after kcmping_link_close(). A link that lingers goes to the reaper. */
void kcmping_link_free(struct kcmping_link *link)
{
	struct kcmping_leftover *leftover = &link->leftover;

	if (link->state == KCMPING_LINK_CLOSED) {
		free_link(link);
		return;
	}

	kcmping_cm_abandon(link->id);
	leftover->kind = "connection";
	kcmping_printable(leftover->name, sizeof(leftover->name),
			  kcmping_devref_name(&link->id->dev), KCMPING_DEVICE_NAME_LEN);
	leftover->await = release_leftover;
	leftover->free = free_leftover;
	kcmping_reaper_take(leftover);
}
