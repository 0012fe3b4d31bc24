// SPDX-License-Identifier: GPL-2.0-only
/*
 * rping's protocol. The client advertises a source, which the server READs, and
 * then a sink, to which the server WRITEs it back; each gets an empty answer.
 */

#include "base/pattern.h"
#include "workload/workload.h"

#define POISON 0xff

/* As in krping, the server's own settings can also ask for per-I/O registration. */
static void ping_adjust(struct kcmping_test *test, const struct kcmping_settings *settings)
{
	test->per_io |= settings->test.per_io;
	test->invalidate |= settings->test.invalidate;
}

static int ping_plan(struct kcmping_test *test, enum kcmping_role role,
		     const struct kcmping_port *port, struct kcmping_plan *plan,
		     struct kcmping_error *err)
{
	kcmping_plan_small(test, plan);
	/*
	 * Only the SENDs are inline. cxgb4 ignores the inline flag of a WRITE that is
	 * chained to a 16-byte SEND, as the echo is.
	 */
	plan->max_inline = sizeof(struct kcmping_wire_ping);
	plan->send_wrs = 64;
	plan->send_msgs = 32;
	plan->messages = 4;
	plan->buffer_bytes = (role == KCMPING_CLIENT ? 2 : 1) *
			     kcmping_buf_footprint(test->size, test->offset);
	plan->spin_ns = KCMPING_ROUND_TRIP_SPIN_NS;
	plan->posts_reads = role == KCMPING_SERVER;
	plan->sends_data = true;
	plan->receives_data = true;
	plan->has_reads = true;

	return kcmping_plan_segment(test, port, 1, err) ?:
	       kcmping_plan_require(role == KCMPING_CLIENT || port->read_with_inv ||
				    !(test->invalidate & KCMPING_INV_READ),
				    "READ_WITH_INV", port, err);
}

static int add_buf(struct kcmping_link *link, int access, bool register_now,
		   struct kcmping_buf **buf)
{
	struct kcmping_buf_attr attr = {
		.len = link->test.size,
		.offset = link->test.offset,
		.access = access,
		.needs_mr = link->test.per_io,
	};

	return kcmping_link_add_buf(link, &attr, register_now, buf);
}

struct pinger {
	struct kcmping_link *link;
	struct kcmping_buf *source;
	struct kcmping_buf *sink;
	u64 invalidations;
};

/* Lend @buf to the server until it answers. */
static int advertise(struct pinger *pinger, struct kcmping_buf *buf)
{
	struct kcmping_link *link = pinger->link;
	struct kcmping_sq *sq = &link->qp.sq;
	const struct kcmping_recv_ctx *answer;
	struct kcmping_wire_ping wire;
	int ret;

	ret = kcmping_link_reserve(link, KCMPING_REGISTER_WRS + 2);
	if (ret)
		return ret;
	if (!buf->valid)
		kcmping_sq_register(sq, buf);
	wire.addr = cpu_to_be64(buf->addr);
	wire.rkey = cpu_to_be32(buf->rkey);
	wire.len = cpu_to_be32(buf->len);
	kcmping_link_send(link, &wire, sizeof(wire));

	ret = kcmping_link_receive(link, &answer);
	if (ret)
		return ret;
	if (answer->len != sizeof(wire))
		return kcmping_link_out_of_turn(link, answer);

	if (answer->invalidated && answer->invalidated_key == buf->rkey) {
		buf->valid = false;
	} else if (link->test.per_io) {
		kcmping_sq_invalidate(sq, buf);
		kcmping_sq_signal(sq, KCMPING_COUNT_INVALIDATE, 1);
		pinger->invalidations++;
	}
	return kcmping_link_pop(link);
}

static void prepare(struct pinger *pinger, u64 number)
{
	kcmping_pattern_fill_text(pinger->source->data, pinger->source->len, number);
	kcmping_buf_for_device(pinger->source, 0, pinger->source->len);

	/* Poison the sink, so that data from the previous echo cannot pass the check. */
	memset(pinger->sink->data, POISON, pinger->sink->len);
	kcmping_buf_for_device(pinger->sink, 0, pinger->sink->len);
}

