// SPDX-License-Identifier: GPL-2.0-only
/* Freeing a link that has ended: at once, or on the reaper if that would take long. */

#include <linux/delay.h>

#include "base/status.h"
#include "conn/conn.h"

/* This is longer than a packet waits for a neighbour that does not answer. */
#define PACKET_LIFE_NS	(4ULL * NSEC_PER_SEC)

/* The last ACKs of a good run may be in a busy CPU's backlog, or in a transmit ring. */
#define ACK_LIFE_NS	(250 * NSEC_PER_MSEC)

static atomic64_t bytes_awaiting_acks;

/* Return the memory that the reaper will have freed within ACK_LIFE_NS. */
u64 kcmping_links_closing_bytes(void)
{
	return atomic64_read(&bytes_awaiting_acks);
}

/* Return how long its QP has to be kept for packets that the driver does not wait for. */
static u64 packet_life(const struct kcmping_link *link)
{
	if (!link->qp.ibqp || !(kcmping_link_port(link)->quirks & KCMPING_QUIRK_LEAVES_PACKETS))
		return 0;
	if (!link->qp.rq.total && !kcmping_link_was_connected(link))
		return 0;
	if (link->err.reason)
		return PACKET_LIFE_NS;
	if (!link->qp.rq.total && !link->qp.sq.may_retransmit)
		return 0;

	/* A client that does not say goodbye passes even if it is killed. */
	return kcmping_link_is_server(link) && !link->test.says_goodbye ? PACKET_LIFE_NS :
									  ACK_LIFE_NS;
}

/*
 * The id has been closed, as its CM may move the QP. Destroying the QP ends the device's
 * access to memory. The CQ may name the queues' slots for as long as it exists.
 */
static void release_qp(struct kcmping_link *link)
{
	s64 early_ms = link->packets_gone ? ktime_ms_delta(link->packets_gone, ktime_get()) : 0;

	if (early_ms > 0)
		msleep(early_ms);
	if (link->own_queues)
		link->own_queues->ops->destroy(link);
	else
		kcmping_qp_destroy(&link->qp);
	if (link->ep)
		kcmping_endpoint_put(link->ep);
	kcmping_qp_free_queues(&link->qp);
	kcmping_charge_release(&link->charge);
	kcmping_cm_free(link->id);
	kcmping_link_move(link, KCMPING_LINK_CLOSED);
}

/* These run on the reaper. The job may be gone by now, and its settings with it. */
static void reap_qp(struct kcmping_leftover *leftover)
{
	release_qp(container_of(leftover, struct kcmping_link, leftover));
}

static void reap_qp_soon(struct kcmping_leftover *leftover)
{
	u64 bytes = container_of(leftover, struct kcmping_link, leftover)->charge.bytes;

	reap_qp(leftover);
	atomic64_sub(bytes, &bytes_awaiting_acks);
}

static void reap_all(struct kcmping_leftover *leftover)
{
	struct kcmping_link *link = container_of(leftover, struct kcmping_link, leftover);

	if (leftover->serial && kcmping_link_is_unroutable(link))
		kcmping_devref_note_unroutable_mad(&link->id->dev);
	kcmping_cm_close(link->id);
	release_qp(link);
}

static void linger(struct kcmping_link *link, void (*reap)(struct kcmping_leftover *leftover))
{
	link->leftover.await = reap;
	kcmping_link_move(link, KCMPING_LINK_LINGERING);
}

/*
 * Free all but the link's records, or leave that for the reaper. A short wait for packets is
 * made here, after the link's timed phases, so that rmmod works as soon as the job has ended.
 * Those of a run with many links would add up.
 */
void kcmping_link_release(struct kcmping_link *link, bool id_is_slow)
{
	u64 life = packet_life(link);

	if (life)
		link->packets_gone = kcmping_deadline(life);
	if (id_is_slow) {
		linger(link, reap_all);
		return;
	}

	kcmping_cm_close(link->id);
	if (life)
		kcmping_link_enter(link, KCMPING_PHASE_NONE);

	if (life > ACK_LIFE_NS) {
		linger(link, reap_qp);
	} else if (life && link->plan.cycles) {
		atomic64_add(link->charge.bytes, &bytes_awaiting_acks);
		linger(link, reap_qp_soon);
	} else {
		release_qp(link);
	}
}

static void free_link(struct kcmping_link *link)
{
	kcmping_waiter_put(link->waiter);
	kvfree(link);
	kcmping_live_dec(KCMPING_LIVE_CONNECTIONS);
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
	leftover->free = free_leftover;
	kcmping_reaper_take(leftover);
}
