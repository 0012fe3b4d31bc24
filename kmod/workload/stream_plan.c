// SPDX-License-Identifier: GPL-2.0-only
/* How a stream is shaped, tuned and sized. */

#include "workload/stream.h"

/* Room for what is neither data nor one-for-one with it: CREDITs, MARKs, a probe. */
#define SPARE_WRS	32
#define SPARE_MESSAGES	16
#define SPARE_MSG_BUFS	8
#define MAX_MSG_BUFS	128

/* Inline data saves a card a DMA read; past a cache line it costs message rate. */
#define DEFAULT_INLINE	64

/* A batch is a quarter of the window, so the queue never runs dry while it is refilled. */
#define MAX_BATCH	32U
#define MAX_BATCH_BYTES	SZ_1M

/* This bounds the memory if every receive, including the spare ones, has a body of its own. */
#define MAX_OWN_BODY	SZ_1M

static int check_atomic(const struct kcmping_test *test, struct kcmping_refusal *why)
{
	if (test->size == KCMPING_ATOMIC_SIZE && !(test->offset % KCMPING_ATOMIC_SIZE))
		return 0;

	why->other = "op";
	why->other_value = "atomic";
	if (test->size == KCMPING_ATOMIC_SIZE)
		return kcmping_refuse(why, KCMPING_REFUSED_INVALID, "offset",
				      "must be a multiple of 8 for an atomic");
	why->min = KCMPING_ATOMIC_SIZE;
	why->max = KCMPING_ATOMIC_SIZE;
	return kcmping_refuse(why, KCMPING_REFUSED_INVALID, "size", "must be 8 for an atomic");
}

int kcmping_stream_check(const struct kcmping_test *test, struct kcmping_refusal *why)
{
	if (test->bidir && test->reverse)
		return kcmping_refuse_excludes(why, "reverse", "bidir", NULL);
	/* A SEND gives the peer no key to invalidate. */
	if (test->invalidate & KCMPING_INV_SEND && test->op == KCMPING_SEND)
		return kcmping_refuse_excludes(why, "invalidate", "op", "send");
	if (test->invalidate & KCMPING_INV_READ && test->op != KCMPING_READ)
		return kcmping_refuse_needs(why, "invalidate", "op", "read");
	return test->op == KCMPING_ATOMIC ? check_atomic(test, why) : 0;
}

void kcmping_stream_shape(struct kcmping_stream_shape *shape, const struct kcmping_test *test,
			  enum kcmping_role role)
{
	bool ping_pong = kcmping_stream_is_ping_pong(test), sends = test->op == KCMPING_SEND;
	bool client_initiates = !test->reverse;
	bool server_initiates = test->reverse || test->bidir || ping_pong;

	shape->segments = kcmping_test_segments(test);
	shape->last_len = test->size - (shape->segments - 1) * test->segment;
	shape->initiates = role == KCMPING_CLIENT ? client_initiates : server_initiates;
	shape->is_target = role == KCMPING_CLIENT ? server_initiates : client_initiates;
	shape->rotates = test->verify || test->per_io;
	shape->slots = shape->rotates ? test->window : shape->segments;
	shape->watches_memory = kcmping_stream_polls_memory(test);
	shape->grants = shape->rotates && !sends;
	shape->dones = shape->grants || (ping_pong && !sends && !shape->watches_memory);
	shape->credits = sends && (!ping_pong || shape->segments > 1);
	shape->unsignalled = ping_pong && !shape->rotates;
	shape->target_counts = sends || shape->dones || shape->watches_memory;
}

/* Receives can share a body only if its data is not checked, and only as their second SGE. */
static bool needs_own_bodies(const struct kcmping_test *test, const struct kcmping_port *port)
{
	return test->op == KCMPING_SEND && (test->verify || port->max_recv_sges < 2);
}

static void describe_traffic(const struct kcmping_test *test,
			     const struct kcmping_stream_shape *shape, struct kcmping_plan *plan)
{
	bool serial = kcmping_stream_is_serial(test), pushes = kcmping_test_pushes(test);

	plan->spin_ns = serial ? KCMPING_ROUND_TRIP_SPIN_NS : KCMPING_QUEUED_SPIN_NS;
	plan->streams = true;
	plan->posts_reads = shape->initiates && !pushes;
	plan->sends_data = serial || (pushes ? shape->initiates : shape->is_target);
	plan->receives_data = serial || (pushes ? shape->is_target : shape->initiates);
	plan->has_reads = test->op == KCMPING_READ;
	plan->unacknowledged = !serial && test->op == KCMPING_WRITE && !shape->rotates;
}

