// SPDX-License-Identifier: GPL-2.0-only
/* Polling a link and waiting on it, for completions and CM events together. */

#include <linux/rtnetlink.h>
#include <linux/sched.h>
#include <linux/sched/stat.h>

#include "base/trace.h"
#include "conn/conn.h"

/* wait=auto stops spinning after this many consecutive waits have outlasted the spin. */
#define MAX_LONG_WAITS	8

/* An operation that is being timed keeps its CPU for this long, even if others want it. */
#define SPAN_NS		NSEC_PER_MSEC

/* A thread that watches memory cannot be woken, so after a while it sleeps in short steps. */
#define WATCH_NS	(100 * NSEC_PER_MSEC)
#define WATCH_STEP_NS	NSEC_PER_MSEC

/* Probes leave room for COUNTERS and REPORT, so that a shared worker never waits to send those. */
#define FINAL_WRS	2

/* A flush says only that the QP has stopped. Wait this long for the event that says why. */
#define CAUSE_NS	(100 * NSEC_PER_MSEC)
#define CAUSE_TRIES	50

#define EVENT_DELAY_NS	NSEC_PER_SEC

/*
 * These errors come a little before the event that says why: EINVAL from the CM once a
 * connection has ended, and the others from mlx4 and mlx5 once the card has died.
 */
static bool precedes_event(int errno)
{
	return errno == -EINVAL || errno == -EIO || errno == -ENXIO || errno == -ENOLINK;
}

/* A call has failed. If that is because the link has ended, blame what ended it. */
int kcmping_link_fail_call(struct kcmping_link *link, int errno, const char *what)
{
	bool awaits_event = precedes_event(errno) && !link->err.reason;
	ktime_t deadline = kcmping_deadline(awaits_event ? EVENT_DELAY_NS : 0);
	int ret = 0;

	while (!kcmping_link_take_events(link) && !ret)
		ret = kcmping_wait(link->waiter, deadline);

	if (kcmping_link_has_ended(link))
		return kcmping_link_fail_event(link, &link->end);
	if (ret == -ECANCELED && awaits_event)
		return kcmping_link_fail(link, KCMPING_CAUSE_STOPPED, 0);
	if (errno == -ECONNRESET || errno == -EPIPE)
		return kcmping_link_fail(link, KCMPING_CAUSE_CLOSED_BY_PEER, errno);
	return kcmping_link_fail_local(link, errno, what);
}

/* A link that has its own queues has nothing for its owner but their failure. */
static int poll_cq(struct kcmping_link *link)
{
	if (likely(!link->own_queues))
		return kcmping_cq_poll(&link->ep->cq);
	link->own_queues->ops->collect(link);
	return 0;
}

static bool has_own_error(const struct kcmping_link *link)
{
	return link->qp.failed.status && link->qp.failed.status != IB_WC_WR_FLUSH_ERR;
}

static int await_cause(struct kcmping_link *link)
{
	ktime_t deadline = kcmping_deadline(CAUSE_NS);
	int ret = 0;

	while (!ret && !has_own_error(link) && !kcmping_link_take_events(link))
		ret = kcmping_wait(link->waiter, deadline);
	return ret;
}

/*
 * A card raises an event for whatever stops a QP, but mlx4 and mlx5 flush first. So does rxe
 * as its interface goes down, all of which happens under the RTNL.
 */
static bool cause_is_on_its_way(const struct kcmping_link *link)
{
	const struct kcmping_port *port = link->ep->port;

	return port->flush_has_event || !port->is_software || rtnl_is_locked();
}

static int fail_stopped_qp(struct kcmping_link *link)
{
	int ret, tries = CAUSE_TRIES;

	do {
		ret = await_cause(link);
		while (poll_cq(link) > 0)
			;
	} while (ret == -ETIMEDOUT && cause_is_on_its_way(link) && --tries);

	if (has_own_error(link))
		return kcmping_link_fail_completion(link);
	if (kcmping_link_take_events(link))
		return kcmping_link_fail_event(link, &link->end);
	if (ret == -ECANCELED)
		return kcmping_link_fail(link, KCMPING_CAUSE_STOPPED, 0);
	return kcmping_link_fail_completion(link);
}

/* Fail if the link is stopped, broken or over. A link that is sound is not polled. */
int kcmping_link_check(struct kcmping_link *link)
{
	if (unlikely(kcmping_waiter_stopped(link->waiter)))
		return kcmping_link_fail(link, KCMPING_CAUSE_STOPPED, 0);
	if (unlikely(kcmping_link_has_lost_cq(link)))
		return kcmping_link_fail(link, KCMPING_CAUSE_CQ_ERROR, 0);
	if (unlikely(link->qp.failed.status))
		return fail_stopped_qp(link);
	if (unlikely(kcmping_cm_has_event(link->id)))
		kcmping_link_take_events(link);
	if (unlikely(kcmping_link_has_ended(link)))
		return kcmping_link_fail_event(link, &link->end);
	return 0;
}

