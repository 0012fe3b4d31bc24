/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_QUEUE_H
#define KCMPING_VERBS_QUEUE_H

#include "base/budget.h"
#include "verbs/cq.h"
#include "verbs/rq.h"
#include "verbs/sq.h"

#define KCMPING_POLL_BATCH 16

/* What a workload needs of its connection. */
struct kcmping_plan {
	u32 send_wrs;
	u32 send_cells;
	u32 chain;
	u32 messages;		/* that the peer may have sent and we not yet handled */
	u32 max_inline;
	u32 reads;		/* READs and atomics in flight, each way */
	bool bodies;		/* receives have to wait for buffers to be registered */
	u64 buffer_bytes;

	/* How it behaves, for waiting and for saying goodbye. */
	u32 spin_ns;		/* how long wait=auto polls before it sleeps */
	bool streams;		/* it opens with a SETUP each way, and keeps data in flight */
	bool posts_reads;

	/* Its data, for what a software device may have to queue. */
	bool sends_data;
	bool receives_data;
	bool has_reads;		/* by either end */
	bool unacknowledged;	/* nothing at the peer answers what is sent */
};

/* The first completion that failed. */
struct kcmping_failed_wc {
	enum ib_wc_status status;
	const char *opcode;
	u32 vendor_err;
};

/*
 * One connection's verbs objects, used by one thread. Each has a PD to itself,
 * so that a client's keys are no use on another's connection.
 */
struct kcmping_queue {
	struct ib_pd *pd;
	struct ib_qp *qp;
	struct kcmping_cq cq;
	struct kcmping_sq sq;
	struct kcmping_rq rq;
	struct list_head bufs;
	struct kcmping_charge charge;	/* for the whole connection; may precede the rest */

	struct kcmping_failed_wc failed;
	struct ib_cqe drain_cqe;
	bool draining;
	struct ib_wc wcs[KCMPING_POLL_BATCH];
};

u32 kcmping_plan_cqes(const struct kcmping_plan *plan);
u64 kcmping_plan_bytes(const struct kcmping_plan *plan);

int kcmping_queue_init(struct kcmping_queue *queue, struct ib_device *ibdev,
		       const struct kcmping_plan *plan, u32 vector, enum kcmping_wait_mode mode,
		       struct kcmping_waiter *waiter);
void kcmping_queue_qp_attr(const struct kcmping_queue *queue, const struct kcmping_plan *plan,
			   struct ib_qp_init_attr *attr);
int kcmping_queue_start(struct kcmping_queue *queue, const struct kcmping_plan *plan,
			u32 max_inline);
struct kcmping_buf *kcmping_queue_add_buf(struct kcmping_queue *queue,
					  const struct kcmping_buf_attr *attr);
int kcmping_queue_poll(struct kcmping_queue *queue);
void kcmping_queue_drain(struct kcmping_queue *queue);
void kcmping_queue_destroy(struct kcmping_queue *queue);

#endif
