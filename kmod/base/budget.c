// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory is charged before it is allocated, against two limits: the job's
 * max_memory, and a share of the host's free memory that all jobs have in common.
 */

#include <linux/mm.h>
#include <linux/mutex.h>
#include <linux/slab.h>

#include "base/budget.h"
#include "base/compat.h"
#include "base/settings.h"
#include "base/status.h"

/* The default max_memory stops here, which is enough for the largest held connect test. */
#define MAX_DEFAULT SZ_4G

struct kcmping_budget {
	struct list_head node;
	unsigned int users;	/* jobs and charges */
	u64 charged;
	char name[];
};

/* This lock covers the three variables below, and every budget. */
static DEFINE_MUTEX(budgets_lock);
static LIST_HEAD(budgets);
static u64 all_charged;
static u64 last_free;

/*
 * Estimate the memory that the host would have free if no job ran. Charged memory may or
 * may not be allocated yet, so the true value lies between what is available and that
 * plus all the charges. The previous estimate is kept while it is in that range, so that
 * jobs which start together do not each count on the same free pages.
 */
static u64 host_free(void)
{
	u64 available = (u64)si_mem_available() << PAGE_SHIFT;

	lockdep_assert_held(&budgets_lock);

	last_free = clamp(last_free, available, available + all_charged);
	return last_free;
}

/* All jobs together may take half of the free memory, or 3/4 if the user set max_memory. */
static u64 host_limit(const struct kcmping_settings *settings)
{
	return host_free() / 4 * (settings->auto_memory ? 2 : 3);
}

/* The default is half of what all jobs may take, so that both ends fit on one host. */
u64 kcmping_budget_default(void)
{
	guard(mutex)(&budgets_lock);

	return clamp_t(u64, round_down(host_free() / 4, SZ_1M), KCMPING_MIN_MEMORY, MAX_DEFAULT);
}

/* An empty @name gets a budget of its own. Returns NULL for lack of memory. */
struct kcmping_budget *kcmping_budget_get(const char *name)
{
	size_t size = strlen(name) + 1;
	struct kcmping_budget *budget;

	guard(mutex)(&budgets_lock);

	list_for_each_entry(budget, &budgets, node) {
		if (name[0] && !strcmp(budget->name, name)) {
			budget->users++;
			return budget;
		}
	}

	budget = kzalloc(struct_size(budget, name, size), GFP_KERNEL);
	if (!budget)
		return NULL;

	budget->users = 1;
	memcpy(budget->name, name, size);
	list_add(&budget->node, &budgets);
	return budget;
}

void kcmping_budget_put(struct kcmping_budget *budget)
{
	guard(mutex)(&budgets_lock);

	if (budget && !--budget->users) {
		list_del(&budget->node);
		kfree(budget);
	}
}

/* A server's message is shown on its client, after "the server refused". */
static const char *whose(const struct kcmping_settings *settings)
{
	return settings->role == KCMPING_SERVER ? "its" : "this client's";
}

/* Could @bytes fit, if there were no other test? */
int kcmping_budget_check(const struct kcmping_settings *settings, const char *what, u64 bytes,
			 struct kcmping_error *err)
{
	u64 kib = DIV_ROUND_UP_ULL(bytes, SZ_1K), limit;

	guard(mutex)(&budgets_lock);

	limit = host_limit(settings);
	if (bytes <= min(limit, settings->max_memory))
		return 0;
	if (limit < settings->max_memory)
		return kcmping_fail(err, KCMPING_LIMIT,
				    "%s needs %llu KiB, and %s host can spare %llu KiB",
				    what, kib, whose(settings), limit >> 10);
	return kcmping_fail(err, KCMPING_LIMIT, "%s needs %llu KiB, and %s max_memory is %llu KiB",
			    what, kib, whose(settings), settings->max_memory >> 10);
}

static u64 left_of(u64 limit, u64 charged)
{
	return limit - min(limit, charged);
}

/* How much more could be charged now. */
u64 kcmping_budget_spare(const struct kcmping_budget *budget,
			 const struct kcmping_settings *settings)
{
	guard(mutex)(&budgets_lock);

	return min(left_of(settings->max_memory, budget->charged),
		   left_of(host_limit(settings), all_charged));
}

static void account(struct kcmping_budget *budget, s64 bytes)
{
	lockdep_assert_held(&budgets_lock);

	budget->charged += bytes;
	all_charged += bytes;
	kcmping_live_set(KCMPING_LIVE_MEMORY_KIB, min_t(u64, all_charged >> 10, INT_MAX));
}

static void grow(struct kcmping_charge *charge, struct kcmping_budget *budget, u64 bytes)
{
	lockdep_assert_held(&budgets_lock);

	if (!charge->budget)
		budget->users++;
	charge->budget = budget;
	charge->bytes += bytes;
}

/* Add @bytes to @charge. Fail with KCMPING_BUSY if that would exceed either limit. */
int kcmping_charge_add(struct kcmping_charge *charge, struct kcmping_budget *budget,
		       const struct kcmping_settings *settings, u64 bytes,
		       struct kcmping_error *err)
{
	const char *who = settings->role == KCMPING_SERVER ? "it is busy: " : "";
	u64 limit;

	guard(mutex)(&budgets_lock);

	limit = host_limit(settings);
	if (budget->charged + bytes > settings->max_memory)
		return kcmping_fail(err, KCMPING_BUSY, "%s%s max_memory of %llu KiB is taken",
				    who, whose(settings), settings->max_memory >> 10);
	if (all_charged + bytes > limit)
		return kcmping_fail(err, KCMPING_BUSY,
				    "%sthe %llu KiB that %s host can spare for all tests are taken",
				    who, limit >> 10, whose(settings));

	account(budget, bytes);
	grow(charge, budget, bytes);
	return 0;
}

/* @from has at least @bytes, and @to is empty or of the same budget. */
void kcmping_charge_move(struct kcmping_charge *to, struct kcmping_charge *from, u64 bytes)
{
	guard(mutex)(&budgets_lock);

	from->bytes -= bytes;
	grow(to, from->budget, bytes);
}

/* Give back all of @charge. This does nothing to an empty one. */
void kcmping_charge_release(struct kcmping_charge *charge)
{
	if (!charge->budget)
		return;

	mutex_lock(&budgets_lock);
	account(charge->budget, -charge->bytes);
	mutex_unlock(&budgets_lock);

	kcmping_budget_put(charge->budget);
	*charge = (struct kcmping_charge) {};
}
