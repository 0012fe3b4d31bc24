/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_WORKLOAD_H
#define KCMPING_WORKLOAD_WORKLOAD_H

#include "workload/claim.h"
#include "workload/meter.h"

/* Where a client's threads wait for each other, once. */
struct kcmping_barrier {
	atomic_t missing;
	u32 count;
	struct kcmping_waiter *waiters[KCMPING_MAX_THREADS];
};

/* One thread's share of a test. */
struct kcmping_worker {
	const struct kcmping_settings *settings;
	struct kcmping_waiter *waiter;
	struct kcmping_barrier *barrier;
	struct kcmping_claim *claim;	/* a client's */
	struct kcmping_meter meter;
	struct kcmping_conn *conn;
	u32 index;
	u64 count;		/* its share of the operations; 0 for no limit */
	bool placed;
	bool first;		/* its next connection stands for the whole run */
	bool unanswered;	/* one of its disconnects was */
	bool may_leave;		/* server: a disconnect now is the end, not a failure */
};

/**
 * struct kcmping_workload - both ends of a test, blind to the CM
 * @plan: lower @test to what the device can do, and say what queues it needs.
 *	A client's still has "auto" in it, and its depth for a window.
 * @client: run the test on worker->conn
 * @server: likewise; returns 0 once it has taken the client's FINISH
 * @dials: @client makes its own connections
 */
struct kcmping_workload {
	int (*plan)(struct kcmping_test *test, enum kcmping_role role,
		    const struct kcmping_caps *caps, struct kcmping_plan *plan,
		    struct kcmping_error *err);
	int (*client)(struct kcmping_worker *worker);
	int (*server)(struct kcmping_worker *worker);
	bool dials;
};

extern const struct kcmping_workload kcmping_ping_workload;
extern const struct kcmping_workload kcmping_lat_workload;
extern const struct kcmping_workload kcmping_bw_workload;
extern const struct kcmping_workload kcmping_connect_workload;
extern const struct kcmping_workload kcmping_reg_workload;

/* Buffers that take turns may come to this much, on each side of a connection. */
#define KCMPING_MAX_ROTATING_BYTES SZ_32M

/* plan.c */
int kcmping_plan_segment(struct kcmping_test *test, const struct kcmping_caps *caps,
			 u32 max_segments, struct kcmping_error *err);
int kcmping_plan_require(bool has, const char *feature, const struct kcmping_caps *caps,
			 struct kcmping_error *err);
bool kcmping_plan_fits(const struct kcmping_plan *plan, const struct kcmping_caps *caps);
void kcmping_plan_small(struct kcmping_test *test, struct kcmping_plan *plan);

/* dial.c */
int kcmping_worker_dial(struct kcmping_worker *worker);

/* workload.c */
int kcmping_workload_plan(struct kcmping_test *test, enum kcmping_role role,
			  const struct kcmping_hold *hold, struct kcmping_plan *plan,
			  struct kcmping_error *err);
void kcmping_worker_place(struct kcmping_worker *worker, bool alone);
enum kcmping_reason kcmping_worker_hang_up(struct kcmping_worker *worker,
					   struct kcmping_conn *conn, bool first);
int kcmping_worker_run_client(struct kcmping_worker *worker);
void kcmping_worker_run_server(struct kcmping_worker *worker);
int kcmping_worker_await_finish(struct kcmping_worker *worker);

void kcmping_barrier_arrive(struct kcmping_barrier *barrier);

static inline bool kcmping_barrier_is_open(const struct kcmping_barrier *barrier)
{
	return !atomic_read(&barrier->missing);
}

/* Has a run that has done @ops since @start come to its end? */
static inline bool kcmping_is_over(u64 ops, u64 count, ktime_t start, u64 duration, ktime_t now)
{
	return (count && ops >= count) || (duration && now - start >= duration);
}

#endif
