// SPDX-License-Identifier: GPL-2.0-only
/* The rate of fast registrations: pairs of REG_MR and LOCAL_INV, and no data. */

#include "workload/workload.h"

#define WRS_PER_PAIR	2
#define MAX_BATCH	32

static int reg_plan(struct kcmping_test *test, enum kcmping_role role,
		    const struct kcmping_port *port, struct kcmping_plan *plan,
		    struct kcmping_error *err)
{
	u32 spare;

	kcmping_plan_small(test, plan);
	if (role == KCMPING_SERVER)
		return 0;

	spare = plan->send_wrs;
	test->window = min_t(u32, test->window, KCMPING_MAX_ROTATING_BYTES / test->size);
	for (;; test->window /= 2) {
		plan->send_wrs = WRS_PER_PAIR * test->window + spare;
		if (test->window == 1 || kcmping_plan_fits(plan, port))
			break;
	}

	test->signal = clamp_t(u32, test->window / 4, 1, MAX_BATCH);
	test->chain = test->signal;
	plan->chain = WRS_PER_PAIR * test->chain;
	plan->buffer_bytes = (u64)test->window * kcmping_buf_footprint(test->size, test->offset);
	return kcmping_plan_require_local_inv(port, err) ?:
	       kcmping_plan_segment(test, port, 1, err);
}

static bool has_room(const struct kcmping_sq *sq)
{
	return kcmping_sq_has_room(sq, KCMPING_REGISTER_WRS + 1);
}

/* An MR is registered again only after its invalidation has completed. */
static void post_pairs(struct kcmping_link *link, struct kcmping_buf **bufs, u64 *posted, u64 goal)
{
	struct kcmping_sq *sq = &link->qp.sq;
	u64 limit = min(goal, sq->done[KCMPING_COUNT_INVALIDATE] + link->test.window);
	u32 batch = 0, slot;

	while (*posted < limit && has_room(sq)) {
		div_u64_rem((*posted)++, link->test.window, &slot);
		kcmping_sq_register(sq, bufs[slot]);
		kcmping_sq_invalidate(sq, bufs[slot]);
		if (++batch == link->test.signal || *posted == limit || !has_room(sq)) {
			kcmping_sq_signal(sq, KCMPING_COUNT_INVALIDATE, batch);
			batch = 0;
		}
	}
}

static int measure(struct kcmping_worker *worker, struct kcmping_buf **bufs)
{
	struct kcmping_meter *meter = &worker->meter;
	struct kcmping_link *link = worker->link;
	u64 posted = 0, goal = link->test.count ?: U64_MAX;
	ktime_t now;
	int ret;

	kcmping_link_enter(link, KCMPING_PHASE_TRANSFER);
	kcmping_meter_start(meter, 0);
	do {
		post_pairs(link, bufs, &posted, goal);
		ret = kcmping_link_post(link) ?: kcmping_link_wait(link);

		now = ktime_get();
		meter->total.ops = link->qp.sq.done[KCMPING_COUNT_INVALIDATE];
		kcmping_meter_tick(meter, now);
		if (kcmping_is_over(0, 0, meter->begin, link->test.duration, now))
			goal = posted;
	} while (!ret && meter->total.ops < goal);
	return ret;
}

static int reg_client(struct kcmping_worker *worker)
{
	struct kcmping_link *link = worker->link;
	struct kcmping_buf_attr attr = {
		.len = link->test.size,
		.offset = link->test.offset,
		.access = IB_ACCESS_REMOTE_READ | IB_ACCESS_REMOTE_WRITE,
	};
	struct kcmping_buf **bufs = NULL;
	int ret;

	ret = kcmping_link_announce(link) ?:
	      kcmping_link_add_bufs(link, &attr, false, link->test.window, &bufs) ?:
	      measure(worker, bufs);
	kvfree(bufs);
	return ret;
}

const struct kcmping_workload kcmping_reg_workload = {
	.settings	= KCMPING_FOR_BUFFERS | KCMPING_FOR_WINDOW,
	.unit		= KCMPING_UNIT_LOCAL,
	.defaults	= { .size = SZ_64K, .duration = 5ULL * NSEC_PER_SEC },
	.max_size	= SZ_1M,
	.max_depth	= KCMPING_MAX_DEPTH,
	.plan		= reg_plan,
	.client		= reg_client,
	.server		= kcmping_worker_await_finish,
};
