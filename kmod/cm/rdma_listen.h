/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_RDMA_LISTEN_H
#define KCMPING_CM_RDMA_LISTEN_H

#include "cm/rdma_cm.h"
#include "cm/siw_guard.h"

struct cma_listener {
	struct kcmping_cm_listener listener;
	struct kcmping_devref dev;	/* if bound to an address or a device */
	struct notifier_block hotplug;

	struct mutex lock;		/* covers all below; no request's callback takes it */
	struct rdma_cm_id *ids[2];	/* a wildcard takes one for each family */
	struct kcmping_siw_guard *guard;
	bool evicted;			/* a new device has closed the ids; also read unlocked */
	struct kcmping_error err;	/* why they cannot be opened again */
};

int kcmping_cma_listen(struct kcmping_cm_listener *listener, struct kcmping_error *err);
int kcmping_cma_refresh(struct kcmping_cm_listener *listener, struct kcmping_error *err);
void kcmping_cma_unlisten(struct kcmping_cm_listener *listener);

#endif
