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

/* How many CPUs @node has; or the host, if that is no node or has none. */
u32 kcmping_node_cpus(int node)
{
	return (node == NUMA_NO_NODE ? 0 : cpumask_weight(cpumask_of_node(node))) ?:
	       num_online_cpus();
}

/* Move the calling thread to CPU number @index of @cpus. */
void kcmping_thread_pin(const struct cpumask *cpus, u32 index)
{
	/* Here and below: if those CPUs have gone offline, the thread stays where it is. */
	set_cpus_allowed_ptr(current, cpumask_of(kcmping_nth_cpu(cpus, index)));
}

/* Move it to the CPU that is @rank'th nearest to @node or, if it is @alone, to all of @node. */
void kcmping_thread_place(int node, u32 rank, bool alone)
{
	if (!alone)
		set_cpus_allowed_ptr(current, cpumask_of(cpumask_local_spread(rank, node)));
	else if (node != NUMA_NO_NODE)
		set_cpus_allowed_ptr(current, cpumask_of_node(node));
}