static int verify(struct pinger *pinger, u64 number)
{
	struct kcmping_corruption found = { .op = number };

	kcmping_buf_for_cpu(pinger->sink, 0, pinger->sink->len);
	if (kcmping_pattern_compare(pinger->source->data, pinger->sink->data, pinger->sink->len,
				    &found))
		return 0;
	return kcmping_fail_corrupt(&pinger->link->err, "ping", &found);
}

static int ping_once(struct pinger *pinger, struct kcmping_meter *meter, ktime_t *start)
{
	struct kcmping_link *link = pinger->link;
	u64 number = meter->total.ops;
	ktime_t end;
	int ret;

	prepare(pinger, number);
	ret = kcmping_link_begin_span(link, start) ?:
	      advertise(pinger, pinger->source) ?: advertise(pinger, pinger->sink);
	if (!ret && link->test.per_io)
		ret = kcmping_link_await_count(link, KCMPING_COUNT_INVALIDATE,
					       pinger->invalidations);
	end = kcmping_link_end_span(link);

	ret = ret ?: verify(pinger, number);
	if (!ret)
		kcmping_meter_add_timed(meter, link->test.size, link->test.size, end - *start, end);
	return ret;
}

/*
 * Sleep until the next ping is due, and return 0. Return 1 if the run is over instead. A
 * timed run sleeps out its whole duration, even if no further ping fits into it.
 */
static int await_turn(struct kcmping_worker *worker, ktime_t start)
{
	const struct kcmping_test *test = &worker->link->test;
	ktime_t next = start + worker->settings->interval, end = KCMPING_FOREVER;

	if (worker->meter.total.ops == test->count)
		return 1;
	if (test->duration)
		end = worker->meter.begin + test->duration;
	return kcmping_link_sleep(worker->link, min(next, end)) ?: ktime_get() >= end;
}

static int ping_client(struct kcmping_worker *worker)
{
	struct pinger pinger = { .link = worker->link };
	struct kcmping_meter *meter = &worker->meter;
	struct kcmping_link *link = worker->link;
	ktime_t start;
	int ret;

	ret = add_buf(link, IB_ACCESS_REMOTE_READ, !link->test.per_io, &pinger.source) ?:
	      add_buf(link, IB_ACCESS_REMOTE_WRITE, !link->test.per_io, &pinger.sink);
	if (ret)
		return ret;

	kcmping_meter_start(meter, 0);
	do {
		ret = ping_once(&pinger, meter, &start);
		if (ret)
			return ret;
		if (meter->total.ops == 1)
			kcmping_link_enter(link, KCMPING_PHASE_TRANSFER);
		ret = await_turn(worker, start);
	} while (!ret);
	return min(ret, 0);
}

struct echoer {
	struct kcmping_link *link;
	struct kcmping_buf *buf;
	u64 signalled;
	bool faulty;		/* this is the ping to damage */

	/* The latest advertisement. */
	struct kcmping_remote remote;
	u32 len;
};

/* Return 1 for a FINISH in place of an advertisement. */
static int take_advertisement(struct echoer *echoer, bool may_finish)
{
	struct kcmping_link *link = echoer->link;
	const struct kcmping_recv_ctx *recv;
	const struct kcmping_wire_ping *wire;
	int ret;

	ret = kcmping_link_receive(link, &recv);
	if (ret)
		return ret;
	if (may_finish && kcmping_link_type(link, recv) == KCMPING_MSG_FINISH)
		return kcmping_link_pop(link) ?: 1;
	if (recv->len != sizeof(*wire))
		return kcmping_link_out_of_turn(link, recv);

	wire = recv->data;
	echoer->remote.addr = be64_to_cpu(wire->addr);
	echoer->remote.rkey = be32_to_cpu(wire->rkey);
	echoer->len = be32_to_cpu(wire->len);
	if (!echoer->len || echoer->len > echoer->buf->len)
		return kcmping_fail(&link->err, KCMPING_LIMIT,
				    "a ping of %u bytes is outside the 1 to %u that were agreed",
				    echoer->len, echoer->buf->len);

	/* The buffer's last use has to be over before it is looked at or registered anew. */
	return kcmping_link_pop(link) ?: kcmping_link_await_count(link, KCMPING_COUNT_DATA,
								  echoer->signalled) ?:
	       kcmping_link_reserve(link, KCMPING_SQ_BURST);
}