static void size_queues(const struct kcmping_test *test, enum kcmping_role role,
			const struct kcmping_port *port, struct kcmping_plan *plan)
{
	struct kcmping_stream_shape shape;
	bool sends = test->op == KCMPING_SEND;
	u32 out_wrs, in_wrs, bufs;

	kcmping_stream_shape(&shape, test, role);
	out_wrs = shape.initiates * (1 + 2 * test->per_io + shape.dones);
	in_wrs = shape.is_target * shape.grants * (1 + 2 * test->per_io);

	*plan = (struct kcmping_plan) {
		.send_wrs	= test->window * (out_wrs + in_wrs) + SPARE_WRS,
		.send_msgs	= SPARE_MSG_BUFS,
		.chain		= min(test->chain, test->window) * max(out_wrs, in_wrs) ?: 1,
		.messages	= SPARE_MESSAGES,
		.max_inline	= test->max_inline,
		.reads		= kcmping_test_pushes(test) ? 1 : test->window,
	};

	if (shape.grants) {
		plan->send_msgs += min(2 * test->window, MAX_MSG_BUFS);
		plan->messages += (shape.initiates + shape.is_target) * test->window;
	} else if (shape.dones) {
		plan->send_msgs += KCMPING_MAX_SEGMENTS;
		plan->messages += KCMPING_MAX_SEGMENTS;
	} else if (sends && shape.is_target) {
		plan->messages += test->window;
	}

	if (shape.is_target && sends && test->segment > KCMPING_MSG_SIZE)
		plan->bodies = needs_own_bodies(test, port) ? kcmping_rq_size(plan->messages) : 1;

	bufs = shape.slots * (shape.initiates + (shape.is_target && !sends)) + plan->bodies;
	plan->buffer_bytes = (u64)bufs * kcmping_buf_footprint(test->segment, test->offset);
	describe_traffic(test, &shape, plan);
}

/*
 * siw's thread is woken for each batch, so there one is twice as long. It also hands TCP an
 * unsignalled message a page at a time, and a signalled one in a single call.
 */
static void tune(struct kcmping_test *test, const struct kcmping_port *port)
{
	u32 wrs = min(test->window / 4, MAX_BATCH) << port->sends_on_thread;
	u32 batch = min(wrs, MAX_BATCH_BYTES / test->segment) ?: 1;
	bool by_pages = port->sends_on_thread && kcmping_test_pushes(test) &&
			test->segment > PAGE_SIZE;

	if (test->chain == KCMPING_AUTO)
		test->chain = batch;
	if (test->signal == KCMPING_AUTO)
		test->signal = by_pages ? 1 : batch;
	if (test->max_inline == KCMPING_AUTO)
		test->max_inline = DEFAULT_INLINE;
}

static int check_features(const struct kcmping_test *test, enum kcmping_role role,
			  const struct kcmping_port *port, struct kcmping_error *err)
{
	bool atomic = test->op == KCMPING_ATOMIC;
	struct kcmping_stream_shape shape;

	kcmping_stream_shape(&shape, test, role);
	return kcmping_plan_require(port->posts_atomics || !atomic || !shape.initiates,
				    "atomics from the kernel", port, err) ?:
	       kcmping_plan_require(port->answers_atomics || !atomic || !shape.is_target,
				    "atomics on the kernel's memory", port, err) ?:
	       kcmping_plan_require(port->read_with_inv || !shape.initiates ||
				    !(test->invalidate & KCMPING_INV_READ), "READ_WITH_INV",
				    port, err);
}

int kcmping_stream_plan(struct kcmping_test *test, enum kcmping_role role,
			const struct kcmping_port *port, struct kcmping_plan *plan,
			struct kcmping_error *err)
{
	int ret;

	if (needs_own_bodies(test, port))
		test->segment = min_t(u32, test->segment, MAX_OWN_BODY);
	ret = kcmping_plan_segment(test, port, KCMPING_MAX_SEGMENTS, err) ?:
	      check_features(test, role, port, err);
	if (ret)
		return ret;

	if (role == KCMPING_CLIENT)
		test->window = min_t(u32, test->window * kcmping_test_segments(test),
				     KCMPING_MAX_DEPTH);
	if (test->verify || test->per_io || needs_own_bodies(test, port))
		test->window = min_t(u32, test->window, KCMPING_MAX_ROTATING_BYTES / test->segment);
	tune(test, port);

	for (;;) {
		size_queues(test, role, port, plan);
		if (kcmping_plan_fits(plan, port))
			break;
		if (test->window == 1)
			return kcmping_plan_require(false, "queues this deep", port, err);
		test->window -= DIV_ROUND_UP(test->window, 16);
	}

	test->chain = min(test->chain, test->window);
	test->signal = min(test->signal, test->window);
	return 0;
}
