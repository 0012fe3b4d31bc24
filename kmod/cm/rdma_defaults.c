// SPDX-License-Identifier: GPL-2.0-only
/*
 * A RoCE port's default type of service and RoCE version, for raw ib_cm to use too.
 * They are rdma_cm's, and it shows them only in the paths that it builds. So it is
 * asked for a path from the port to itself, for which it sends nothing.
 */

#include "cm/origin.h"
#include "cm/rdma_cm.h"

/* No peer is waited for, so the user's timeout does not apply. This only bounds a lost event. */
#define PROBE_NS (30ULL * NSEC_PER_SEC)

struct probe {
	struct rdma_cm_id *cm;
	struct kcmping_waiter *waiter;
	ktime_t deadline;
	struct completion step;
	int status;
};

static int probe_event(struct rdma_cm_id *cm, struct rdma_cm_event *event)
{
	struct probe *probe = cm->context;

	probe->status = event->status;
	complete(&probe->step);
	kcmping_waiter_wake(probe->waiter);
	return 0;
}

static int await_step(struct probe *probe)
{
	int ret = 0;

	while (!ret && !try_wait_for_completion(&probe->step))
		ret = kcmping_wait(probe->waiter, probe->deadline);
	return ret ?: probe->status;
}

/* On a bound id, a wildcard destination resolves to the id's own port. */
static int read_path(struct probe *probe, struct kcmping_cm_params *params)
{
	union kcmping_addr itself = { .sa.sa_family = params->address.sa.sa_family };
	struct rdma_cm_id *cm = probe->cm;
	int ret;

	ret = rdma_resolve_addr(cm, NULL, &itself.sa, MSEC_PER_SEC) ?: await_step(probe) ?:
	      rdma_resolve_route(cm, MSEC_PER_SEC) ?: await_step(probe);
	if (ret)
		return ret;

	params->default_tos = cm->route.path_rec->traffic_class;
	params->default_roce_v1 = cm->route.path_rec->rec_type == SA_PATH_REC_TYPE_ROCE_V1;
	return 0;
}

static int ask(struct probe *probe, struct kcmping_cm_params *params,
	       struct kcmping_origin *origin)
{
	struct rdma_cm_id *cm = kcmping_cma_create_id(probe_event, probe);
	struct kcmping_devref dev = {};
	int ret;

	if (IS_ERR(cm))
		return PTR_ERR(cm);

	probe->cm = cm;
	cm->route.addr.dev_addr.bound_dev_if = origin->ifindex;
	ret = rdma_bind_addr(cm, &origin->source.sa);
	if (!ret && cm->device && kcmping_devref_get(&dev, cm->device, cm->port_num) &&
	    rdma_protocol_roce(dev.ibdev, dev.port))
		ret = read_path(probe, params);

	kcmping_cma_destroy_id(cm);
	kcmping_devref_put(&dev);
	return ret;
}

/**
 * kcmping_cm_learn_defaults() - fill in the defaults of the port that a client will use
 * @params: of a run that has made no connection yet
 * @waiter: the calling thread's
 *
 * Return: 0 or an errno. A stop, or a port that cannot be used, is no failure here:
 * the first connection meets it too, and can explain it.
 */
int kcmping_cm_learn_defaults(struct kcmping_cm_params *params, struct kcmping_waiter *waiter)
{
	struct probe probe = { .waiter = waiter, .deadline = kcmping_deadline(PROBE_NS) };
	struct kcmping_error ignored = {};
	struct kcmping_origin origin;
	int ret;

	if (params->kind != KCMPING_IB_CM || kcmping_by_gid(params) ||
	    kcmping_origin_find(params, &origin, &ignored) || !origin.roce)
		return 0;

	init_completion(&probe.step);
	ret = ask(&probe, params, &origin);
	if (ret == -ECANCELED || ret == -ENODEV || ret == -EADDRNOTAVAIL || ret == -EINVAL)
		return 0;
	return ret;
}
