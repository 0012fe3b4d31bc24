/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_BACKEND_H
#define KCMPING_CM_BACKEND_H

/* What the two back ends share. Nothing outside this folder includes it. */

#include "cm/cm.h"

extern const struct kcmping_cm_ops kcmping_rdma_cm_ops;
extern const struct kcmping_cm_ops kcmping_ib_cm_ops;

const struct kcmping_cm_ops *kcmping_cm_ops_for(enum kcmping_cm_kind kind);
struct kcmping_cm_id *kcmping_cm_alloc(const struct kcmping_cm_ops *ops);
bool kcmping_cm_get_device(struct kcmping_cm_id *id, struct ib_device *ibdev, u32 port);
int kcmping_cm_modify_qp(struct kcmping_cm_id *id, struct ib_qp_attr *attr, int mask);
enum ib_mtu kcmping_cm_roce_mtu(const struct ib_gid_attr *gid);
int kcmping_cm_gid_ifindex(const struct ib_gid_attr *gid);
void kcmping_cm_arrived_at(struct kcmping_cm_id *id, const struct ib_gid_attr *gid);

bool kcmping_cm_queue_request(struct kcmping_cm_listener *listener, struct kcmping_cm_id *id);
int kcmping_cm_fail_listen(const struct kcmping_cm_listener *listener, int errno,
			   struct kcmping_error *err);
bool kcmping_cm_listens_on(const struct kcmping_cm_listener *listener,
			   const struct kcmping_devref *dev);
int kcmping_cm_check_bound(const struct kcmping_devref *dev, struct kcmping_error *err);
int kcmping_cm_check_service(const struct ib_device *ibdev, const struct kcmping_cm_params *params);

u64 kcmping_cm_own_retries_ms(const struct kcmping_cm_id *id);
u64 kcmping_cm_asked_retries_ms(const void *data, size_t len);
void kcmping_cm_expect(struct kcmping_cm_id *id, u64 answers);

static inline bool kcmping_cm_is_iwarp(const struct kcmping_cm_id *id)
{
	return id->dev.ibdev && rdma_cap_iw_cm(id->dev.ibdev, id->dev.port);
}

static inline void kcmping_cm_log(struct kcmping_cm_id *id, enum kcmping_event event)
{
	if (id->owner.timeline)
		kcmping_timeline_add(id->owner.timeline, event);
}

#endif
