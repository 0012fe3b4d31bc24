/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_IO_INITIATOR_H
#define KCMPING_WORKLOAD_IO_INITIATOR_H

#include "workload/io_queue.h"

/* The I/Os that have completed since a client's thread last looked. Each CPU's queues share one. */
struct kcmping_io_tally {
	spinlock_t lock;		/* covers rtt; inside a queue's lock */
	struct kcmping_hist rtt[2];	/* reads, and then writes */
} ____cacheline_aligned;

/* The control link is one of the test's connections. */
static inline u32 kcmping_io_nr_tallies(const struct kcmping_test *test)
{
	return min(test->connections - 1, num_online_cpus());
}

/* The warm-up or the measurement, for all the queues. It changes only while they are idle. */
struct kcmping_io_stage {
	bool warmup;
	u32 queues;
	u64 count;		/* 0 for no limit */
	ktime_t start;
	ktime_t end;		/* no I/O is due from then on */
	ktime_t last_start;	/* and one that is late is not submitted after this */
	atomic_t busy;		/* the queues that have not finished it */
};

struct kcmping_io_progress {
	u64 submitted;		/* in this stage */
	u64 completed;		/* likewise */
};

struct kcmping_io_queue *kcmping_io_initiator_create(struct kcmping_link *link,
						     struct kcmping_io_stage *stage,
						     struct kcmping_io_tally *tally);
void kcmping_io_initiator_begin(struct kcmping_io_queue *queue);
struct kcmping_io_progress kcmping_io_initiator_progress(struct kcmping_io_queue *queue);

#endif
