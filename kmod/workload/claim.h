/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_CLAIM_H
#define KCMPING_WORKLOAD_CLAIM_H

#include <linux/mutex.h>

#include "conn/conn.h"
#include "verbs/footprint.h"

/* A stack, a task with room for the largest FPU state, and what the module keeps of it. */
#define KCMPING_THREAD_BYTES (THREAD_SIZE + 20 * SZ_1K * KCMPING_SLAB_FACTOR)

/*
 * One run's hold on memory, at one end. Its first connection sets aside enough
 * for all that will be open at once, so the run gets all it needs or nothing.
 */
struct kcmping_claim {
	const struct kcmping_settings *settings;
	struct kcmping_budget *budget;
	struct kcmping_charge threads;	/* a client's; they come before any connection */

	struct mutex lock;		/* covers the rest */
	struct kcmping_charge reserve;	/* for the connections that are yet to come */
	u32 window;			/* what the first was planned with; 0 until then */
};

/* One connection's part of a claim. */
struct kcmping_need {
	const struct kcmping_cm_id *id;
	u32 connections;		/* how many like it are open at once */
	struct kcmping_test *test;	/* lowered to what fits */
	struct kcmping_plan *plan;	/* filled in */
	u64 shortfall;			/* if the memory is taken: how much was missing */
};

/* claim.c */
void kcmping_claim_init(struct kcmping_claim *claim, const struct kcmping_settings *settings,
			struct kcmping_budget *budget);
void kcmping_claim_destroy(struct kcmping_claim *claim);
int kcmping_claim_threads(struct kcmping_claim *claim, u32 count, struct kcmping_error *err);
int kcmping_claim_link(struct kcmping_claim *claim, struct kcmping_need *need,
		       struct kcmping_charge *charge, struct kcmping_error *err);
void kcmping_claim_drop_reserve(struct kcmping_claim *claim);

/* cost.c */
u64 kcmping_test_bytes(const struct kcmping_test *test, enum kcmping_role role,
		       const struct kcmping_cm_id *id, const struct kcmping_plan *plan,
		       u32 connections);

#endif
