/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_CQ_H
#define KCMPING_VERBS_CQ_H

#include <linux/kfifo.h>
#include <rdma/ib_verbs.h>

#include "base/test.h"
#include "base/wait.h"

/*
 * A completion queue in any wait mode. Either way its owner's thread is the
 * one that acts on completions, so the data path needs no lock.
 */
struct kcmping_cq {
	struct ib_cq *cq;
	struct kcmping_waiter *waiter;
	enum kcmping_wait_mode mode;
	bool armed;		/* and the handler has not run since */

	/* Where the RDMA core's polling leaves completions for the owner. */
	DECLARE_KFIFO_PTR(polled, struct ib_wc);
	spinlock_t lock;	/* covers polled */
	void *storage;
};

u64 kcmping_cq_footprint(u32 size, enum kcmping_wait_mode mode);
int kcmping_cq_init(struct kcmping_cq *cq, struct ib_device *ibdev, u32 size, u32 vector,
		    enum kcmping_wait_mode mode, struct kcmping_waiter *waiter);
void kcmping_cq_destroy(struct kcmping_cq *cq);
void kcmping_cq_init_cqe(struct ib_cqe *cqe);
int kcmping_cq_poll(struct kcmping_cq *cq, struct ib_wc *wcs, int max);
bool kcmping_cq_arm(struct kcmping_cq *cq);

#endif
