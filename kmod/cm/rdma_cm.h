/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_RDMA_CM_H
#define KCMPING_CM_RDMA_CM_H

/* Shared by the files of the rdma_cm back end. */

#include <rdma/rdma_cm.h>

#include "base/thread.h"
#include "cm/backend.h"

/* The thread that makes an iWARP connect, and what it reads until it is joined. */
struct cma_connector {
	struct kcmping_thread thread;
	unsigned long started;		/* in jiffies */
	struct rdma_conn_param param;
	u8 request[KCMPING_CM_DATA_MAX];
	struct rdma_cm_id *spare;	/* keeps the source port, if the first was taken */
};

struct cma_id {
	struct kcmping_cm_id id;
	struct rdma_cm_id *cm;
	bool passive;
	int reply_status;	/* of rdma_cm's own work on the REP */

	struct cma_connector connector;
};

static inline struct cma_id *to_cma(struct kcmping_cm_id *id)
{
	return container_of(id, struct cma_id, id);
}

static inline u16 kcmping_cma_port(const struct rdma_cm_id *cm)
{
	return kcmping_addr_port((const union kcmping_addr *)&cm->route.addr.src_addr);
}

/* rdma_cm.c */
struct rdma_cm_id *kcmping_cma_create_id(rdma_cm_event_handler handler, void *context);
void kcmping_cma_destroy_id(struct rdma_cm_id *cm);
int kcmping_cma_event(struct rdma_cm_id *cm, struct rdma_cm_event *event);
void kcmping_cma_post(struct kcmping_cm_id *id, enum kcmping_event type,
		      const struct rdma_cm_event *event);

/* rdma_iwarp.c */
int kcmping_cma_start_connector(struct cma_id *cma, const struct rdma_conn_param *param);
void kcmping_cma_stop_connector(struct cma_id *cma);

#endif
