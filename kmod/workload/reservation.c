// SPDX-License-Identifier: GPL-2.0-only
/* Fitting a test to the memory that its job may take. */

#include "base/compat.h"
#include "workload/workload.h"

/* The job keeps @budget for as long as the reservation lasts. */
void kcmping_reservation_init(struct kcmping_reservation *resv,
			      const struct kcmping_settings *settings,
			      struct kcmping_budget *budget)
{
	*resv = (struct kcmping_reservation) { .settings = settings, .budget = budget };
	mutex_init(&resv->lock);
}

/* What its connections were given stays charged until each is freed. */
void kcmping_reservation_destroy(struct kcmping_reservation *resv)
{
	kcmping_charge_release(&resv->remaining);
	kcmping_charge_release(&resv->threads);
	mutex_destroy(&resv->lock);
}

int kcmping_reservation_add_threads(struct kcmping_reservation *resv, u32 count,
				    struct kcmping_error *err)
{
	u64 bytes = (u64)count * KCMPING_THREAD_BYTES;

	return kcmping_budget_check(resv->settings, "starting the threads", bytes, err) ?:
	       kcmping_charge_add(&resv->threads, resv->budget, resv->settings, bytes, err);
}

/* What one connection costs, and what it and the others of its run cost together. */
struct cost {
	u64 own;
	u64 run;
};

/* Fit @test to the device, and say what its connection then costs. */
static int plan_one(const struct kcmping_reservation *resv, const struct kcmping_need *need,
		    struct kcmping_test *test, u64 *bytes, struct kcmping_error *err)
{
	enum kcmping_role role = resv->settings->role;
	int ret = kcmping_plan_test(test, role, kcmping_devref_port(&need->id->dev), need->plan,
				    err);

	if (!ret)
		*bytes = kcmping_test_bytes(test, role, need->id, need->plan, need->connections);
	return ret;
}

/* The connections of a run are all alike, except that io's first is not one of its queues. */
static int plan(struct kcmping_reservation *resv, struct kcmping_need *need,
		const struct kcmping_test *asked, struct cost *cost, struct kcmping_error *err)
{
	u64 other = 0;
	int ret = 0;

	if (kcmping_test_uses(asked, KCMPING_FOR_IO) && !asked->is_queue) {
		*need->test = *asked;
		need->test->is_queue = true;
		ret = plan_one(resv, need, need->test, &other, err);
	}

	*need->test = *asked;
	ret = ret ?: plan_one(resv, need, need->test, &cost->own, err);
	if (!ret)
		cost->run = cost->own + (other ?: cost->own) * (need->connections - 1);
	return ret;
}

static int check(const struct kcmping_reservation *resv, const struct cost *cost,
		 struct kcmping_error *err)
{
	return kcmping_budget_check(resv->settings, "the test", resv->threads.bytes + cost->run,
				    err);
}

/*
 * Return the smallest window that holds one whole message. Before it is planned, a
 * client's window counts messages, while the window in a request to a server counts
 * segments.
 */
static u32 least_window(const struct kcmping_reservation *resv, const struct kcmping_test *test)
{
	return resv->settings->role == KCMPING_SERVER ? kcmping_test_segments(test) : 1;
}

/*
 * Halve the queue until the test is within the limit. io's can be larger than its depth, which
 * then stays as it is for longer. What other tests have taken plays no part in this, so that
 * they cannot change what this one measures.
 */
static int shrink(struct kcmping_reservation *resv, struct kcmping_need *need,
		  struct kcmping_test *asked, struct cost *cost, struct kcmping_error *err)
{
	bool has_depth = kcmping_workload_of(asked)->max_depth > 1;
	u32 size = max(asked->window, need->test->queue_size);
	int ret;

	while (has_depth && size > least_window(resv, need->test)) {
		if (!check(resv, cost, &(struct kcmping_error) {}))
			return 0;
		size = max(size / 2,
			   size > asked->window ? asked->window : least_window(resv, need->test));
		asked->queue_size = size;
		asked->window = min(asked->window, size);
		ret = plan(resv, need, asked, cost, err);
		if (ret)
			return ret;
	}
	return check(resv, cost, err);
}

static int reserve(struct kcmping_reservation *resv, struct kcmping_need *need,
		   const struct cost *cost, struct kcmping_error *err)
{
	u64 bytes = resv->window ? cost->own : cost->run;
	int ret;

	ret = kcmping_charge_add(&resv->remaining, resv->budget, resv->settings, bytes, err);
	if (ret)
		need->shortfall = bytes - min(bytes, kcmping_budget_spare(resv->budget,
									  resv->settings));
	return ret;
}

/* Plan a connection, and add its cost to @charge. All of one run get the same depth. */
int kcmping_reservation_add_link(struct kcmping_reservation *resv, struct kcmping_need *need,
				 struct kcmping_charge *charge, struct kcmping_error *err)
{
	struct kcmping_test asked = *need->test;
	struct cost cost;
	int ret;

	guard(mutex)(&resv->lock);

	asked.window = min_not_zero(asked.window, resv->window);
	asked.queue_size = min_not_zero(asked.queue_size, resv->queue_size);
	ret = plan(resv, need, &asked, &cost, err);
	if (!ret && resv->remaining.bytes < cost.own)
		ret = shrink(resv, need, &asked, &cost, err) ?: reserve(resv, need, &cost, err);
	if (ret)
		return ret;

	resv->window = asked.window;
	resv->queue_size = asked.queue_size;
	kcmping_charge_move(charge, &resv->remaining, cost.own);
	return 0;
}

/* Give back what is set aside for future connections, since there may be none. */
void kcmping_reservation_trim(struct kcmping_reservation *resv)
{
	guard(mutex)(&resv->lock);

	kcmping_charge_release(&resv->remaining);
}
