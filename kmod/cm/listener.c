// SPDX-License-Identifier: GPL-2.0-only
/* Listeners, whichever CM is behind them: a bounded queue of requests. */

#include "cm/backend.h"

struct kcmping_cm_listener *kcmping_cm_listen(const struct kcmping_cm_params *params, u32 backlog,
					      struct kcmping_waiter *waiter,
					      struct kcmping_error *err)
{
	const struct kcmping_cm_ops *ops = kcmping_cm_ops_for(params->kind);
	struct kcmping_cm_listener *listener;

	if (kcmping_cm_check_scope(&params->address, err))
		return NULL;

	listener = kzalloc(ops->listener_size, GFP_KERNEL);
	if (!listener) {
		kcmping_fail_call(err, -ENOMEM, "allocate a listener");
		return NULL;
	}

	listener->ops = ops;
	listener->params = params;
	listener->waiter = waiter;
	listener->backlog = min_t(u32, backlog, KCMPING_CM_BACKLOG);
	spin_lock_init(&listener->lock);
	INIT_LIST_HEAD(&listener->requests);
	kcmping_device_watch(&listener->watch, waiter);

	if (ops->listen(listener, err)) {
		kcmping_cm_unlisten(listener);
		return NULL;
	}
	return listener;
}

int kcmping_cm_fail_listen(const struct kcmping_cm_listener *listener, int errno,
			   struct kcmping_error *err)
{
	const struct kcmping_cm_params *params = listener->params;

	switch (errno) {
	case -EADDRINUSE:
		return kcmping_fail_errno(err, KCMPING_ADDRESS_IN_USE, errno,
					  "port %u is already in use", params->port);
	case -EBUSY:
		return kcmping_fail_errno(err, KCMPING_ADDRESS_IN_USE, errno,
					  "port %u is already taken: rdma_cm and ib_cm share their service IDs, so each needs its own",
					  params->port);
	case -EADDRNOTAVAIL:
		return kcmping_fail_errno(err, KCMPING_BAD_ADDRESS, errno,
					  "%pISc is not an address of this host", &params->address);
	case -ENODEV:
		return kcmping_fail_errno(err, KCMPING_NO_DEVICE, errno,
					  "no RDMA device has the address %pISc", &params->address);
	default:
		return kcmping_fail_call(err, errno, "listen");
	}
}

/*
 * From a request's callback, with @id ready for more events. If this fails the
 * peer has been told, and the callback frees @id and has the CM destroy its own.
 */
bool kcmping_cm_queue_request(struct kcmping_cm_listener *listener, struct kcmping_cm_id *id)
{
	bool queued;

	spin_lock(&listener->lock);
	queued = listener->nr_requests < listener->backlog;
	if (queued) {
		list_add_tail(&id->node, &listener->requests);
		listener->nr_requests++;
	}
	spin_unlock(&listener->lock);

	if (queued)
		kcmping_waiter_wake(listener->waiter);
	else
		kcmping_cm_reject(id, KCMPING_BUSY, "too many requests are pending");
	return queued;
}

/* The id holds its device, and its first event is REQ_RECEIVED. */
struct kcmping_cm_id *kcmping_cm_next_request(struct kcmping_cm_listener *listener)
{
	struct kcmping_cm_id *id;

	spin_lock(&listener->lock);
	id = list_first_entry_or_null(&listener->requests, struct kcmping_cm_id, node);
	if (id) {
		list_del(&id->node);
		listener->nr_requests--;
	}
	spin_unlock(&listener->lock);
	return id;
}

/* For a request that its listener's end has overtaken. */
void kcmping_cm_turn_away(struct kcmping_cm_id *id)
{
	kcmping_cm_reject(id, KCMPING_NO_LISTENER, "it is shutting down");
}

/* Ids that were handed out live on. */
void kcmping_cm_unlisten(struct kcmping_cm_listener *listener)
{
	struct kcmping_cm_id *id;

	listener->ops->unlisten(listener);
	kcmping_device_unwatch(&listener->watch);

	while ((id = kcmping_cm_next_request(listener))) {
		kcmping_cm_turn_away(id);
		id->ops->close(id);
		kcmping_cm_free(id);
	}
	kfree(listener);
}
