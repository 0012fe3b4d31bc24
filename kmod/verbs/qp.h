/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_QP_H
#define KCMPING_VERBS_QP_H

#include "verbs/port.h"
#include "verbs/rq.h"
#include "verbs/sq.h"

/* A flush is local and quick. This only bounds a driver that has lost one. */
#define KCMPING_DRAIN_TIMEOUT_NS (500 * NSEC_PER_MSEC)

/* What a workload needs of its connection. */
struct kcmping_plan {
	u32 send_wrs;
	u32 send_sges;		/* if more than one */
	u32 send_msgs;
	u32 chain;
	u32 messages;		/* that the peer may have sent and we not yet handled */
	u32 max_inline;
	u32 reads;		/* READs and atomics in flight, each way */
	u32 bodies;		/* for large SENDs: one that is shared, or one for each receive */
	u64 buffer_bytes;

	/* How the workload behaves, which decides how to wait and how to send a GOODBYE. */
	u32 spin_ns;		/* how long wait=auto polls before it sleeps */
	bool streams;		/* it opens with a SETUP each way, and keeps data in flight */
	bool beside_queues;	/* its messages wait behind the data of other QPs */
	bool needs_kcmping;	/* rping and krping cannot be its peer */
	bool posts_reads;
	bool cycles;		/* the run has many connections, whose ends must not hold it up */

	/* Its traffic, which decides how much a software device may have to queue. */
	bool sends_data;
	bool receives_data;
	bool has_reads;		/* by either end */
	bool unacknowledged;	/* nothing at the peer answers what is sent */
};

/* A QP and its two queues. Its PD and its CQ are an endpoint's. */
struct kcmping_qp {
	struct ib_qp *ibqp;
	struct kcmping_sq sq;
	struct kcmping_rq rq;
	struct kcmping_failed_wc failed;
	struct kcmping_cqe drain_cqe;
	bool draining;
};

u32 kcmping_plan_cqes(const struct kcmping_plan *plan);
u64 kcmping_plan_bytes(const struct kcmping_plan *plan);

int kcmping_qp_init(struct kcmping_qp *qp, const struct kcmping_port *port,
		    const struct kcmping_plan *plan);
void kcmping_qp_init_attr(const struct kcmping_qp *qp, const struct kcmping_cq *cq,
			  const struct kcmping_plan *plan, struct ib_qp_init_attr *attr);
int kcmping_qp_start(struct kcmping_qp *qp, const struct kcmping_plan *plan, u32 max_inline);
int kcmping_qp_stop(struct ib_qp *ibqp);
int kcmping_qp_post_marker(struct ib_qp *ibqp, struct ib_cqe *cqe);
void kcmping_qp_drain(struct kcmping_qp *qp, struct kcmping_cq *cq);
void kcmping_qp_destroy(struct kcmping_qp *qp);
void kcmping_qp_free_queues(struct kcmping_qp *qp);

#endif
