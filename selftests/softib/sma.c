// SPDX-License-Identifier: GPL-2.0-only
/*
 * The subnet management agent: the attributes that a subnet manager reads and
 * writes to bring a port up. The MAD layer does the directed routing.
 */

#include <linux/bitfield.h>

#include "softib.h"

#define BAD_VALUE	IB_MGMT_MAD_STATUS_INVALID_ATTRIB_VALUE
#define UNSUPPORTED	IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB

/* PortInfo packs several fields into a byte. Its members' names list them from the top. */
#define HIGH		GENMASK(7, 4)
#define LOW		GENMASK(3, 0)
#define LMC		GENMASK(2, 0)
#define SUBNET_TIMEOUT	GENMASK(4, 0)
#define REREGISTER	BIT(7)

#define WIDTHS		(IB_WIDTH_1X | IB_WIDTH_4X)
#define SPEEDS		(IB_SPEED_SDR | IB_SPEED_DDR | IB_SPEED_QDR)
#define VL0_ONLY	1

static u8 nibbles(u8 high, u8 low)
{
	return FIELD_PREP(HIGH, high) | FIELD_PREP(LOW, low);
}

static void get_node_info(const struct softib_adapter *adapter, struct ib_node_info *info)
{
	info->base_version = IB_MGMT_BASE_VERSION;
	info->class_version = 1;
	info->node_type = RDMA_NODE_IB_CA;
	info->num_ports = 1;
	info->sys_guid = adapter->ibdev.node_guid;
	info->node_guid = adapter->ibdev.node_guid;
	info->port_guid = adapter->port_guid;
	info->partition_cap = cpu_to_be16(SOFTIB_PKEYS);
	info->local_port_num = SOFTIB_PORT;
}

static void get_port_info(const struct softib_port *port, struct ib_port_info *info)
{
	u8 physical = port->state == IB_PORT_DOWN ? IB_PORT_PHYS_STATE_POLLING :
						    IB_PORT_PHYS_STATE_LINK_UP;

	info->gid_prefix = port->prefix;
	info->lid = cpu_to_be16(port->lid);
	info->sm_lid = cpu_to_be16(port->sm_lid);
	info->cap_mask = cpu_to_be32(port->capabilities);
	info->local_port_num = SOFTIB_PORT;
	info->link_width_enabled = WIDTHS;
	info->link_width_supported = WIDTHS;
	info->link_width_active = IB_WIDTH_4X;
	info->linkspeed_portstate = nibbles(SPEEDS, port->state);
	info->portphysstate_linkdown = nibbles(physical, IB_PORT_PHYS_STATE_POLLING);
	info->linkspeedactive_enabled = nibbles(IB_SPEED_QDR, SPEEDS);
	info->neighbormtu_mastersmsl = nibbles(port->mtu, port->sm_sl);
	info->vlcap_inittype = nibbles(VL0_ONLY, 0);
	info->inittypereply_mtucap = nibbles(0, SOFTIB_MTU);
	info->operationalvl_pei_peo_fpi_fpo = nibbles(VL0_ONLY, 0);
	info->guid_cap = 1;
	info->clientrereg_resv_subnetto = port->subnet_timeout;
}

/* A port climbs one state at a time, and can be sent down from any. */
static bool may_move(enum ib_port_state from, enum ib_port_state to)
{
	if (to == IB_PORT_ARMED || to == IB_PORT_ACTIVE)
		return from == to || from == to - 1;
	return to == IB_PORT_NOP || to == IB_PORT_DOWN;
}

static bool is_valid_port_info(const struct softib_port *port, const struct ib_port_info *info)
{
	u8 physical = FIELD_GET(HIGH, info->portphysstate_linkdown);
	u8 mtu = FIELD_GET(HIGH, info->neighbormtu_mastersmsl);

	return may_move(port->state, FIELD_GET(LOW, info->linkspeed_portstate)) &&
	       !physical && mtu >= IB_MTU_256 && mtu <= SOFTIB_MTU &&
	       !FIELD_GET(LMC, info->mkeyprot_resv_lmc) &&
	       be16_to_cpu(info->lid) < be16_to_cpu(IB_MULTICAST_LID_BASE) &&
	       be16_to_cpu(info->sm_lid) < be16_to_cpu(IB_MULTICAST_LID_BASE);
}

static void move(struct softib_adapter *adapter, enum ib_port_state state)
{
	if (state == IB_PORT_ARMED || state == IB_PORT_ACTIVE) {
		softib_port_set_state(adapter, state);
	} else if (state == IB_PORT_DOWN && adapter->peer) {
		/* The link trains again at once. */
		softib_port_set_state(adapter, IB_PORT_INIT);
		softib_port_set_state(adapter->peer, IB_PORT_INIT);
	}
}

