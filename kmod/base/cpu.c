// SPDX-License-Identifier: GPL-2.0-only
/*
 * CPU time. The whole host's is taken too, because interrupts and a driver's
 * own threads do much of the work.
 */

#include <linux/kernel_stat.h>
#include <linux/sched.h>

#include "base/cpu.h"

static u64 system_busy_ns(void)
{
	struct kernel_cpustat stat;
	u64 busy = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		kcpustat_cpu_fetch(&stat, cpu);
		busy += stat.cpustat[CPUTIME_USER] + stat.cpustat[CPUTIME_NICE] +
			stat.cpustat[CPUTIME_SYSTEM] + stat.cpustat[CPUTIME_IRQ] +
			stat.cpustat[CPUTIME_SOFTIRQ];
	}
	return busy;
}

static u64 thread_ns(void)
{
	return READ_ONCE(current->se.sum_exec_runtime);
}

void kcmping_cpu_begin(struct kcmping_cpu_use *use)
{
	use->thread_ns = thread_ns();
	use->system_ns = system_busy_ns();
	use->elapsed_ns = ktime_get_ns();
	use->cpus = num_online_cpus();
}

/* Stop counting this thread's time. The count can then be resumed on another thread. */
void kcmping_cpu_pause(struct kcmping_cpu_use *use)
{
	use->thread_ns = thread_ns() - use->thread_ns;
}

/* The start is backdated by what has been used so far. */
void kcmping_cpu_resume(struct kcmping_cpu_use *use)
{
	u64 used = use->thread_ns;

	use->thread_ns = thread_ns() - used;
}

void kcmping_cpu_end(struct kcmping_cpu_use *use)
{
	struct kcmping_cpu_use now;

	kcmping_cpu_begin(&now);
	use->thread_ns = now.thread_ns - use->thread_ns;
	use->system_ns = now.system_ns - use->system_ns;
	use->elapsed_ns = now.elapsed_ns - use->elapsed_ns;
}

/* The threads' own times add up. They ran at once, so the host's time is counted only once. */
void kcmping_cpu_merge(struct kcmping_cpu_use *total, const struct kcmping_cpu_use *use)
{
	total->thread_ns += use->thread_ns;
	if (use->elapsed_ns > total->elapsed_ns) {
		total->system_ns = use->system_ns;
		total->elapsed_ns = use->elapsed_ns;
		total->cpus = use->cpus;
	}
}
