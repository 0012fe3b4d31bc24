/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_THREAD_H
#define KCMPING_BASE_THREAD_H

#include <linux/completion.h>
#include <linux/cpumask.h>

#include "base/compat.h"
#include "base/wait.h"

/* A kthread with a waiter. Whoever creates it joins it, exactly once. */
struct kcmping_thread {
	struct task_struct *task;
	struct kcmping_waiter *waiter;
	void (*fn)(struct kcmping_thread *thread);
	struct completion done;
};

__printf(3, 4)
int kcmping_thread_create(struct kcmping_thread *thread, void (*fn)(struct kcmping_thread *),
			  const char *fmt, ...);
void kcmping_thread_start(struct kcmping_thread *thread);
void kcmping_thread_await(struct kcmping_thread *thread);
void kcmping_thread_join(struct kcmping_thread *thread);
void kcmping_thread_interrupt(struct kcmping_thread *thread);

static inline void kcmping_thread_stop(struct kcmping_thread *thread)
{
	kcmping_waiter_stop(thread->waiter);
}

/* Threads take the CPUs of a list in turn. */
static inline unsigned int kcmping_nth_cpu(const struct cpumask *cpus, u32 index)
{
	return cpumask_nth(index % cpumask_weight(cpus), cpus);
}

u32 kcmping_node_cpus(int node);
void kcmping_thread_pin(const struct cpumask *cpus, u32 index);
void kcmping_thread_place(int node, u32 rank, bool alone);

#endif