/* siw refuses work while its QP is closing, where others would flush it. */
static int fail_post(struct kcmping_link *link, int errno)
{
	if (errno == -ENOTCONN)
		return fail_stopped_qp(link);
	return kcmping_link_fail_call(link, errno, "post a work request");
}

/* Post the send queue's chain, and then receives, unless an operation is being timed. */
int kcmping_link_post(struct kcmping_link *link)
{
	int ret = kcmping_sq_post(&link->qp.sq);

	if (!ret && !link->span_start)
		ret = kcmping_rq_refill(&link->qp.rq);
	return unlikely(ret) ? fail_post(link, ret) : 0;
}

/*
 * Start to time one operation, having done what can be done beforehand. A card's round
 * trip is about 2 us, in which posting receives or a call of the scheduler would show.
 */
int kcmping_link_begin_span(struct kcmping_link *link, ktime_t *start)
{
	int ret = kcmping_sq_post(&link->qp.sq) ?: kcmping_rq_fill(&link->qp.rq);

	if (unlikely(ret))
		return fail_post(link, ret);

	cond_resched();
	trace_kcmping_span(link->timeline.serial, true);
	link->span_start = ktime_get();
	*start = link->span_start;
	return 0;
}

ktime_t kcmping_link_end_span(struct kcmping_link *link)
{
	ktime_t end = ktime_get();

	link->span_start = 0;
	trace_kcmping_span(link->timeline.serial, false);
	return end;
}

/* This is cond_resched() for code that may run while an operation is being timed. */
void kcmping_link_resched(const struct kcmping_link *link)
{
	if (!link->span_start || (need_resched() && ktime_get() - link->span_start > SPAN_NS))
		cond_resched();
}

int kcmping_link_pop(struct kcmping_link *link)
{
	int ret = kcmping_rq_pop(&link->qp.rq);

	return unlikely(ret) ? fail_post(link, ret) : 0;
}

/*
 * Return 1 if there were completions, 0 if not, or an error. Completions come first, so
 * that the peer's last message counts even if its disconnect was seen sooner. The
 * completion of a kick (see silence.c) is not counted, as it shows only that TCP took the
 * data, and not that the peer is alive.
 */
static int poll_once(struct kcmping_link *link)
{
	u64 kicks = link->qp.sq.done[KCMPING_COUNT_KICK];
	int ret;

	if (unlikely(link->rtu_due) && !ktime_before(ktime_get(), link->rtu_due))
		kcmping_link_send_rtu(link);

	ret = poll_cq(link);
	if (unlikely(ret < 0))
		return kcmping_link_fail_call(link, ret, "poll the CQ");
	ret -= link->qp.sq.done[KCMPING_COUNT_KICK] - kicks;
	if (ret && likely(!kcmping_waiter_stopped(link->waiter) &&
			  !kcmping_devref_is_gone(&link->id->dev)))
		return 1;
	return kcmping_link_check(link);
}

/*
 * Return 1 if there were completions, or an error. After 0 the CQ is armed, so it is safe
 * to sleep.
 */
int kcmping_link_poll(struct kcmping_link *link)
{
	int ret;

	do
		ret = poll_once(link);
	while (!ret && !link->own_queues && !kcmping_cq_arm(&link->ep->cq));
	return ret;
}

/* The wait's result is ignored, since the caller polls again and checks the time itself. */
static void sleep_until(struct kcmping_link *link, ktime_t until)
{
	kcmping_wait(link->waiter, link->rtu_due ? min(until, link->rtu_due) : until);
}

/* Sleep until anything at all happens, or until @until. Silence is no error here. */
int kcmping_link_idle(struct kcmping_link *link, ktime_t until)
{
	int ret = kcmping_link_poll(link);

	if (!ret) {
		sleep_until(link, until);
		ret = poll_once(link);
	}
	return min(ret, 0);
}

int kcmping_link_sleep(struct kcmping_link *link, ktime_t until)
{
	int ret = 0;

	while (!ret && ktime_before(ktime_get(), until))
		ret = kcmping_link_idle(link, until);
	return ret;
}

/*
 * A WRITE will do wherever its completion shows that the peer has it. It is also safer:
 * rxe can fail a QP that receives an empty READ for the second time.
 */
