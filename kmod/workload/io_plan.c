// SPDX-License-Identifier: GPL-2.0-only
/* Fitting a profile's queues to a device. */

#include "verbs/buf.h"
#include "workload/io_initiator.h"

/* Beyond those of its I/Os, a send queue has room for a kick and for the drain. */
#define SPARE_WRS	2

/* rdma_rw puts at most this many pages behind an MR, and may take three work requests for it. */
#define RW_MR_PAGES	256U
#define RW_MR_WRS	3

/* A pool's CQ is about as large as those that the RDMA core shares out. */
#define POOL_CQES	4096U
#define MAX_POOL_SIZE	16U

static void shape_client(struct kcmping_io_shape *shape, const struct kcmping_test *test)
{
	const struct kcmping_profile *profile = kcmping_profile_of(test);

	shape->slots = test->window;
	shape->receives = test->queue_size;
	shape->head_len = profile->response_size;
	shape->send_wrs = profile->sends_per_entry * test->queue_size + SPARE_WRS;
	shape->send_sges = 1;
	if (kcmping_io_is_inline(test, true))
		shape->send_sges += kcmping_span_pages(test->size, test->offset);
}

static void shape_server(struct kcmping_io_shape *shape, const struct kcmping_test *test,
			 const struct kcmping_port *port)
{
	const struct kcmping_profile *profile = kcmping_profile_of(test);
	u32 mr_pages = clamp(port->max_mr_bytes / port->mr_page_size, 1U, RW_MR_PAGES);
	u32 pages = kcmping_span_pages(test->size, 0), sges;

	/* The client may use a tag again before the response's completion has come. */
	shape->slots = test->window + DIV_ROUND_UP(test->window, 8);
	shape->receives = test->srq ? test->window : test->queue_size;
	shape->head_len = profile->command_size;
	shape->has_srq = test->srq;

	sges = min3(pages, profile->server_sges ?: pages, port->max_send_sges);
	shape->send_sges = max(sges, 1U + kcmping_io_is_inline(test, false));
	sges = min(sges, port->max_read_sges) ?: 1;
	shape->send_wrs = max(test->queue_size, shape->slots * (DIV_ROUND_UP(pages, sges) + 1)) +
			  SPARE_WRS;
	shape->rdma_ctxs = shape->slots * DIV_ROUND_UP(pages, mr_pages);
}

/* The control link is one of the test's connections. */
static u32 pool_size(const struct kcmping_io_shape *shape, const struct kcmping_test *test,
		     const struct kcmping_port *port)
{
	u32 size = min(test->connections - 1, MAX_POOL_SIZE);

	if (shape->one_cq)
		size = min(size, min(POOL_CQES, port->max_cqes) /
				 (shape->send_cqes + shape->receives));
	if (shape->has_srq)
		size = min(size, port->max_srq_wrs / shape->receives);
	return size ?: 1;
}

void kcmping_io_shape(struct kcmping_io_shape *shape, const struct kcmping_test *test,
		      enum kcmping_role role, const struct kcmping_port *port)
{
	bool server = role == KCMPING_SERVER;

	memset(shape, 0, sizeof(*shape));
	shape->one_cq = kcmping_profile_of(test)->pooled_cq;
	if (server)
		shape_server(shape, test, port);
	else
		shape_client(shape, test);

	if (kcmping_io_is_inline(test, server)) {
		shape->data_len = test->size;
		shape->splits_receives = kcmping_profile_of(test)->splits_receives;
	}

	/* A flush completes even unsignalled work. */
	shape->send_cqes = shape->send_wrs + RW_MR_WRS * shape->rdma_ctxs;
	if (server && (shape->one_cq || shape->has_srq))
		shape->pool_size = pool_size(shape, test, port);

	/* One QP can use up all of an SRQ. */
	shape->recv_cqes = shape->receives;
	if (shape->has_srq && !shape->one_cq)
		shape->recv_cqes *= shape->pool_size;
}

