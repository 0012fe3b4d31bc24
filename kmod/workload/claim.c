// SPDX-License-Identifier: GPL-2.0-only
/* Fitting a test to the memory that its job may take. */

#include <linux/cleanup.h>

#include "workload/workload.h"

/* The job keeps @budget for as long as the claim lasts. */
void kcmping_claim_init(struct kcmping_claim *claim, const struct kcmping_settings *settings,
			struct kcmping_budget *budget)
{
	*claim = (struct kcmping_claim) { .settings = settings, .budget = budget };
	mutex_init(&claim->lock);
}

/* What its connections were given stays charged until each is freed. */
void kcmping_claim_destroy(struct kcmping_claim *claim)
{
	kcmping_charge_release(&claim->reserve);
	kcmping_charge_release(&claim->threads);
	mutex_destroy(&claim->lock);
}

int kcmping_claim_threads(struct kcmping_claim *claim, u32 count, struct kcmping_error *err)
{
	u64 bytes = (u64)count * KCMPING_THREAD_BYTES;

	return kcmping_budget_check(claim->settings, "starting the threads", bytes, err) ?:
	       kcmping_charge_add(&claim->threads, claim->budget, claim->settings, bytes, err);
}

/* Plan @asked for the device, and say what one connection then costs. */
static int plan(struct kcmping_claim *claim, struct kcmping_need *need,
		const struct kcmping_test *asked, u64 *bytes, struct kcmping_error *err)
{
	const struct kcmping_port *port = kcmping_devref_port(&need->id->dev);
	enum kcmping_role role = claim->settings->role;
	int ret;

	*need->test = *asked;
	ret = kcmping_workload_of(asked)->plan(need->test, role, port, need->plan, err);
	if (!ret)
		*bytes = kcmping_test_bytes(need->test, role, need->id, need->plan,
					    need->connections);
	return ret;
}

static int check(const struct kcmping_claim *claim, const struct kcmping_need *need, u64 bytes,
		 struct kcmping_error *err)
{
	return kcmping_budget_check(claim->settings, "the test",
				    claim->threads.bytes + bytes * need->connections, err);
}

/* The least that is still one whole message. A client plans in messages, a server in segments. */
static u32 least_window(const struct kcmping_claim *claim, const struct kcmping_test *test)
{
	return claim->settings->role == KCMPING_SERVER ? kcmping_test_segments(test) : 1;
}

/*
 * Halve the depth until the test is within the limit. What other tests have taken
 * plays no part in that, so that they cannot change what this one measures.
 */
static int shrink(struct kcmping_claim *claim, struct kcmping_need *need,
		  struct kcmping_test *asked, u64 *bytes, struct kcmping_error *err)
{
	bool has_depth = kcmping_workload_of(asked)->max_depth > 1;
	int ret;

	while (has_depth && asked->window > least_window(claim, need->test)) {
		if (!check(claim, need, *bytes, &(struct kcmping_error) {}))
			return 0;
		asked->window = max(asked->window / 2, least_window(claim, need->test));
		ret = plan(claim, need, asked, bytes, err);
		if (ret)
			return ret;
	}
	return check(claim, need, *bytes, err);
}

static int reserve(struct kcmping_claim *claim, struct kcmping_need *need, u64 bytes,
		   struct kcmping_error *err)
{
	int ret;

	if (!claim->window)
		bytes *= need->connections;

	ret = kcmping_charge_add(&claim->reserve, claim->budget, claim->settings, bytes, err);
	if (ret)
		need->shortfall = bytes - min(bytes, kcmping_budget_spare(claim->budget,
									  claim->settings));
	return ret;
}

/* Plan a connection, and add its cost to @charge. All of one run get the same depth. */
int kcmping_claim_link(struct kcmping_claim *claim, struct kcmping_need *need,
		       struct kcmping_charge *charge, struct kcmping_error *err)
{
	struct kcmping_test asked = *need->test;
	u64 bytes;
	int ret;

	guard(mutex)(&claim->lock);

	asked.window = min_not_zero(asked.window, claim->window);
	ret = plan(claim, need, &asked, &bytes, err);
	if (!ret && claim->reserve.bytes < bytes)
		ret = shrink(claim, need, &asked, &bytes, err) ?: reserve(claim, need, bytes, err);
	if (ret)
		return ret;

	claim->window = asked.window;
	kcmping_charge_move(charge, &claim->reserve, bytes);
	return 0;
}

/* For a run that may have no more connections to come. */
void kcmping_claim_drop_reserve(struct kcmping_claim *claim)
{
	guard(mutex)(&claim->lock);

	kcmping_charge_release(&claim->reserve);
}
