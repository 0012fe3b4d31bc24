// SPDX-License-Identifier: GPL-2.0-only
/* The cancellable wait. */

#include <linux/hrtimer.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include "base/wait.h"

struct kcmping_waiter *kcmping_waiter_create(void)
{
	struct kcmping_waiter *waiter = kzalloc(sizeof(*waiter), GFP_KERNEL);

	if (waiter) {
		kref_init(&waiter->ref);
		init_waitqueue_head(&waiter->queue);
	}
	return waiter;
}

struct kcmping_waiter *kcmping_waiter_get(struct kcmping_waiter *waiter)
{
	kref_get(&waiter->ref);
	return waiter;
}

static void waiter_release(struct kref *ref)
{
	struct kcmping_waiter *waiter = container_of(ref, struct kcmping_waiter, ref);

	/* A driver's tasklet may still be on its way out of the wake-up. */
	kfree_rcu(waiter, rcu);
}

void kcmping_waiter_put(struct kcmping_waiter *waiter)
{
	kref_put(&waiter->ref, waiter_release);
}

/* This may be called from any context. The xchg orders the caller's stores before the wake-up. */
void kcmping_waiter_wake(struct kcmping_waiter *waiter)
{
	if (!atomic_xchg(&waiter->woken, 1))
		wake_up(&waiter->queue);
}

void kcmping_waiter_stop(struct kcmping_waiter *waiter)
{
	WRITE_ONCE(waiter->stop, true);
	kcmping_waiter_wake(waiter);
}

/**
 * kcmping_wait_in_teardown() - sleep until woken, even after a stop
 * @waiter: the calling thread's own
 * @deadline: on the monotonic clock, or KCMPING_FOREVER
 *
 * Return: 0 or -ETIMEDOUT.
 */
int kcmping_wait_in_teardown(struct kcmping_waiter *waiter, ktime_t deadline)
{
	ktime_t *expires = deadline == KCMPING_FOREVER ? NULL : &deadline;
	bool expired = false;
	DEFINE_WAIT(entry);
	int ret = 0;

	/* Checked first, so that a stream of wake-ups cannot put the deadline off. */
	if (expires && !ktime_before(ktime_get(), deadline))
		return -ETIMEDOUT;

	for (;;) {
		/* TASK_IDLE: no load average, no hung-task report, no signals. */
		prepare_to_wait(&waiter->queue, &entry, TASK_IDLE);
		if (atomic_xchg(&waiter->woken, 0))
			break;
		if (expired) {
			ret = -ETIMEDOUT;
			break;
		}
		expired = !schedule_hrtimeout(expires, HRTIMER_MODE_ABS);
	}
	finish_wait(&waiter->queue, &entry);
	return ret;
}

/**
 * kcmping_wait() - sleep until woken or stopped
 * @waiter: the calling thread's own
 * @deadline: on the monotonic clock, or KCMPING_FOREVER
 *
 * Return: 0, -ETIMEDOUT or -ECANCELED.
 */
int kcmping_wait(struct kcmping_waiter *waiter, ktime_t deadline)
{
	int ret = 0;

	if (!kcmping_waiter_stopped(waiter))
		ret = kcmping_wait_in_teardown(waiter, deadline);
	return kcmping_waiter_stopped(waiter) ? -ECANCELED : ret;
}
