/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_ORIGIN_H
#define KCMPING_CM_ORIGIN_H

#include "cm/cm.h"

/* Where a client's connection starts from. */
struct kcmping_origin {
	union kcmping_addr source;
	int ifindex;		/* 0 if TCP is left to route from that source */
	bool roce;
};

/* origin.c */
int kcmping_origin_find(const struct kcmping_cm_params *params, struct kcmping_origin *origin,
			struct kcmping_error *err);
int kcmping_origin_choose(struct kcmping_cm_id *id);
int kcmping_origin_check(const struct kcmping_cm_id *id, int ifindex,
			 const struct ib_gid_attr *gid);

/* rdma_defaults.c */
int kcmping_cm_learn_defaults(struct kcmping_cm_params *params, struct kcmping_waiter *waiter);

#endif
