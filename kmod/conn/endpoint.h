/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CONN_ENDPOINT_H
#define KCMPING_CONN_ENDPOINT_H

#include "verbs/buf.h"
#include "verbs/cq.h"

/*
 * What links on one port can share: a PD, a CQ and the buffers. It has one owner,
 * which polls it and is woken through its waiter. Each link that uses it holds a
 * reference to it and to its device, and is drained before it lets go.
 *
 * A key is good on every link of an endpoint, so two clients never share one.
 */
struct kcmping_endpoint {
	struct kref ref;
	const struct kcmping_port *port;
	struct kcmping_waiter *waiter;
	struct ib_pd *pd;
	struct kcmping_cq cq;
	struct list_head bufs;
	u32 long_waits;		/* consecutive waits that outlasted the plan's spin_ns */
};

struct kcmping_endpoint *kcmping_endpoint_create(const struct kcmping_port *port, u32 cqes,
						 u32 vector, enum kcmping_wait_mode mode,
						 struct kcmping_waiter *waiter);
struct kcmping_endpoint *kcmping_endpoint_create_bare(const struct kcmping_port *port,
						      struct kcmping_waiter *waiter);
struct kcmping_endpoint *kcmping_endpoint_get(struct kcmping_endpoint *ep);
void kcmping_endpoint_put(struct kcmping_endpoint *ep);
struct kcmping_buf *kcmping_endpoint_add_buf(struct kcmping_endpoint *ep,
					     const struct kcmping_buf_attr *attr);

#endif
