// SPDX-License-Identifier: GPL-2.0-only
/* The raw back end on InfiniBand: which port to start from, and what to ask its SA. */

#include <rdma/ib_cache.h>

#include "cm/ib_cm.h"

/*
 * Take the first InfiniBand port that the settings allow and whose state is at least
 * @least. Set *@exists if the settings match any port at all.
 */
static bool take_port(struct kcmping_cm_id *id, enum ib_port_state least, bool *exists)
{
	struct kcmping_devref dev = {};
	unsigned long cursor = 0;
	bool taken = false;
	u32 port;

	while (!taken && kcmping_devref_get_next(&dev, &cursor)) {
		rdma_for_each_port(dev.ibdev, port) {
			if (taken || !kcmping_ib_port_is_chosen(id->owner.params, &dev, port))
				continue;
			*exists = true;
			taken = rdma_cap_ib_sa(dev.ibdev, port) &&
			       kcmping_port_state(dev.ibdev, port) >= least &&
			       kcmping_cm_get_device(id, dev.ibdev, port);
		}
		kcmping_devref_put(&dev);
	}
	return taken;
}

/* A port that is not active is still taken, so that the failure can name it. */
int kcmping_ib_bind_port(struct kcmping_cm_id *id)
{
	const struct kcmping_cm_params *params = id->owner.params;
	struct kcmping_error *err = id->owner.err;
	bool exists = false;

	if (take_port(id, IB_PORT_ACTIVE, &exists) || take_port(id, IB_PORT_INIT, &exists) ||
	    take_port(id, IB_PORT_NOP, &exists))
		return 0;

	if (!params->device[0])
		return kcmping_fail(err, KCMPING_NO_DEVICE,
				    "there is no InfiniBand port%s to reach a GID from",
				    params->device_port == KCMPING_AUTO ? "" : " of that number");
	if (!exists)
		return kcmping_ib_fail_unchosen(params, err);
	return kcmping_fail(err, KCMPING_UNSUPPORTED,
			    "%s is not InfiniBand, so its peers are named by IP address",
			    params->device);
}

/* These are read for each query, since the subnet manager can change a port's GID and P_Keys. */
static int ends_by_gid(struct kcmping_cm_id *id, struct sa_path_rec *question, u16 *pkey)
{
	const struct kcmping_cm_params *params = id->owner.params;
	u32 index = params->gid_index == KCMPING_AUTO ? 0 : params->gid_index;

	if (rdma_query_gid(id->dev.ibdev, id->dev.port, index, &question->sgid))
		return -EADDRNOTAVAIL;

	memcpy(&id->local.v6.sin6_addr, &question->sgid, sizeof(question->sgid));
	id->local.sa.sa_family = AF_INET6;
	memcpy(&question->dgid, &params->dgid.v6.sin6_addr, sizeof(question->dgid));
	return ib_get_cached_pkey(id->dev.ibdev, id->dev.port, 0, pkey);
}

/* An IPoIB hardware address holds the port's GID, and the broadcast address the P_Key. */
static int ends_by_ipoib(struct kcmping_ib_id *ib, struct sa_path_rec *question, u16 *pkey)
{
	rdma_addr_get_sgid(&ib->dev_addr, &question->sgid);
	rdma_addr_get_dgid(&ib->dev_addr, &question->dgid);
	*pkey = ib_addr_get_pkey(&ib->dev_addr);
	return 0;
}

static void answered(struct kcmping_sa_query *query, int status, const struct sa_path_rec *path)
{
	struct kcmping_ib_id *ib = container_of(query, struct kcmping_ib_id, sa);

	if (path)
		ib->path = *path;
	kcmping_cm_post(&ib->id, path ? KCMPING_EV_ROUTE_RESOLVED : KCMPING_EV_ROUTE_ERROR, status,
			NULL);
}

/* Send the same query as rdma_cm, so that a fabric's QoS rules treat the two alike. */
int kcmping_ib_query_sa(struct kcmping_ib_id *ib, unsigned long timeout_ms)
{
	const struct kcmping_cm_params *params = ib->id.owner.params;
	struct sa_path_rec question = {
		.service_id	= kcmping_ib_service_id(params),
		.qos_class	= cpu_to_be16(params->tos == KCMPING_AUTO ? 0 : params->tos),
	};
	u16 pkey;
	int ret;

	kcmping_sa_end(&ib->sa);
	ret = kcmping_by_gid(params) ? ends_by_gid(&ib->id, &question, &pkey) :
	      ends_by_ipoib(ib, &question, &pkey);
	if (ret)
		return ret;

	question.pkey = cpu_to_be16(params->pkey == KCMPING_AUTO ? pkey : params->pkey);
	ib->sa.answered = answered;
	return kcmping_sa_ask(&ib->sa, &ib->id.dev, &question,
			      IB_SA_PATH_REC_SERVICE_ID | IB_SA_PATH_REC_QOS_CLASS, timeout_ms);
}