/* As the protocols do, send no data inline if the device has too few SGEs for it. */
static void plan_capsule(struct kcmping_test *test, enum kcmping_role role,
			 const struct kcmping_port *port)
{
	const struct kcmping_profile *profile = kcmping_profile_of(test);
	u32 recv_sges = test->srq ? port->max_srq_sges : port->max_recv_sges;

	if (role == KCMPING_CLIENT || test->in_capsule > profile->in_capsule)
		test->in_capsule = profile->in_capsule;
	if (port->max_send_sges < KCMPING_CAPSULE_SGES ||
	    (role == KCMPING_SERVER && profile->splits_receives && recv_sges < 2))
		test->in_capsule = 0;
}

/* The plan only says what the queue costs, since it is built from its shape. */
static bool plan_queue(const struct kcmping_test *test, enum kcmping_role role,
		       const struct kcmping_port *port, struct kcmping_plan *plan)
{
	bool server = role == KCMPING_SERVER;
	struct kcmping_io_shape shape;
	u64 slot_bytes;

	kcmping_io_shape(&shape, test, role, port);
	slot_bytes = kcmping_buf_footprint(test->size, server ? 0 : test->offset) +
		     kcmping_heap_bytes(KCMPING_IO_SLOT_BYTES) + KCMPING_MSG_SIZE;

	*plan = (struct kcmping_plan) {
		.send_wrs	= shape.send_cqes,
		.send_sges	= shape.send_sges,
		.messages	= shape.receives,
		.reads		= test->window,
		.buffer_bytes	= shape.slots * slot_bytes + kcmping_io_ring_footprint(&shape),
		.posts_reads	= server,
		.cycles		= true,
		.sends_data	= true,
		.receives_data	= true,
		.has_reads	= true,
	};
	if (server)
		plan->buffer_bytes += shape.rdma_ctxs * kcmping_mr_footprint(RW_MR_PAGES);
	else
		plan->buffer_bytes += (test->queue_size - shape.slots) *
			kcmping_mr_footprint(kcmping_span_pages(test->size, test->offset));
	if (shape.pool_size)
		plan->buffer_bytes += kcmping_io_pool_footprint(&shape) +
				      kcmping_cq_footprint(shape.recv_cqes, KCMPING_WAIT_EVENT);

	return kcmping_plan_fits(plan, port) &&
	       shape.send_cqes + shape.recv_cqes <= port->max_cqes &&
	       (!shape.has_srq || shape.receives <= port->max_srq_wrs);
}

static int check_features(struct kcmping_test *test, enum kcmping_role role,
			  const struct kcmping_port *port, struct kcmping_error *err)
{
	if (role == KCMPING_CLIENT)
		return kcmping_plan_segment(test, port, 1, err);
	return kcmping_plan_require(port->max_srq_wrs || !test->srq, "shared receive queues",
				    port, err);
}

/* The control link is planned with its queues' depth, which it settles for the whole run. */
int kcmping_io_plan(struct kcmping_test *test, enum kcmping_role role,
		    const struct kcmping_port *port, struct kcmping_plan *plan,
		    struct kcmping_error *err)
{
	struct kcmping_plan control;
	int ret = check_features(test, role, port, err);

	if (ret)
		return ret;

	kcmping_plan_small(test, &control);
	plan_capsule(test, role, port);

	/* A queue that is too large gives up its spare entries first, and only then its depth. */
	test->queue_size = test->queue_size ?: kcmping_profile_of(test)->queue_size;
	test->queue_size = max(test->queue_size, test->window);
	while (!plan_queue(test, role, port, plan)) {
		if (test->queue_size == 1)
			return kcmping_plan_require(false, "queues this deep", port, err);
		test->queue_size -= DIV_ROUND_UP(test->queue_size, 16);
		test->window = min(test->window, test->queue_size);
	}

	if (test->is_queue)
		return 0;

	control.reads = plan->reads;
	control.needs_kcmping = true;
	control.beside_queues = true;
	if (role == KCMPING_CLIENT)
		control.buffer_bytes = kcmping_heap_bytes(kcmping_io_nr_tallies(test) *
							  sizeof(struct kcmping_io_tally));
	*plan = control;
	return 0;
}
