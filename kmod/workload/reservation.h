/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_RESERVATION_H
#define KCMPING_WORKLOAD_RESERVATION_H

#include <linux/mutex.h>

#include "conn/conn.h"
#include "verbs/footprint.h"

/* A thread takes a stack, a task with room for the largest FPU state, and the module's records. */
#define KCMPING_THREAD_BYTES (THREAD_SIZE + 20 * SZ_1K * KCMPING_SLAB_FACTOR)

/*
 * The memory that is reserved for one run, at one end. Its first connection reserves
 * enough for all that will be open at once, so the run gets all it needs or nothing.
 */
struct kcmping_reservation {
	const struct kcmping_settings *settings;
	struct kcmping_budget *budget;
	struct kcmping_charge threads;	/* a client's; they come before any connection */

	struct mutex lock;		/* covers the rest */
	struct kcmping_charge remaining;	/* for the connections that are yet to come */
	u32 window;			/* what the first was planned with; 0 until then */
	u32 queue_size;			/* likewise */
};

/* One connection's request for a part of a reservation. */
struct kcmping_need {
	const struct kcmping_cm_id *id;
	u32 connections;		/* how many like it are open at once */
	struct kcmping_test *test;	/* lowered to what fits */
	struct kcmping_plan *plan;	/* filled in */
	u64 shortfall;			/* on KCMPING_BUSY: how much was missing */
};

/* reservation.c */
void kcmping_reservation_init(struct kcmping_reservation *resv,
			      const struct kcmping_settings *settings,
			      struct kcmping_budget *budget);
void kcmping_reservation_destroy(struct kcmping_reservation *resv);
int kcmping_reservation_add_threads(struct kcmping_reservation *resv, u32 count,
				    struct kcmping_error *err);
int kcmping_reservation_add_link(struct kcmping_reservation *resv, struct kcmping_need *need,
				 struct kcmping_charge *charge, struct kcmping_error *err);
void kcmping_reservation_trim(struct kcmping_reservation *resv);

/* cost.c */
u64 kcmping_test_bytes(const struct kcmping_test *test, enum kcmping_role role,
		       const struct kcmping_cm_id *id, const struct kcmping_plan *plan,
		       u32 connections);

#endif
