// SPDX-License-Identifier: GPL-2.0-only
/* The raw back end: from an address to a path record, which on RoCE is ours to fill in. */

#include <linux/random.h>
#include <net/route.h>
#include <rdma/ib_cache.h>

#include "base/status.h"
#include "cm/ib_cm.h"
#include "cm/origin.h"

/* Nothing checks a client's port; it only varies the flow label. */
#define EPHEMERAL_PORTS 32768

static void resolved(int status, struct sockaddr *source, struct rdma_dev_addr *dev_addr,
		     void *context)
{
	struct kcmping_ib_id *ib = context;

	kcmping_addr_copy(&ib->resolved, source);
	kcmping_cm_post(&ib->id, status ? KCMPING_EV_ADDR_ERROR : KCMPING_EV_ADDR_RESOLVED, status,
			NULL);
}

/* Also waits for a callback that has posted its event but not yet returned. */
static void end_query(struct kcmping_ib_id *ib)
{
	if (ib->querying) {
		rdma_addr_cancel(&ib->dev_addr);
		ib->querying = false;
		kcmping_live_dec(KCMPING_LIVE_QUERIES);
	}
}

int kcmping_ib_resolve_addr(struct kcmping_cm_id *id, unsigned long timeout_ms)
{
	const struct kcmping_cm_params *params = id->owner.params;
	struct kcmping_ib_id *ib = to_kcmping_ib(id);
	int ret;

	if (kcmping_by_gid(params)) {
		kcmping_cm_post(id, KCMPING_EV_ADDR_RESOLVED, 0, NULL);
		return 0;
	}

	end_query(ib);
	ib->dev_addr = (struct rdma_dev_addr) { .net = &init_net, .bound_dev_if = id->ifindex };
	ret = rdma_resolve_ip(kcmping_addr_is_set(&id->local) ? &id->local.sa : NULL, &id->peer.sa,
			      &ib->dev_addr, timeout_ms, resolved, false, ib);
	if (ret)
		return ret;

	ib->querying = true;
	kcmping_live_inc(KCMPING_LIVE_QUERIES);
	return 0;
}

int kcmping_ib_bind(struct kcmping_cm_id *id)
{
	struct kcmping_ib_id *ib = to_kcmping_ib(id);
	const struct ib_gid_attr *gid;
	struct kcmping_devref dev = {};
	int ret = 0;

	id->local = ib->resolved;
	kcmping_addr_set_port(&id->local, EPHEMERAL_PORTS + get_random_u32() % EPHEMERAL_PORTS);
	if (kcmping_by_gid(id->owner.params))
		return kcmping_ib_bind_port(id);
	kcmping_addr_set_scope(&id->local, ib->dev_addr.bound_dev_if);

	gid = kcmping_ib_find_gid(id->owner.params, &id->local, &ib->dev_addr, &dev,
				  id->owner.err);
	if (!gid)
		return -EIO;

	if (kcmping_cm_get_device(id, gid->device, gid->port_num)) {
		ib->gid = gid;
		ret = kcmping_origin_check(id, ib->dev_addr.bound_dev_if, gid);
	} else {
		ret = kcmping_fail(id->owner.err, KCMPING_DEVICE_REMOVED, "%s is being removed",
				   kcmping_devref_name(&dev));
		kcmping_ib_put_gid(gid);
	}
	kcmping_devref_put(&dev);
	return ret;
}

static u8 class_on(struct net_device *ndev, int priority)
{
	struct net_device *real = is_vlan_dev(ndev) ? vlan_dev_real_dev(ndev) : ndev;

	if (real->num_tc)
		return netdev_get_prio_tc_map(real, priority);
	if (real != ndev)
		return vlan_dev_get_egress_qos_mask(ndev, priority) >> VLAN_PRIO_SHIFT;
	return 0;
}

/*
 * Like rdma_cm, use a VLAN's own priority map, but that of the first lower device for a
 * bond or another stacked interface.
 */
static struct net_device *classifier(struct net_device *ndev)
{
	struct list_head *first = &ndev->adj_list.lower;

	return is_vlan_dev(ndev) ? ndev : netdev_next_lower_dev_rcu(ndev, &first) ?: ndev;
}

/* The priority that the interface would give a socket with this type of service. */
static u8 service_level(const struct ib_gid_attr *gid, u8 tos)
{
	struct net_device *ndev;
	u8 sl = 0;

	rcu_read_lock();
	ndev = rdma_read_gid_attr_ndev_rcu(gid);
	if (!IS_ERR(ndev))
		sl = class_on(classifier(ndev), rt_tos2priority(tos));
	rcu_read_unlock();
	return sl;
}

/* The same record as rdma_cm builds, so that only the CM differs between the two. */
static int build_roce_path(struct kcmping_ib_id *ib)
{
	struct kcmping_cm_id *id = &ib->id;
	const struct kcmping_cm_params *params = id->owner.params;
	u8 tos = params->tos == KCMPING_AUTO ? params->default_tos : params->tos;
	struct sa_path_rec *path = &ib->path;

	*path = (struct sa_path_rec) {
		.rec_type			= sa_conv_gid_to_pathrec_type(ib->gid->gid_type),
		.sgid				= ib->gid->gid,
		.hop_limit			= ib->dev_addr.hoplimit,
		.traffic_class			= tos,
		.sl				= service_level(ib->gid, tos),
		.reversible			= 1,
		.pkey				= cpu_to_be16(IB_DEFAULT_PKEY_FULL),
		.mtu_selector			= IB_SA_EQ,
		.mtu				= kcmping_cm_roce_mtu(ib->gid),
		.rate_selector			= IB_SA_EQ,
		.rate				= IB_RATE_PORT_CURRENT,
		.packet_life_time_selector	= IB_SA_EQ,
		.packet_life_time		= params->ack_timeout - 1,
		.roce.route_resolved		= true,
	};
	if (!path->mtu)
		return -EINVAL;

	rdma_ip2gid(&id->peer.sa, &path->dgid);
	/* ib_cm never looks the MAC up for an active side. */
	sa_path_set_dmac(path, ib->dev_addr.dst_dev_addr);
	if (rdma_protocol_roce_udp_encap(id->dev.ibdev, id->dev.port))
		path->flow_label = cpu_to_be32((kcmping_addr_port(&id->local) * 31 + params->port) &
					       IB_GRH_FLOWLABEL_MASK);

	kcmping_cm_post(id, KCMPING_EV_ROUTE_RESOLVED, 0, NULL);
	return 0;
}

int kcmping_ib_resolve_route(struct kcmping_cm_id *id, unsigned long timeout_ms)
{
	u32 pkey = id->owner.params->pkey;
	u16 index;

	if (pkey != KCMPING_AUTO &&
	    ib_find_cached_pkey(id->dev.ibdev, id->dev.port, pkey, &index))
		return -ENOKEY;
	if (kcmping_devref_port(&id->dev)->has_sa)
		return kcmping_ib_query_sa(to_kcmping_ib(id), timeout_ms);
	return build_roce_path(to_kcmping_ib(id));
}

void kcmping_ib_release_path(struct kcmping_ib_id *ib)
{
	end_query(ib);
	kcmping_sa_end(&ib->sa);
	if (ib->gid)
		kcmping_ib_put_gid(ib->gid);
}
