/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_RDMA_CM_H
#define KCMPING_CM_RDMA_CM_H

/* Shared by the files of the rdma_cm back end. */

#include <rdma/rdma_cm.h>

#include "base/thread.h"
#include "cm/backend.h"

struct cma_id {
	struct kcmping_cm_id id;
	struct rdma_cm_id *cm;
	bool passive;
	int reply_status;	/* of rdma_cm's own work on the REP */

	/* For the thread that makes an iWARP connect; param is read until it is joined. */
	struct kcmping_thread connector;
	unsigned long dialled;	/* in jiffies */
	struct rdma_conn_param param;
	u8 request[KCMPING_CM_DATA_MAX];
};

static inline struct cma_id *to_cma(struct kcmping_cm_id *id)
{
	return container_of(id, struct cma_id, id);
}

/* rdma_cm.c */
struct rdma_cm_id *kcmping_cma_create_id(rdma_cm_event_handler handler, void *context);
void kcmping_cma_destroy_id(struct rdma_cm_id *cm);
int kcmping_cma_event(struct rdma_cm_id *cm, struct rdma_cm_event *event);
void kcmping_cma_post(struct kcmping_cm_id *id, enum kcmping_event type,
		      const struct rdma_cm_event *event);

#endif