static u16 set_port_info(struct softib_adapter *adapter, const struct ib_port_info *info)
{
	struct softib_port *port = &adapter->port, old = *port;

	if (!is_valid_port_info(port, info))
		return BAD_VALUE;

	port->prefix = info->gid_prefix;
	port->lid = be16_to_cpu(info->lid);
	port->sm_lid = be16_to_cpu(info->sm_lid);
	port->sm_sl = FIELD_GET(LOW, info->neighbormtu_mastersmsl);
	port->mtu = FIELD_GET(HIGH, info->neighbormtu_mastersmsl);
	port->subnet_timeout = FIELD_GET(SUBNET_TIMEOUT, info->clientrereg_resv_subnetto);

	if (port->prefix != old.prefix)
		softib_port_event(adapter, IB_EVENT_GID_CHANGE);
	if (port->lid != old.lid)
		softib_port_event(adapter, IB_EVENT_LID_CHANGE);
	if (port->sm_lid != old.sm_lid || port->sm_sl != old.sm_sl)
		softib_port_event(adapter, IB_EVENT_SM_CHANGE);
	if (info->clientrereg_resv_subnetto & REREGISTER)
		softib_port_event(adapter, IB_EVENT_CLIENT_REREGISTER);
	move(adapter, FIELD_GET(LOW, info->linkspeed_portstate));
	return 0;
}

static void get_pkeys(const struct softib_port *port, __be16 *pkeys)
{
	unsigned int i;

	for (i = 0; i < SOFTIB_PKEYS; i++)
		pkeys[i] = cpu_to_be16(port->pkeys[i]);
}

static void set_pkeys(struct softib_adapter *adapter, const __be16 *pkeys)
{
	bool changed = false;
	unsigned int i;

	for (i = 0; i < SOFTIB_PKEYS; i++) {
		changed |= adapter->port.pkeys[i] != be16_to_cpu(pkeys[i]);
		adapter->port.pkeys[i] = be16_to_cpu(pkeys[i]);
	}
	if (changed)
		softib_port_event(adapter, IB_EVENT_PKEY_CHANGE);
}

/* Fill @data, which is zeroed, and return the status. A Set is answered as a Get would be. */
static u16 answer(struct softib_adapter *adapter, const struct ib_smp *request, void *data)
{
	bool set = request->method == IB_MGMT_METHOD_SET;
	u32 modifier = be32_to_cpu(request->attr_mod);
	u16 status;

	switch (request->attr_id) {
	case IB_SMP_ATTR_NODE_DESC:
		memcpy(data, adapter->ibdev.node_desc, IB_DEVICE_NODE_DESC_MAX);
		return set ? UNSUPPORTED : 0;
	case IB_SMP_ATTR_NODE_INFO:
		get_node_info(adapter, data);
		return set ? UNSUPPORTED : 0;
	case IB_SMP_ATTR_PORT_INFO:
		/* The low byte is the port, with 0 for the one that was reached. */
		if ((u8)modifier > SOFTIB_PORT)
			return BAD_VALUE;
		status = set ? set_port_info(adapter, (const void *)request->data) : 0;
		get_port_info(&adapter->port, data);
		return status;
	case IB_SMP_ATTR_PKEY_TABLE:
		/* The low half is the block, and there is one. */
		if ((u16)modifier)
			return BAD_VALUE;
		if (set)
			set_pkeys(adapter, (const void *)request->data);
		get_pkeys(&adapter->port, data);
		return 0;
	default:
		return UNSUPPORTED;
	}
}

/* SMInfo is for the subnet manager itself to answer. */
static bool is_for_agent(const struct ib_smp *smp)
{
	return (smp->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED ||
		smp->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE) &&
	       (smp->method == IB_MGMT_METHOD_GET || smp->method == IB_MGMT_METHOD_SET) &&
	       smp->attr_id != IB_SMP_ATTR_SM_INFO;
}

/* Every MAD that arrives is offered here first. */
int softib_process_mad(struct ib_device *ibdev, int mad_flags, softib_port_t port_num,
		       const struct ib_wc *wc, const struct ib_grh *grh, const struct ib_mad *in,
		       struct ib_mad *out, size_t *out_size, u16 *out_pkey_index)
{
	const struct ib_smp *request = (const void *)in;
	struct ib_smp *reply = (void *)out;
	unsigned long flags;

	if (in->mad_hdr.mgmt_class == IB_MGMT_CLASS_PERF_MGMT)
		return softib_pma_answer(to_adapter(ibdev), in, out);
	if (!is_for_agent(request))
		return IB_MAD_RESULT_SUCCESS;

	*reply = *request;
	reply->method = IB_MGMT_METHOD_GET_RESP;
	memset(reply->data, 0, sizeof(reply->data));

	spin_lock_irqsave(&softib_lock, flags);
	reply->status = cpu_to_be16(answer(to_adapter(ibdev), request, reply->data));
	spin_unlock_irqrestore(&softib_lock, flags);

	if (request->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE)
		reply->status |= IB_SMP_DIRECTION;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}
