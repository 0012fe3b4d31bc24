/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_IB_CM_H
#define KCMPING_CM_IB_CM_H

/* Shared by the files of the raw back end. */

#include <rdma/ib_addr.h>
#include <rdma/ib_cm.h>

#include "cm/gid.h"
#include "cm/sa.h"

/**
 * struct kcmping_ib_header - what rdma_cm puts before a REQ's private data
 * @version: 0
 * @ip_version: 4 or 6, in the high nibble
 * @port: the client's
 * @client: its address; IPv4 is the last word, after zeroes
 * @server: likewise
 */
struct kcmping_ib_header {
	u8 version;
	u8 ip_version;
	__be16 port;
	struct in6_addr client;
	struct in6_addr server;
};

struct kcmping_ib_id {
	struct kcmping_cm_id id;
	struct ib_cm_id *cm;
	struct hlist_node node;
	u32 psn;
	struct ib_qp_attr rts;		/* kept for ops->ready() on the passive side */
	int rts_mask;

	/* Active side: the lookups' callbacks write dev_addr and resolved, and then path. */
	struct rdma_dev_addr dev_addr;
	union kcmping_addr resolved;
	struct sa_path_rec path;
	bool querying;
	const struct ib_gid_attr *gid;	/* NULL if the peer is named by its GID */
	struct kcmping_sa_query sa;
};

static inline struct kcmping_ib_id *to_kcmping_ib(struct kcmping_cm_id *id)
{
	return container_of(id, struct kcmping_ib_id, id);
}

/* ib_cm.c */
__be64 kcmping_ib_service_id(const struct kcmping_cm_params *params);
void kcmping_ib_attach(struct kcmping_ib_id *ib, struct ib_cm_id *cm);
void kcmping_ib_detach(struct kcmping_ib_id *ib);

/* ib_path.c */
int kcmping_ib_resolve_addr(struct kcmping_cm_id *id, unsigned long timeout_ms);
int kcmping_ib_bind(struct kcmping_cm_id *id);
int kcmping_ib_resolve_route(struct kcmping_cm_id *id, unsigned long timeout_ms);
void kcmping_ib_release_path(struct kcmping_ib_id *ib);

/* ib_subnet.c */
int kcmping_ib_bind_port(struct kcmping_cm_id *id);
int kcmping_ib_query_sa(struct kcmping_ib_id *ib, unsigned long timeout_ms);

/* ib_listen.c */
struct kcmping_ib_listener {
	struct kcmping_cm_listener listener;
	struct list_head devices;
	bool bound;
};

int kcmping_ib_listen(struct kcmping_cm_listener *listener, struct kcmping_error *err);
int kcmping_ib_refresh(struct kcmping_cm_listener *listener, struct kcmping_error *err);
void kcmping_ib_unlisten(struct kcmping_cm_listener *listener);

#endif
