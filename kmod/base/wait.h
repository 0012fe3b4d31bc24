/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_WAIT_H
#define KCMPING_BASE_WAIT_H

#include <linux/kref.h>
#include <linux/ktime.h>
#include <linux/wait.h>

#define KCMPING_FOREVER KTIME_MAX

/*
 * Where a thread waits for its peer. Whatever may concern the thread (a CM event, a
 * completion, device removal, a child's exit) changes its own state and then wakes
 * the waiter, so every such wait is:
 *
 *	while (!condition) {
 *		ret = kcmping_wait(waiter, deadline);
 *		if (ret)
 *			return ret;
 *	}
 *
 * It is reference-counted because a connection's callbacks can outlive its thread.
 */
struct kcmping_waiter {
	struct kref ref;
	wait_queue_head_t queue;
	atomic_t woken;
	bool stop;
	struct rcu_head rcu;
};

struct kcmping_waiter *kcmping_waiter_create(void);
struct kcmping_waiter *kcmping_waiter_get(struct kcmping_waiter *waiter);
void kcmping_waiter_put(struct kcmping_waiter *waiter);

void kcmping_waiter_wake(struct kcmping_waiter *waiter);
void kcmping_waiter_stop(struct kcmping_waiter *waiter);

static inline bool kcmping_waiter_stopped(const struct kcmping_waiter *waiter)
{
	return READ_ONCE(waiter->stop);
}

/*
 * An owner that is called back from @queue, and so never sleeps in kcmping_wait(), calls
 * this before it checks its conditions. Otherwise it would not be woken again.
 */
static inline void kcmping_waiter_rearm(struct kcmping_waiter *waiter)
{
	atomic_xchg(&waiter->woken, 0);
}

int kcmping_wait(struct kcmping_waiter *waiter, ktime_t deadline);
int kcmping_wait_in_teardown(struct kcmping_waiter *waiter, ktime_t deadline);

static inline ktime_t kcmping_deadline(u64 ns)
{
	return ktime_add_ns(ktime_get(), ns);
}

#endif
