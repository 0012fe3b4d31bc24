/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_STREAM_H
#define KCMPING_WORKLOAD_STREAM_H

/*
 * The data path under lat and bw. A connection carries a flow of operations
 * from either end or from both; an end is the initiator of its own flow and the
 * target of its peer's. Positions are counted in segments, from 0.
 *
 * Plain WRITEs, READs and atomics need nothing of the target. SENDs need
 * CREDITs. With verify or per-io, each segment gets a slot of its own, which
 * the target lends with a GRANT and the initiator returns with a DONE.
 */

#include <linux/kfifo.h>
#include <linux/math64.h>

#include "workload/workload.h"

#define KCMPING_STREAM_SETTINGS \
	(KCMPING_FOR_BUFFERS | KCMPING_FOR_DATA | KCMPING_FOR_WINDOW | KCMPING_FOR_STREAM)

/* Does each operation wait for the one before to come back? */
static inline bool kcmping_stream_is_serial(const struct kcmping_test *test)
{
	return kcmping_workload_of(test)->max_depth == 1;
}

static inline bool kcmping_stream_is_ping_pong(const struct kcmping_test *test)
{
	return kcmping_stream_is_serial(test) && kcmping_test_pushes(test);
}

/* A WRITE raises no completion at its target, so a thread that polls watches memory. */
static inline bool kcmping_stream_polls_memory(const struct kcmping_test *test)
{
	return kcmping_stream_is_serial(test) && test->op == KCMPING_WRITE &&
	       test->wait <= KCMPING_WAIT_POLL && !test->verify && !test->per_io;
}

/* What follows from a test, for one end. */
struct kcmping_stream_shape {
	u32 segments;		/* in a message */
	u32 last_len;		/* of its last segment */
	u32 slots;
	bool initiates;
	bool is_target;
	bool rotates;		/* each segment in flight has its own buffer */
	bool grants;
	bool dones;
	bool credits;
	bool watches_memory;
	bool unsignalled;	/* no completion is requested, since the echo proves delivery */
	bool target_counts;	/* the target sees each segment */
};

/* MARKs that may be unacknowledged. With their answers, they fit the peer's spare receives. */
#define KCMPING_MAX_MARKS 4

#define KCMPING_MAX_TIMED 16

struct kcmping_timed_op {
	u64 end;		/* the position after its last segment, or 0 for none */
	ktime_t posted_at;
};

/*
 * Times some of a flow's operations, from posting to known delivery. They are chosen by
 * position, since timing one whenever the last has ended would favour the quick ones.
 * Where only a MARK_ACK shows delivery, they are those that a MARK follows.
 */
struct kcmping_stopwatch {
	u64 next;		/* where the next one begins, or U64_MAX */
	u32 stride;
	bool by_marks;
	ktime_t now;		/* one reading serves a whole pump; 0 until it is needed */

	/* The candidates for the next MARK, which may come in the middle of the latest. */
	struct kcmping_timed_op latest;
	struct kcmping_timed_op previous;

	DECLARE_KFIFO(running, struct kcmping_timed_op, KCMPING_MAX_TIMED);
};

struct kcmping_initiator {
	struct kcmping_buf **bufs;
	struct kcmping_remote *remotes;
	enum ib_wr_opcode opcode;
	u32 slot;		/* for the next segment */
	u32 segment;		/* its place in its message */

	/* retired <= posted <= goal, allowed */
	u64 retired;
	u64 posted;
	u64 goal;
	u64 allowed;

	/* bw lowers these two to pace the flow. */
	u64 paced;		/* nothing is posted beyond this */
	u32 batch;		/* segments to a completion */

	u32 peak;		/* of posted - retired */

	/*
	 * The positions of the unacknowledged MARKs, oldest first, and of the last
	 * acknowledged one.
	 */
	u64 marks[KCMPING_MAX_MARKS];
	u64 confirmed;
	u32 unacked_marks;
	enum kcmping_stage marked;
	enum kcmping_stage acked;

	struct kcmping_stopwatch watch;
};

