// SPDX-License-Identifier: GPL-2.0-only
/* Path queries to an InfiniBand subnet administrator, which can be cancelled. */

#include <rdma/ib_cache.h>
#include <rdma/ib_user_sa.h>

#include "base/compat_rdma.h"
#include "base/status.h"
#include "cm/sa.h"

#define PROBE_MS 1000

/* A cache such as ibacm may also return a record for each direction. Pick the one for the CM. */
static const struct sa_path_rec *cm_record(const struct sa_path_rec *records, u32 count)
{
	u32 i;

	for (i = 0; i < count; i++) {
		u32 flags = kcmping_path_flags(&records[i]);

		if ((!flags || flags & IB_PATH_GMP) && kcmping_mtu_bytes(records[i].mtu))
			return &records[i];
	}
	return NULL;
}

static void take_answer(int status, struct sa_path_rec *records, u32 count, void *context)
{
	const struct sa_path_rec *path = status ? NULL : cm_record(records, count);
	struct kcmping_sa_query *query = context;

	spin_lock(&query->lock);
	query->pending = NULL;
	spin_unlock(&query->lock);
	query->answered(query, path ? 0 : status ?: -EINVAL, path);
}

KCMPING_DEFINE_SA_CALLBACK(callback, take_answer)

/**
 * kcmping_sa_ask() - ask for one reversible path
 * @query: not in use; to be ended with kcmping_sa_end(), even after its answer
 * @dev: the port to ask from
 * @question: its two GIDs and P_Key
 * @extra: the other fields of @question that count
 * @timeout_ms: for all of ib_sa's tries together
 *
 * Return: 0, -EAGAIN if the port knows no subnet manager, or another errno.
 */
int kcmping_sa_ask(struct kcmping_sa_query *query, const struct kcmping_devref *dev,
		   struct sa_path_rec *question, ib_sa_comp_mask extra, unsigned long timeout_ms)
{
	ib_sa_comp_mask mask = IB_SA_PATH_REC_SGID | IB_SA_PATH_REC_DGID | IB_SA_PATH_REC_PKEY |
			       IB_SA_PATH_REC_NUMB_PATH | IB_SA_PATH_REC_REVERSIBLE | extra;

	/* Only an Omni-Path record has room for that fabric's longer LIDs. */
	question->rec_type = rdma_cap_opa_ah(dev->ibdev, dev->port) ? SA_PATH_REC_TYPE_OPA :
			     SA_PATH_REC_TYPE_IB;
	question->numb_path = 1;
	question->reversible = 1;

	spin_lock_init(&query->lock);
	ib_sa_register_client(&query->client);
	query->registered = true;
	kcmping_live_inc(KCMPING_LIVE_QUERIES);

	query->id = ib_sa_path_rec_get(&query->client, dev->ibdev, dev->port, question, mask,
				       timeout_ms, GFP_KERNEL, callback, query, &query->pending);
	return min(query->id, 0);
}

/*
 * Cancelling only hurries the callback. Each query is an SA client of its own,
 * so that unregistering waits for that callback to have returned.
 */
void kcmping_sa_end(struct kcmping_sa_query *query)
{
	if (!query->registered)
		return;

	/* ib_sa frees what is pending after the callback, which this lock holds back. */
	spin_lock(&query->lock);
	if (query->pending)
		ib_sa_cancel_query(query->id, query->pending);
	spin_unlock(&query->lock);

	ib_sa_unregister_client(&query->client);
	query->registered = false;
	kcmping_live_dec(KCMPING_LIVE_QUERIES);
}

struct probe {
	struct kcmping_sa_query query;
	struct kcmping_waiter *waiter;
	int status;
};

static void probe_answered(struct kcmping_sa_query *query, int status,
			   const struct sa_path_rec *path)
{
	struct probe *probe = container_of(query, struct probe, query);

	WRITE_ONCE(probe->status, status);
	kcmping_waiter_wake(probe->waiter);
}

/*
 * Check that an SA is running, by asking for the path from the port to itself, which any
 * SA knows. Once a subnet manager has gone, its host's kernel refuses each query, and
 * ib_sa reports that just as it does "no such path". Any event on @id ends the wait.
 */
bool kcmping_cm_sa_is_there(struct kcmping_cm_id *id, ktime_t deadline)
{
	struct probe probe = {
		.query.answered = probe_answered,
		.waiter = id->owner.waiter,
		.status = -EINPROGRESS,
	};
	struct sa_path_rec question = {};
	u16 pkey;
	int ret;

	if (rdma_query_gid(id->dev.ibdev, id->dev.port, 0, &question.sgid) ||
	    ib_get_cached_pkey(id->dev.ibdev, id->dev.port, 0, &pkey))
		return false;
	question.dgid = question.sgid;
	question.pkey = cpu_to_be16(pkey);

	ret = kcmping_sa_ask(&probe.query, &id->dev, &question, 0, PROBE_MS);
	while (!ret && READ_ONCE(probe.status) == -EINPROGRESS && !kcmping_cm_has_event(id))
		ret = kcmping_wait(probe.waiter, deadline);
	kcmping_sa_end(&probe.query);
	return !probe.status;
}