/* The operation and its answer go in one chain, so no completion stands between them. */
static void transfer_and_answer(struct echoer *echoer, enum ib_wr_opcode opcode, u32 len)
{
	struct kcmping_link *link = echoer->link;
	struct kcmping_sq *sq = &link->qp.sq;
	bool reads = opcode != IB_WR_RDMA_WRITE;
	struct kcmping_wire_ping answer = {};

	if (link->test.per_io || !echoer->buf->valid)
		kcmping_sq_register(sq, echoer->buf);
	if (len) {
		kcmping_sq_transfer(sq, opcode, echoer->buf, len, &echoer->remote);
		if (reads || link->test.per_io) {
			kcmping_sq_signal(sq, KCMPING_COUNT_DATA, 1);
			echoer->signalled++;
		}
	}

	kcmping_link_send(link, &answer, sizeof(answer));
	if (link->test.invalidate & KCMPING_INV_SEND)
		kcmping_sq_with_invalidate(sq, echoer->remote.rkey);
	if (reads)
		kcmping_sq_fence(sq);
}

/* Up to and including the first NUL, as rping does, and never more than was read. */
static u32 echo_length(struct echoer *echoer, u32 read)
{
	struct kcmping_buf *buf = echoer->buf;
	u32 len;

	kcmping_buf_for_cpu(buf, 0, read);
	len = min_t(u32, strnlen((char *)buf->data, read) + 1, read);
	if (echoer->faulty)
		kcmping_pattern_damage(buf->data, len, echoer->link->test.fault);
	kcmping_buf_for_device(buf, 0, read);
	return min(len, echoer->len);
}

static int echo_once(struct echoer *echoer, struct kcmping_meter *meter)
{
	const struct kcmping_test *test = &echoer->link->test;
	u32 read = echoer->len, written;
	bool stale;
	int ret;

	echoer->faulty = kcmping_test_damages_data(test) && meter->total.ops == test->fault_at;
	stale = echoer->faulty && test->fault == KCMPING_FAULT_STALE;
	transfer_and_answer(echoer, test->invalidate & KCMPING_INV_READ ?
			    IB_WR_RDMA_READ_WITH_INV : IB_WR_RDMA_READ, stale ? 0 : read);

	ret = take_advertisement(echoer, false);
	if (ret)
		return ret;
	written = echo_length(echoer, read);
	transfer_and_answer(echoer, IB_WR_RDMA_WRITE, written);
	ret = kcmping_link_post(echoer->link);
	if (ret)
		return ret;

	kcmping_meter_add(meter, written, read);
	kcmping_meter_tick(meter, ktime_get());
	return 0;
}

static int ping_server(struct kcmping_worker *worker)
{
	struct echoer echoer = { .link = worker->link };
	struct kcmping_link *link = worker->link;
	int ret;

	/* Not even a registration is posted before the client has spoken. */
	ret = add_buf(link, kcmping_link_port(link)->read_sink_access, false, &echoer.buf) ?:
	      kcmping_link_await_message(link);
	if (ret)
		return ret;

	kcmping_link_enter(link, KCMPING_PHASE_TRANSFER);
	kcmping_meter_start(&worker->meter, 0);
	do {
		/* rping has no goodbye: it just disconnects between pings. */
		worker->may_leave = link->test.endless || link->info.peer.foreign;
		ret = take_advertisement(&echoer, true);
		if (ret)
			break;
		worker->may_leave = link->test.endless;
		ret = echo_once(&echoer, &worker->meter);
	} while (!ret);
	return min(ret, 0);
}

const struct kcmping_workload kcmping_ping_workload = {
	.settings	= KCMPING_FOR_BUFFERS | KCMPING_FOR_DATA,
	.unit		= KCMPING_UNIT_ECHO,
	.defaults	= { .size = 64, .verify = true },
	.max_size	= SZ_1M,
	.max_depth	= 1,
	.adjust		= ping_adjust,
	.plan		= ping_plan,
	.client		= ping_client,
	.server		= ping_server,
};
