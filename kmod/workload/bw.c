// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bandwidth: keep the window full until the count or the time is up. Both ends
 * run the same code, since either or both may be the one that posts.
 */

#include "workload/stream.h"

/* How often a target is told how far the flow has come, for its live counters. */
#define MARK_NS (100 * NSEC_PER_MSEC)

struct bw {
	struct kcmping_stream *stream;
	struct kcmping_meter *meter;
	u64 warmup_ops;		/* of this end's own flow */
};

static void count(struct bw *bw, ktime_t now)
{
	struct kcmping_stream *stream = bw->stream;
	struct kcmping_counts *total = &bw->meter->total;
	u64 out, in;

	if (!bw->meter->running)
		return;

	out = kcmping_stream_ops(stream, stream->out.retired) - bw->warmup_ops;
	in = kcmping_stream_measured_in(stream);
	total->ops = out + in;
	if (!kcmping_test_pushes(stream->test))
		swap(out, in);
	total->tx_bytes = out * stream->test->size;
	total->rx_bytes = in * stream->test->size;
	kcmping_meter_tick(bw->meter, now);
}

/* Has the last operation gone far enough for a MARK to follow it? */
static bool is_sent(const struct kcmping_stream *stream)
{
	const struct kcmping_initiator *out = &stream->out;

	return (kcmping_test_pushes(stream->test) ? out->posted : out->retired) == out->goal;
}

/* Run this end's flow for @duration (0 for no limit) or to the test's count. */
static int flood(struct bw *bw, u64 duration)
{
	struct kcmping_stream *stream = bw->stream;
	struct kcmping_initiator *out = &stream->out;
	u32 segments = stream->shape.segments;
	ktime_t now = ktime_get(), mark_at = now + MARK_NS;
	ktime_t stop_at = duration ? now + duration : KCMPING_FOREVER;
	int ret;

	out->goal = stream->test->count ? out->posted + stream->test->count * segments : U64_MAX;
	ret = kcmping_stream_pump(stream);
	while (!ret && !is_sent(stream)) {
		ret = kcmping_stream_step(stream);
		now = ktime_get();
		count(bw, now);

		if (now >= stop_at) {
			out->goal = out->posted + (segments - out->segment) % segments;
		} else if (!ret && now >= mark_at && !out->unacked_marks) {
			mark_at = now + MARK_NS;
			ret = kcmping_stream_mark(stream, out->marked);
		}
	}
	return ret;
}

static bool is_confirmed(const struct kcmping_stream *stream, enum kcmping_stage stage)
{
	const struct kcmping_initiator *out = &stream->out;

	if (stream->shape.initiates && (out->acked < stage || out->retired < out->posted))
		return false;
	return !stream->shape.is_target || stream->in.acked >= stage;
}

/* A stage is over when the data of both flows is known to have arrived. */
static int run_stage(struct bw *bw, enum kcmping_stage stage, u64 duration)
{
	struct kcmping_stream *stream = bw->stream;
	int ret = kcmping_stream_pump(stream);

	if (!ret && stream->shape.initiates) {
		if (duration || stage == KCMPING_STAGE_OVER)
			ret = flood(bw, duration);
		ret = ret ?: kcmping_stream_mark(stream, stage);
	}

	for (;;) {
		count(bw, ktime_get());
		if (ret || is_confirmed(stream, stage))
			return ret;
		ret = kcmping_stream_step(stream);
	}
}

static int run(struct kcmping_stream *stream)
{
	struct bw bw = { .stream = stream, .meter = &stream->worker->meter };
	bool server = kcmping_conn_is_server(stream->conn);
	int ret;

	ret = run_stage(&bw, KCMPING_STAGE_WARM, stream->test->warmup) ?:
	      kcmping_stream_start(stream);
	if (ret)
		return ret;

	/* The clock is running before the server can hear that it may begin. */
	bw.warmup_ops = kcmping_stream_ops(stream, stream->out.retired);
	kcmping_meter_start(bw.meter, bw.warmup_ops + stream->in.warmup_ops);
	ret = server ? 0 : kcmping_conn_tell(stream->conn, KCMPING_MSG_START);
	ret = ret ?: run_stage(&bw, KCMPING_STAGE_OVER, stream->test->duration);
	kcmping_meter_stop(bw.meter);

	return !ret && server ? kcmping_stream_await_finish(stream) : ret;
}

static int bw_either_end(struct kcmping_worker *worker)
{
	return kcmping_stream_run(worker, run);
}

const struct kcmping_workload kcmping_bw_workload = {
	.plan	= kcmping_stream_plan,
	.client	= bw_either_end,
	.server	= bw_either_end,
};
