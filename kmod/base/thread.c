// SPDX-License-Identifier: GPL-2.0-only
/* Threads that can finish by themselves and still be joined. */

#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/topology.h>

#include "base/status.h"
#include "base/thread.h"

static int thread_main(void *data)
{
	struct kcmping_thread *thread = data;

	thread->fn(thread);
	complete_all(&thread->done);
	return 0;
}

/* The thread does not run until kcmping_thread_start(). */
int kcmping_thread_create(struct kcmping_thread *thread, void (*fn)(struct kcmping_thread *),
			  const char *fmt, ...)
{
	struct va_format name = { .fmt = fmt };
	struct task_struct *task;
	va_list args;

	thread->fn = fn;
	init_completion(&thread->done);
	thread->waiter = kcmping_waiter_create();
	if (!thread->waiter)
		return -ENOMEM;

	va_start(args, fmt);
	name.va = &args;
	task = kthread_create(thread_main, thread, "kcmping/%pV", &name);
	va_end(args);
	if (IS_ERR(task)) {
		kcmping_waiter_put(thread->waiter);
		return PTR_ERR(task);
	}

	thread->task = get_task_struct(task);
	kcmping_live_inc(KCMPING_LIVE_THREADS);
	return 0;
}

void kcmping_thread_start(struct kcmping_thread *thread)
{
	wake_up_process(thread->task);
}

/*
 * Join a thread by force: its interruptible sleeps return at once, and if it
 * has not run yet, it never will.
 */
void kcmping_thread_interrupt(struct kcmping_thread *thread)
{
	kthread_stop(thread->task);
	put_task_struct(thread->task);
	thread->task = NULL;
	kcmping_waiter_put(thread->waiter);
	kcmping_live_dec(KCMPING_LIVE_THREADS);
}

/* Wait for its function to return. It still has to be joined. */
void kcmping_thread_await(struct kcmping_thread *thread)
{
	/* A thread can block in the RDMA core for minutes. TASK_IDLE avoids a hung-task report. */
	wait_for_completion_state(&thread->done, TASK_IDLE);
}

/*
 * Join a thread after its function has returned. The function therefore always runs and
 * can do its own clean-up, and no driver sees a pending signal during that clean-up.
 */
void kcmping_thread_join(struct kcmping_thread *thread)
{
	kcmping_thread_await(thread);
	kcmping_thread_interrupt(thread);
}

/* Move the calling thread, number @index of its run, near a device on @node. */
void kcmping_thread_place(const struct cpumask *cpus, int node, u32 index, bool alone)
{
	const struct cpumask *mask;

	if (!cpumask_empty(cpus))
		mask = cpumask_of(kcmping_nth_cpu(cpus, index));
	else if (!alone)
		mask = cpumask_of(cpumask_local_spread(index, node));
	else if (node != NUMA_NO_NODE)
		mask = cpumask_of_node(node);
	else
		return;

	/* If those CPUs have gone offline, the thread stays where it is. */
	set_cpus_allowed_ptr(current, mask);
}
