/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_IO_H
#define KCMPING_WORKLOAD_IO_H

/*
 * The I/Os of a storage protocol. A run has one ordinary link, which carries only control
 * messages, and a further link for each queue. A queue's completion handlers do all its work;
 * the link's owner only starts it, watches it and stops it.
 */

#include "base/profile.h"
#include "workload/workload.h"

/* A command or a response, and data that spans two pages. */
#define KCMPING_CAPSULE_SGES	3

/* What follows from a planned test, for one end of one queue. */
struct kcmping_io_shape {
	u32 slots;		/* I/Os that this end can be working on */
	u32 receives;		/* that it adds to its receive queue, shared or not */
	u32 head_len;		/* of the messages that it receives */
	u32 data_len;		/* of the data that may follow in them */
	bool splits_receives;
	bool one_cq;		/* for both directions */
	bool has_srq;
	u32 pool_size;		/* how many queues share that CQ and SRQ; 0 on a client */
	u32 send_wrs;		/* without those that the core adds for @rdma_ctxs */
	u32 send_sges;
	u32 rdma_ctxs;
	u32 send_cqes;
	u32 recv_cqes;
};

/* Does the data of such an I/O travel inside the command or the response? */
static inline bool kcmping_io_is_inline(const struct kcmping_test *test, bool write)
{
	return test->size <= test->in_capsule && (write || kcmping_profile_of(test)->inline_reads);
}

/* io_plan.c */
void kcmping_io_shape(struct kcmping_io_shape *shape, const struct kcmping_test *test,
		      enum kcmping_role role, const struct kcmping_port *port);
int kcmping_io_plan(struct kcmping_test *test, enum kcmping_role role,
		    const struct kcmping_port *port, struct kcmping_plan *plan,
		    struct kcmping_error *err);

/* io_client.c */
int kcmping_io_client(struct kcmping_worker *worker);

/* io_server.c */
int kcmping_io_attach(struct kcmping_worker *worker);
int kcmping_io_server(struct kcmping_worker *worker);

#endif
