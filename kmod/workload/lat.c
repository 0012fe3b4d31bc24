// SPDX-License-Identifier: GPL-2.0-only
/*
 * Latency, one operation at a time: a ping-pong for SEND and WRITE, and from
 * post to completion for READ and atomics.
 */

#include "workload/stream.h"

/* Inline data saves a card a DMA read. */
#define DEFAULT_INLINE 220

static int lat_plan(struct kcmping_test *test, enum kcmping_role role,
		    const struct kcmping_port *port, struct kcmping_plan *plan,
		    struct kcmping_error *err)
{
	/* All the segments of a message go in one batch. */
	if (test->chain == KCMPING_AUTO)
		test->chain = KCMPING_MAX_SEGMENTS;
	if (test->signal == KCMPING_AUTO)
		test->signal = KCMPING_MAX_SEGMENTS;
	if (test->max_inline == KCMPING_AUTO)
		test->max_inline = DEFAULT_INLINE;
	return kcmping_stream_plan(test, role, port, plan, err);
}

static void lat_show(const struct kcmping_test *test, struct seq_buf *out)
{
	if (test->op == KCMPING_WRITE)
		kcmping_put_text(out, "", "arrival",
				 kcmping_stream_polls_memory(test) ? "memory" : "send");
}

static bool is_back(const struct kcmping_stream *stream)
{
	if (kcmping_stream_is_ping_pong(stream->test))
		return stream->in.checked >= stream->out.goal &&
		       stream->out.posted == stream->out.goal;
	return stream->out.retired == stream->out.goal;
}

static int round_trip(struct kcmping_stream *stream, ktime_t *start, ktime_t *end)
{
	struct kcmping_initiator *out = &stream->out;
	int ret = 0;

	/* Waiting for the previous operation's slot to come back is not part of this one. */
	while (!ret && (out->allowed == out->posted || out->retired < out->posted))
		ret = kcmping_stream_step(stream);

	ret = ret ?: kcmping_link_begin_span(stream->link, start);
	out->goal += stream->shape.segments;
	ret = ret ?: kcmping_stream_pump(stream);
	while (!ret && !is_back(stream))
		ret = kcmping_stream_step(stream);
	*end = kcmping_link_end_span(stream->link);
	return ret;
}

static int end_stage(struct kcmping_stream *stream, enum kcmping_stage stage)
{
	int ret = kcmping_stream_mark(stream, stage);

	while (!ret && stream->out.acked < stage)
		ret = kcmping_stream_step(stream);
	return ret;
}

static int warm_up(struct kcmping_stream *stream, u64 *ops)
{
	const struct kcmping_test *test = stream->test;
	ktime_t begin = ktime_get(), start, end = begin;
	int ret = kcmping_stream_pump(stream);

	for (*ops = 0; !ret && test->warmup &&
	     !kcmping_is_over(*ops, test->count, begin, test->warmup, end); ++*ops)
		ret = round_trip(stream, &start, &end);
	return ret ?: end_stage(stream, KCMPING_STAGE_WARM);
}

static int measure(struct kcmping_stream *stream)
{
	struct kcmping_meter *meter = &stream->worker->meter;
	const struct kcmping_test *test = stream->test;
	u32 tx_bytes = kcmping_test_pushes(test) ? test->size : 0;
	ktime_t start, end;
	u64 warmup_ops;
	int ret;

	ret = warm_up(stream, &warmup_ops) ?: kcmping_stream_start(stream) ?:
	      kcmping_link_tell(stream->link, KCMPING_MSG_START) ?: kcmping_stream_pump(stream);
	if (ret)
		return ret;

	kcmping_meter_start(meter, warmup_ops);
	do {
		ret = round_trip(stream, &start, &end);
		if (ret)
			return ret;
		kcmping_meter_add_timed(meter, tx_bytes, test->size, end - start, end);
	} while (!kcmping_is_over(meter->total.ops, test->count, meter->begin, test->duration,
				  end));
	kcmping_meter_stop(meter);

	return end_stage(stream, KCMPING_STAGE_OVER);
}

/* The stream echoes by itself; this only counts. */
static int serve(struct kcmping_stream *stream)
{
	struct kcmping_meter *meter = &stream->worker->meter;
	const struct kcmping_test *test = stream->test;
	int ret = kcmping_stream_pump(stream) ?: kcmping_stream_start(stream);

	if (ret)
		return ret;

	kcmping_meter_start(meter, stream->in.warmup_ops);
	for (;;) {
		meter->total.ops = kcmping_stream_measured_in(stream);
		meter->total.tx_bytes = meter->total.ops * test->size;
		meter->total.rx_bytes = kcmping_test_pushes(test) ? meter->total.tx_bytes : 0;
		kcmping_meter_tick(meter, ktime_get());
		if (stream->in.acked == KCMPING_STAGE_OVER)
			break;
		ret = kcmping_stream_step(stream);
		if (ret)
			return ret;
	}
	kcmping_meter_stop(meter);

	return kcmping_stream_await_finish(stream);
}

static int lat_client(struct kcmping_worker *worker)
{
	return kcmping_stream_run(worker, measure);
}

static int lat_server(struct kcmping_worker *worker)
{
	return kcmping_stream_run(worker, serve);
}

const struct kcmping_workload kcmping_lat_workload = {
	.settings	= KCMPING_STREAM_SETTINGS,
	.unit		= KCMPING_UNIT_MESSAGE,
	.defaults	= { .op = KCMPING_SEND, .size = 64, .count = 1000 },
	.max_size	= KCMPING_MAX_SIZE,
	.max_depth	= 1,
	.check		= kcmping_stream_check,
	.plan		= lat_plan,
	.client		= lat_client,
	.server		= lat_server,
	.show		= lat_show,
};
