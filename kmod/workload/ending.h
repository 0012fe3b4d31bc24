/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_ENDING_H
#define KCMPING_WORKLOAD_ENDING_H

#include "workload/workload.h"

/* workload.c */
void kcmping_worker_prepare(struct kcmping_worker *worker, struct kcmping_link *link);

/* ending.c: a client's */
void kcmping_worker_give_up(struct kcmping_worker *worker, struct kcmping_link *link);
void kcmping_worker_end_cycles(struct kcmping_worker *worker, struct kcmping_link *link);

/* ending.c: a server's */
void kcmping_worker_judge_end(struct kcmping_worker *worker);
bool kcmping_worker_report(struct kcmping_worker *worker);

#endif
