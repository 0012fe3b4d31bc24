/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_SA_H
#define KCMPING_CM_SA_H

#include "cm/backend.h"

/* One question to the subnet administrator. It belongs to the thread that asks. */
struct kcmping_sa_query {
	/* Called once for each question that was sent; @path is NULL unless @status is 0. */
	void (*answered)(struct kcmping_sa_query *query, int status,
			 const struct sa_path_rec *path);

	struct ib_sa_client client;
	bool registered;
	int id;
	spinlock_t lock;		/* covers pending */
	struct ib_sa_query *pending;
};

int kcmping_sa_ask(struct kcmping_sa_query *query, const struct kcmping_devref *dev,
		   struct sa_path_rec *question, ib_sa_comp_mask extra, unsigned long timeout_ms);
void kcmping_sa_end(struct kcmping_sa_query *query);

#endif
