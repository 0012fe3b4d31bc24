// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bandwidth: keep the window as full as the pace allows, until the count or the
 * time is up. Both ends run the same code, since either or both may post.
 */

#include "workload/bw.h"

void kcmping_bw_count(struct kcmping_bw *bw, ktime_t now)
{
	struct kcmping_stream *stream = bw->stream;
	struct kcmping_counts *total = &bw->meter->total;
	u32 segments = stream->shape.segments;
	u64 out, in;

	/*
	 * Completions are more frequent than MARK_ACKs, so they normally give the count.
	 * But on iWARP they can come seconds before the data arrives over a slow link, so
	 * a flow that is throttled counts only what is known to be delivered.
	 */
	bw->counted = max(bw->counted,
			  bw->throttled ? kcmping_bw_delivered(bw) : stream->out.retired);
	if (!bw->meter->running)
		return;

	out = kcmping_stream_ops(stream, bw->counted) - bw->warmup_ops;
	in = kcmping_stream_measured_in(stream);
	total->ops = out + in;
	if (!kcmping_test_pushes(stream->test))
		swap(out, in);
	total->tx_bytes = out * stream->test->size;
	total->rx_bytes = in * stream->test->size;
	bw->meter->peak_depth = kcmping_stream_ops(stream, stream->out.peak + segments - 1);
	kcmping_meter_tick(bw->meter, now);
}

/* Wait for anything to happen, take note of it, and set *@now. */
int kcmping_bw_step(struct kcmping_bw *bw, ktime_t *now)
{
	int ret = kcmping_stream_step(bw->stream);

	*now = ktime_get();
	kcmping_bw_count(bw, *now);
	if (bw->paced)
		kcmping_pace_update(&bw->pace, kcmping_bw_delivered(bw), bw->stream->out.posted,
				    *now);
	return ret;
}

static bool is_confirmed(const struct kcmping_stream *stream, enum kcmping_stage stage)
{
	const struct kcmping_initiator *out = &stream->out;

	if (stream->shape.initiates &&
	    (out->acked < stage || out->unacked_marks || out->retired < out->posted))
		return false;
	return !stream->shape.is_target || stream->in.acked >= stage;
}

/* A stage is over when the data of both flows is known to have arrived. */
static int run_stage(struct kcmping_bw *bw, enum kcmping_stage stage, u64 duration)
{
	struct kcmping_stream *stream = bw->stream;
	int ret = kcmping_stream_pump(stream);
	ktime_t now;

	if (!ret && stream->shape.initiates) {
		if (duration || stage == KCMPING_STAGE_OVER)
			ret = kcmping_bw_run_flow(bw, duration);
		ret = ret ?: kcmping_stream_mark(stream, stage);
	}

	while (!ret && !is_confirmed(stream, stage))
		ret = kcmping_bw_step(bw, &now);
	kcmping_bw_count(bw, ktime_get());
	return ret;
}

static int run(struct kcmping_stream *stream)
{
	struct kcmping_bw bw = { .stream = stream, .meter = &stream->worker->meter };
	bool server = kcmping_link_is_server(stream->link);
	int ret;

	ret = kcmping_bw_open_flow(&bw) ?:
	      run_stage(&bw, KCMPING_STAGE_WARM, stream->test->warmup) ?:
	      kcmping_stream_start(stream);
	if (ret)
		return ret;

	/*
	 * The client starts its clock before it sends START, so that it times all the
	 * server's data.
	 */
	bw.warmup_ops = kcmping_stream_ops(stream, stream->out.retired);
	kcmping_meter_start(bw.meter, bw.warmup_ops + stream->in.warmup_ops);
	if (!server && stream->shape.initiates)
		kcmping_initiator_start_timing(stream, bw.by_marks);
	ret = server ? 0 : kcmping_link_tell(stream->link, KCMPING_MSG_START);
	ret = ret ?: run_stage(&bw, KCMPING_STAGE_OVER, stream->test->duration);
	kcmping_meter_stop(bw.meter);

	return !ret && server ? kcmping_stream_await_finish(stream) : ret;
}

static int bw_either_end(struct kcmping_worker *worker)
{
	return kcmping_stream_run(worker, run);
}

const struct kcmping_workload kcmping_bw_workload = {
	.settings	= KCMPING_STREAM_SETTINGS | KCMPING_FOR_DIRECTION,
	.unit		= KCMPING_UNIT_MESSAGE,
	.defaults	= { .op = KCMPING_WRITE, .size = SZ_64K, .duration = 5ULL * NSEC_PER_SEC },
	.max_size	= KCMPING_MAX_SIZE,
	.max_depth	= KCMPING_MAX_DEPTH,
	.check		= kcmping_stream_check,
	.plan		= kcmping_stream_plan,
	.client		= bw_either_end,
	.server		= bw_either_end,
};
