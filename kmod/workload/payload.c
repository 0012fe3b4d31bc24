// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a stream's segments hold, if they are verified. @own says whether one
 * belongs to this end's flow or to its peer's.
 */

#include "base/pattern.h"
#include "workload/stream.h"

struct place {
	u64 op;
	u32 segment;
	u32 len;
	u64 seed;
};

/* No two segments of a run share a seed, whichever QP or direction they are in. */
static struct place locate(const struct kcmping_stream *stream, u64 position, bool own)
{
	u64 flow = 2 * stream->test->index + (own == kcmping_link_is_server(stream->link));
	struct place place = { .seed = stream->test->client_id + (flow << 55) + position };

	place.op = div_u64_rem(position, stream->shape.segments, &place.segment);
	place.len = kcmping_stream_len(stream, place.segment);
	return place;
}

void kcmping_payload_fill(struct kcmping_stream *stream, struct kcmping_buf *buf, u64 position,
			  bool own)
{
	const struct kcmping_test *test = stream->test;
	struct place place;
	bool faulty;

	if (!test->verify)
		return;

	place = locate(stream, position, own);
	faulty = kcmping_test_damages_data(test) && place.op == test->fault_at && !place.segment;
	if (faulty && test->fault == KCMPING_FAULT_STALE)
		place.seed -= stream->shape.segments;

	kcmping_pattern_fill(buf->data, place.len, place.seed);
	if (faulty)
		kcmping_pattern_damage(buf->data, place.len, test->fault);
	kcmping_buf_for_device(buf, 0, place.len);
	kcmping_link_resched(stream->link);
}

int kcmping_payload_check(struct kcmping_stream *stream, const u8 *data, u64 position, bool own)
{
	struct place place = locate(stream, position, own);
	struct kcmping_corruption found = { .op = place.op };

	kcmping_link_resched(stream->link);
	if (kcmping_pattern_check(data, place.len, place.seed, &found))
		return 0;

	found.offset += place.segment * stream->test->segment;
	return kcmping_fail_corrupt(&stream->link->err, "message", &found);
}

int kcmping_payload_check_buf(struct kcmping_stream *stream, struct kcmping_buf *buf, u64 position,
			      bool own)
{
	u32 len;
	int ret;

	if (!stream->test->verify)
		return 0;

	len = locate(stream, position, own).len;
	kcmping_buf_for_cpu(buf, 0, len);
	/* An atomic adds 1 to the pattern at its target, so undo that before the check. */
	if (stream->test->op == KCMPING_ATOMIC && !own)
		--*(u64 *)buf->data;
	ret = kcmping_payload_check(stream, buf->data, position, own);
	kcmping_buf_for_device(buf, 0, len);
	return ret;
}

/* The last byte of a message that is polled for. It is never 0, nor that of the previous one. */
u8 kcmping_payload_tag(const struct kcmping_stream *stream, u64 position)
{
	return kcmping_stream_ops(stream, position) | 0x80;
}