static bool probes_with_read(const struct kcmping_link *link)
{
	return !link->ep->port->completes_on_ack && link->initiator_depth;
}

/* Post an empty operation. If the send queue is full, what fills it will do as well. */
static int probe(struct kcmping_link *link)
{
	struct kcmping_sq *sq = &link->qp.sq;
	bool server = kcmping_link_is_server(link);

	if (kcmping_sq_has_room(sq, 1 + FINAL_WRS)) {
		kcmping_sq_empty(sq, server && probes_with_read(link));
		kcmping_sq_signal(sq, server ? KCMPING_COUNT_NONE : KCMPING_COUNT_KICK, 1);
	}
	return kcmping_link_post(link);
}

/* Call this after a poll has found nothing, and again by silence->probe_at. */
int kcmping_link_time_silence(struct kcmping_link *link, struct kcmping_silence *silence,
			      ktime_t now)
{
	switch (kcmping_silence_step(link, silence, now)) {
	case KCMPING_SILENCE_PROBE:
		return probe(link);
	case KCMPING_SILENCE_GIVE_UP:
		return kcmping_link_fail_silence(link);
	default:
		return 0;
	}
}

/* A client that asks for polling and falls silent does not get to keep a server's CPU. */
static s64 spin_limit(const struct kcmping_link *link, bool watches_memory)
{
	enum kcmping_wait_mode mode = link->ep->cq.mode;

	if (mode == KCMPING_WAIT_POLL && !kcmping_link_is_server(link))
		return S64_MAX;
	if (mode == KCMPING_WAIT_POLL || watches_memory)
		return WATCH_NS;
	if (mode == KCMPING_WAIT_AUTO && link->ep->long_waits < MAX_LONG_WAITS)
		return link->plan.spin_ns;
	return 0;
}

/*
 * On a software device, the completion may be the work of a thread that is waiting for this
 * CPU. cond_resched() would keep that waiting for the rest of a time slice. Tasklets seldom
 * need a thread, so with those it pays to look first.
 */
void kcmping_link_spin(const struct kcmping_link *link)
{
	const struct kcmping_port *port = link->ep->port;

	if (port->is_software && !(port->sends_in_tasklet && single_task_running()))
		yield();
	else
		kcmping_link_resched(link);
	cpu_relax();
}

static void spin_or_sleep(struct kcmping_link *link, bool watches_memory,
			  const struct kcmping_silence *silence, ktime_t now)
{
	if (now - silence->start < spin_limit(link, watches_memory))
		kcmping_link_spin(link);
	else if (watches_memory)
		sleep_until(link, now + WATCH_STEP_NS);
	else if (kcmping_cq_arm(&link->ep->cq))
		sleep_until(link, silence->probe_at);
}

/**
 * kcmping_link_wait_for() - wait for the peer, in the test's wait mode
 * @link: the calling thread's
 * @in_memory: if not NULL, says whether a WRITE has landed
 * @arg: for it
 *
 * Return: 0 after any completion or once @in_memory is true, or an error.
 */
int kcmping_link_wait_for(struct kcmping_link *link, kcmping_ready_fn *in_memory, void *arg)
{
	struct kcmping_endpoint *ep = link->ep;
	struct kcmping_silence silence = {};
	ktime_t now;
	int ret;

	kcmping_link_resched(link);
	for (;;) {
		ret = poll_once(link);
		if (ret || (in_memory && in_memory(arg)))
			break;

		now = ktime_get();
		ret = kcmping_link_time_silence(link, &silence, now);
		if (ret)
			return ret;
		spin_or_sleep(link, in_memory, &silence, now);
	}

	if (silence.start && ktime_get() - silence.start > link->plan.spin_ns)
		ep->long_waits += ep->long_waits < MAX_LONG_WAITS;
	else if (silence.start)
		ep->long_waits = 0;
	return min(ret, 0);
}

/* Wait until up to KCMPING_SQ_BURST work requests can be added. */
int kcmping_link_reserve(struct kcmping_link *link, u32 wrs)
{
	int ret = 0;

	while (!ret && unlikely(!kcmping_sq_has_room(&link->qp.sq, wrs)))
		ret = kcmping_link_post(link) ?: kcmping_link_wait(link);
	return ret;
}

/* Wait until the send queue's @counter has reached @count, posting what is chained if need be. */
int kcmping_link_await_count(struct kcmping_link *link, enum kcmping_sq_counter counter, u64 count)
{
	int ret = 0;

	while (!ret && link->qp.sq.done[counter] < count)
		ret = kcmping_link_post(link) ?: kcmping_link_wait(link);
	return ret;
}
