/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_JOB_RUN_H
#define KCMPING_JOB_RUN_H

#include "base/thread.h"
#include "workload/workload.h"

/* One start of a job. It is kept, for its result, until the next. */
struct kcmping_run {
	struct kcmping_settings settings;
	struct kcmping_result result;
	struct kcmping_thread thread;
	struct kcmping_budget *budget;
	struct kcmping_cm_listener *listener;

	struct completion concluded;	/* it has its verdict */
	bool still_closing;		/* and yet its thread has much left to free */
};

static inline struct kcmping_run *kcmping_run_of(struct kcmping_thread *thread)
{
	return container_of(thread, struct kcmping_run, thread);
}

/* For the thread of a run that was stopped: give the verdict, and let the stop return. */
static inline void kcmping_run_conclude_early(struct kcmping_run *run)
{
	kcmping_result_conclude(&run->result);
	WRITE_ONCE(run->still_closing, true);
	complete_all(&run->concluded);
}

/* The job's thread, in each role. Both leave nothing behind, and end with the verdict. */
void kcmping_client_main(struct kcmping_thread *thread);
void kcmping_server_main(struct kcmping_thread *thread);

#endif