struct kcmping_target {
	struct kcmping_buf **bufs;
	u32 segment;		/* the next SEND's place in its message */

	/* checked <= closing <= arrived <= offered */
	u64 checked;
	u64 closing;
	u64 arrived;
	u64 granted;

	/* What the initiator's MARKs have said. */
	u64 marked_ops;
	u64 warmup_ops;
	enum kcmping_stage marked;
	enum kcmping_stage acked;
	u32 acks_due;
};

struct kcmping_stream {
	struct kcmping_worker *worker;
	struct kcmping_link *link;
	struct kcmping_sq *sq;
	const struct kcmping_test *test;
	struct kcmping_stream_shape shape;
	struct kcmping_initiator out;
	struct kcmping_target in;
	bool echoes;
	bool started;
	bool finished;
};

static inline u64 kcmping_stream_ops(const struct kcmping_stream *stream, u64 segments)
{
	return stream->shape.segments == 1 ? segments : div_u64(segments, stream->shape.segments);
}

static inline u32 kcmping_stream_len(const struct kcmping_stream *stream, u32 segment)
{
	return segment + 1 == stream->shape.segments ? stream->shape.last_len :
	       stream->test->segment;
}

static inline u32 kcmping_stream_slot(const struct kcmping_stream *stream, u64 position)
{
	return do_div(position, stream->shape.slots);
}

/* Return how many of the peer's operations this end knows to be complete. */
static inline u64 kcmping_stream_ops_in(const struct kcmping_stream *stream)
{
	return stream->shape.target_counts ? kcmping_stream_ops(stream, stream->in.checked) :
	       stream->in.marked_ops;
}

static inline u64 kcmping_stream_measured_in(const struct kcmping_stream *stream)
{
	u64 ops = kcmping_stream_ops_in(stream);

	return ops - min(ops, stream->in.warmup_ops);
}

/* stream_plan.c */
void kcmping_stream_shape(struct kcmping_stream_shape *shape, const struct kcmping_test *test,
			  enum kcmping_role role);
int kcmping_stream_check(const struct kcmping_test *test, struct kcmping_refusal *why);
int kcmping_stream_plan(struct kcmping_test *test, enum kcmping_role role,
			const struct kcmping_port *port, struct kcmping_plan *plan,
			struct kcmping_error *err);

/* stream_setup.c */
int kcmping_stream_run(struct kcmping_worker *worker, int (*fn)(struct kcmping_stream *));

/* stream.c */
int kcmping_stream_pump(struct kcmping_stream *stream);
int kcmping_stream_step(struct kcmping_stream *stream);
int kcmping_stream_mark(struct kcmping_stream *stream, enum kcmping_stage stage);
int kcmping_stream_start(struct kcmping_stream *stream);
int kcmping_stream_await_finish(struct kcmping_stream *stream);

/* initiator.c */
int kcmping_initiator_take(struct kcmping_stream *stream, const struct kcmping_recv_ctx *recv);
int kcmping_initiator_advance(struct kcmping_stream *stream);
void kcmping_initiator_start_timing(struct kcmping_stream *stream, bool by_marks);
void kcmping_initiator_note_mark(struct kcmping_initiator *out, u64 position);

/* target.c */
int kcmping_target_take_data(struct kcmping_stream *stream, const struct kcmping_recv_ctx *recv);
int kcmping_target_take(struct kcmping_stream *stream, const struct kcmping_recv_ctx *recv);
int kcmping_target_advance(struct kcmping_stream *stream);
bool kcmping_target_has_landed(void *stream);

/* payload.c */
void kcmping_payload_fill(struct kcmping_stream *stream, struct kcmping_buf *buf, u64 position,
			  bool own);
int kcmping_payload_check(struct kcmping_stream *stream, const u8 *data, u64 position, bool own);
int kcmping_payload_check_buf(struct kcmping_stream *stream, struct kcmping_buf *buf, u64 position,
			      bool own);
u8 kcmping_payload_tag(const struct kcmping_stream *stream, u64 position);

#endif
