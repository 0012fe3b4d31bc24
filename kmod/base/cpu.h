/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_CPU_H
#define KCMPING_BASE_CPU_H

#include <linux/types.h>

/* A reading of the CPU clocks, or the difference between two. */
struct kcmping_cpu_use {
	u64 thread_ns;
	u64 system_ns;
	u64 elapsed_ns;
	u32 cpus;
};

void kcmping_cpu_begin(struct kcmping_cpu_use *use);
void kcmping_cpu_pause(struct kcmping_cpu_use *use);
void kcmping_cpu_resume(struct kcmping_cpu_use *use);
void kcmping_cpu_end(struct kcmping_cpu_use *use);
void kcmping_cpu_merge(struct kcmping_cpu_use *total, const struct kcmping_cpu_use *use);

#endif
