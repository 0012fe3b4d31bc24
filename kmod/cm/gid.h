/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_GID_H
#define KCMPING_CM_GID_H

#include <rdma/ib_addr.h>

#include "cm/backend.h"

/* How close a search came to a match, from worst to best. */
enum kcmping_gid_fit {
	KCMPING_GID_NO_PORT,	/* no chosen port is under the interface */
	KCMPING_GID_IWARP,	/* one is, but the CM is ib_cm */
	KCMPING_GID_MISSING,	/* one is, but has no GID for the address */
	KCMPING_GID_ELSEWHERE,	/* it has, but not at the chosen index */
	KCMPING_GID_UNROUTABLE,	/* it is RoCE v1, and there is a router to cross */
	KCMPING_GID_FOUND,
};

/* A search of the chosen ports for the GID of @addr on @ndev. The rest is its outcome. */
struct kcmping_gid_search {
	const union kcmping_addr *addr;
	struct net_device *ndev;
	bool routed;
	bool no_iwarp;
	const struct ib_device *only;	/* if set, other devices are left out */

	enum kcmping_gid_fit fit;
	char device[KCMPING_DEVICE_NAME_LEN];
};

const struct ib_gid_attr *kcmping_gid_search(const struct kcmping_cm_params *params,
					     struct kcmping_gid_search *search,
					     struct kcmping_devref *dev);
int kcmping_gid_fail(const struct kcmping_cm_params *params,
		     const struct kcmping_gid_search *search, struct kcmping_error *err);
void kcmping_ib_put_gid(const struct ib_gid_attr *gid);

int kcmping_ib_find_interface(const union kcmping_addr *addr, struct rdma_dev_addr *dev_addr);
const struct ib_gid_attr *kcmping_ib_find_gid(const struct kcmping_cm_params *params,
					      const union kcmping_addr *addr,
					      struct rdma_dev_addr *dev_addr,
					      struct kcmping_devref *dev,
					      struct kcmping_error *err);

bool kcmping_ib_is_chosen(const struct kcmping_cm_params *params, const struct kcmping_devref *dev);
bool kcmping_ib_port_is_chosen(const struct kcmping_cm_params *params,
			       const struct kcmping_devref *dev, u32 port);
bool kcmping_ib_any_is_chosen(const struct kcmping_cm_params *params);
int kcmping_ib_fail_unchosen(const struct kcmping_cm_params *params, struct kcmping_error *err);

#endif
