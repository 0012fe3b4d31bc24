// SPDX-License-Identifier: GPL-2.0-only
/* Opening a stream: its buffers, and the exchange of SETUP messages. */

#include "workload/stream.h"

static struct kcmping_buf_attr buf_attr(const struct kcmping_test *test, int access)
{
	return (struct kcmping_buf_attr) {
		.len = test->segment,
		.offset = test->offset,
		.access = access,
		.needs_mr = test->per_io,
	};
}

static int open_initiator(struct kcmping_stream *stream)
{
	static const enum ib_wr_opcode opcodes[KCMPING_NR_OPS] = {
		[KCMPING_SEND]		= IB_WR_SEND,
		[KCMPING_WRITE]		= IB_WR_RDMA_WRITE,
		[KCMPING_READ]		= IB_WR_RDMA_READ,
		[KCMPING_ATOMIC]	= IB_WR_ATOMIC_FETCH_AND_ADD,
	};
	const struct kcmping_test *test = stream->test;
	struct kcmping_initiator *out = &stream->out;
	struct kcmping_buf_attr attr = buf_attr(test, 0);

	out->opcode = test->invalidate & KCMPING_INV_READ ? IB_WR_RDMA_READ_WITH_INV :
		      opcodes[test->op];
	stream->sq->max_inline_transfer = stream->sq->max_inline;
	out->watch.next = U64_MAX;
	INIT_KFIFO(out->watch.running);
	out->paced = U64_MAX;
	out->batch = test->signal;
	if (stream->shape.credits)
		out->allowed = test->window;
	else if (!stream->shape.grants)
		out->allowed = U64_MAX;

	if (test->op == KCMPING_READ)
		attr.access = kcmping_link_port(stream->link)->read_sink_access;
	return kcmping_link_add_bufs(stream->link, &attr, !test->per_io, stream->shape.slots,
				     &out->bufs);
}

/*
 * The receive queue owns the large receive buffers (its bodies), because receives are
 * still reposted after the stream has been freed.
 */
static int open_send_target(struct kcmping_stream *stream)
{
	struct kcmping_link *link = stream->link;
	struct kcmping_buf_attr attr = buf_attr(stream->test, 0);
	u32 count = link->plan.bodies;
	struct kcmping_rq *rq = &link->qp.rq;
	int ret;

	stream->in.granted = stream->test->window;
	if (!count)
		return 0;

	attr.needs_mr = false;
	ret = kcmping_link_add_bufs(link, &attr, true, count, &rq->bodies);
	if (!ret) {
		rq->nr_bodies = count;
		rq->held_back = false;
	}
	return ret;
}

static int open_target(struct kcmping_stream *stream)
{
	static const int access[KCMPING_NR_OPS] = {
		[KCMPING_WRITE]		= IB_ACCESS_REMOTE_WRITE,
		[KCMPING_READ]		= IB_ACCESS_REMOTE_READ,
		[KCMPING_ATOMIC]	= IB_ACCESS_REMOTE_ATOMIC,
	};
	struct kcmping_buf_attr attr = buf_attr(stream->test, access[stream->test->op]);

	if (stream->test->op == KCMPING_SEND)
		return open_send_target(stream);
	return kcmping_link_add_bufs(stream->link, &attr, !stream->test->per_io,
				     stream->shape.slots, &stream->in.bufs);
}

static bool has_fixed_regions(const struct kcmping_stream *stream)
{
	return stream->test->op != KCMPING_SEND && !stream->shape.grants;
}

/* Every buffer and every receive is in place before the peer is told of them. */
static int send_setup(struct kcmping_stream *stream)
{
	const struct kcmping_test *test = stream->test;
	struct kcmping_link *link = stream->link;
	struct kcmping_wire_setup wire = {
		.msg.type	= KCMPING_MSG_SETUP,
		.count		= cpu_to_be64(test->count),
		.duration	= cpu_to_be64(test->duration),
		.warmup		= cpu_to_be64(test->warmup),
	};
	int ret = 0;
	u32 i;

	if (stream->shape.initiates)
		ret = open_initiator(stream);
	if (!ret && stream->shape.is_target)
		ret = open_target(stream);
	ret = ret ?: kcmping_link_post(link) ?: kcmping_link_reserve(link, 1);
	if (ret)
		return ret;

	for (i = 0; stream->in.bufs && has_fixed_regions(stream) && i < stream->shape.slots; i++) {
		wire.regions[i].addr = cpu_to_be64(stream->in.bufs[i]->addr);
		wire.regions[i].rkey = cpu_to_be32(stream->in.bufs[i]->rkey);
	}
	kcmping_link_send(link, &wire, sizeof(wire));
	return kcmping_link_post(link);
}

static int take_setup(struct kcmping_stream *stream)
{
	struct kcmping_link *link = stream->link;
	const struct kcmping_recv_ctx *recv;
	const struct kcmping_wire_setup *wire;
	int ret;
	u32 i;

	ret = kcmping_link_receive(link, &recv);
	if (ret)
		return ret;
	if (kcmping_link_type(link, recv) != KCMPING_MSG_SETUP || recv->len < sizeof(*wire))
		return kcmping_link_out_of_turn(link, recv);

	wire = recv->data;
	for (i = 0; has_fixed_regions(stream) && i < stream->shape.slots; i++) {
		stream->out.remotes[i].addr = be64_to_cpu(wire->regions[i].addr);
		stream->out.remotes[i].rkey = be32_to_cpu(wire->regions[i].rkey);
	}
	if (kcmping_link_is_server(link)) {
		link->test.count = min(be64_to_cpu(wire->count), KCMPING_MAX_COUNT);
		link->test.duration = min(be64_to_cpu(wire->duration), KCMPING_MAX_DURATION);
		link->test.warmup = min(be64_to_cpu(wire->warmup), KCMPING_MAX_WARMUP);
	}
	ret = kcmping_link_pop(link);
	return ret || !kcmping_stream_is_serial(stream->test) ? ret :
	       kcmping_worker_join_sender(stream->worker);
}

static int open(struct kcmping_stream *stream)
{
	struct kcmping_link *link = stream->link;
	int ret;

	stream->out.remotes = kvcalloc(stream->shape.slots, sizeof(*stream->out.remotes),
				       GFP_KERNEL);
	if (!stream->out.remotes)
		return kcmping_link_fail_call(link, -ENOMEM, "allocate a buffer");

	if (kcmping_link_is_server(link))
		ret = take_setup(stream) ?: send_setup(stream);
	else
		ret = send_setup(stream) ?: take_setup(stream);
	if (ret)
		return ret;

	if (stream->test->op == KCMPING_SEND)
		link->qp.rq.data_len = stream->shape.last_len;
	kcmping_link_enter(link, KCMPING_PHASE_TRANSFER);
	return 0;
}

/* Open a stream on the worker's connection, for as long as @fn runs. */
int kcmping_stream_run(struct kcmping_worker *worker, int (*fn)(struct kcmping_stream *))
{
	struct kcmping_link *link = worker->link;
	struct kcmping_stream stream = {
		.worker = worker,
		.link = link,
		.sq = &link->qp.sq,
		.test = &link->test,
	};
	int ret;

	kcmping_stream_shape(&stream.shape, &link->test, worker->settings->role);
	stream.echoes = kcmping_link_is_server(link) && kcmping_stream_is_ping_pong(&link->test);
	ret = open(&stream) ?: fn(&stream);

	kvfree(stream.in.bufs);
	kvfree(stream.out.bufs);
	kvfree(stream.out.remotes);
	return ret;
}
