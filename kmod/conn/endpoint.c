// SPDX-License-Identifier: GPL-2.0-only
/* Creating and freeing endpoints. */

#include "conn/endpoint.h"

/* This has only a PD, for links that bring their own queues. Several owners can share it. */
struct kcmping_endpoint *kcmping_endpoint_create_bare(const struct kcmping_port *port,
						      struct kcmping_waiter *waiter)
{
	struct kcmping_endpoint *ep = kzalloc(sizeof(*ep), GFP_KERNEL);
	struct ib_pd *pd = ep ? ib_alloc_pd(port->ibdev, 0) : ERR_PTR(-ENOMEM);

	if (IS_ERR(pd)) {
		kfree(ep);
		return ERR_CAST(pd);
	}

	kref_init(&ep->ref);
	ep->port = port;
	ep->waiter = kcmping_waiter_get(waiter);
	ep->pd = pd;
	INIT_LIST_HEAD(&ep->bufs);
	return ep;
}

/* The CQ has room for @cqes completions, from all the links together. */
struct kcmping_endpoint *kcmping_endpoint_create(const struct kcmping_port *port, u32 cqes,
						 u32 vector, enum kcmping_wait_mode mode,
						 struct kcmping_waiter *waiter)
{
	struct kcmping_endpoint *ep = kcmping_endpoint_create_bare(port, waiter);
	int ret;

	if (IS_ERR(ep))
		return ep;

	ret = kcmping_cq_init(&ep->cq, port->ibdev, cqes, vector, mode, waiter);
	if (!ret)
		return ep;
	kcmping_endpoint_put(ep);
	return ERR_PTR(ret);
}

struct kcmping_endpoint *kcmping_endpoint_get(struct kcmping_endpoint *ep)
{
	kref_get(&ep->ref);
	return ep;
}

static void release(struct kref *ref)
{
	struct kcmping_endpoint *ep = container_of(ref, struct kcmping_endpoint, ref);
	struct kcmping_buf *buf, *next;

	kcmping_cq_destroy(&ep->cq);
	list_for_each_entry_safe(buf, next, &ep->bufs, node) {
		kcmping_buf_destroy(buf);
		cond_resched();
	}
	ib_dealloc_pd(ep->pd);
	kcmping_waiter_put(ep->waiter);
	kfree(ep);
}

/* A link calls this once its QP is destroyed: on any thread, and perhaps after its job. */
void kcmping_endpoint_put(struct kcmping_endpoint *ep)
{
	kref_put(&ep->ref, release);
}

/* The buffer lasts as long as the endpoint, so no work request can outlive it. */
struct kcmping_buf *kcmping_endpoint_add_buf(struct kcmping_endpoint *ep,
					     const struct kcmping_buf_attr *attr)
{
	struct kcmping_buf *buf = kcmping_buf_create(ep->port, ep->pd, attr);

	if (!IS_ERR(buf))
		list_add(&buf->node, &ep->bufs);
	return buf;
}
