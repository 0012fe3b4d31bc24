/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_JOB_JOB_H
#define KCMPING_JOB_JOB_H

#include "job/run.h"

#define KCMPING_JOB_NAME_LEN 32

struct kcmping_job {
	char name[KCMPING_JOB_NAME_LEN];	/* as much as a thread's name shows */

	/* Serialises starting and stopping, and is held while a thread is joined. */
	struct mutex control;

	/*
	 * Covers all below, and is never held while waiting. It nests inside control
	 * and outside a result's lock. Changing run takes both.
	 */
	struct mutex lock;
	struct kcmping_settings settings;
	struct kcmping_run *run;
	bool stoppable;				/* run's thread is the job's to join */
	u64 lease;
	struct delayed_work lease_work;
};

void kcmping_job_init(struct kcmping_job *job, const char *name);
void kcmping_job_destroy(struct kcmping_job *job);

enum kcmping_state kcmping_job_state(struct kcmping_job *job);
int kcmping_job_start(struct kcmping_job *job, struct kcmping_refusal *why);
void kcmping_job_stop(struct kcmping_job *job);
void kcmping_job_await_stop(struct kcmping_job *job);
void kcmping_job_set_lease(struct kcmping_job *job, u64 lease);

#endif
