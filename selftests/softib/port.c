// SPDX-License-Identifier: GPL-2.0-only
/* A port: its state, what it reports, and whom it can reach. */

#include "softib.h"

#define DEFAULT_PREFIX	0xfe80000000000000ULL
#define PKEY_FULL	0x8000

void softib_port_init(struct softib_port *port)
{
	*port = (struct softib_port) {
		.state		= IB_PORT_DOWN,
		.capabilities	= IB_PORT_CLIENT_REG_SUP | IB_PORT_SYS_IMAGE_GUID_SUP,
		.prefix		= cpu_to_be64(DEFAULT_PREFIX),
		.mtu		= SOFTIB_MTU,
		.pkeys		= { IB_DEFAULT_PKEY_FULL },
	};
}

static struct softib_port snapshot(struct ib_device *ibdev)
{
	struct softib_port port;
	unsigned long flags;

	spin_lock_irqsave(&softib_lock, flags);
	port = to_adapter(ibdev)->port;
	spin_unlock_irqrestore(&softib_lock, flags);
	return port;
}

int softib_query_port(struct ib_device *ibdev, softib_port_t port_num, struct ib_port_attr *attr)
{
	struct softib_port port = snapshot(ibdev);

	*attr = (struct ib_port_attr) {
		.state		= port.state,
		.phys_state	= port.state == IB_PORT_DOWN ? IB_PORT_PHYS_STATE_POLLING :
							       IB_PORT_PHYS_STATE_LINK_UP,
		.port_cap_flags	= port.capabilities,
		.lid		= port.lid,
		.sm_lid		= port.sm_lid,
		.sm_sl		= port.sm_sl,
		.subnet_timeout	= port.subnet_timeout,
		.max_mtu	= SOFTIB_MTU,
		.active_mtu	= port.mtu,
		.max_msg_sz	= SOFTIB_MAX_MESSAGE,
		.gid_tbl_len	= 1,
		.pkey_tbl_len	= SOFTIB_PKEYS,
		.max_vl_num	= 1,
		.active_width	= IB_WIDTH_4X,
		.active_speed	= IB_SPEED_QDR,
	};
	return 0;
}

/* This is how ib_cm and a subnet manager announce themselves. */
int softib_modify_port(struct ib_device *ibdev, softib_port_t port_num, int mask,
		       struct ib_port_modify *change)
{
	struct softib_port *port = &to_adapter(ibdev)->port;

	if (mask)
		return -EOPNOTSUPP;

	spin_lock_irq(&softib_lock);
	port->capabilities |= change->set_port_cap_mask;
	port->capabilities &= ~change->clr_port_cap_mask;
	spin_unlock_irq(&softib_lock);
	return 0;
}

int softib_query_gid(struct ib_device *ibdev, softib_port_t port_num, int index, union ib_gid *gid)
{
	if (index)
		return -EINVAL;

	gid->global.subnet_prefix = snapshot(ibdev).prefix;
	gid->global.interface_id = to_adapter(ibdev)->port_guid;
	return 0;
}

int softib_query_pkey(struct ib_device *ibdev, softib_port_t port_num, u16 index, u16 *pkey)
{
	if (index >= SOFTIB_PKEYS)
		return -EINVAL;

	*pkey = snapshot(ibdev).pkeys[index];
	return 0;
}

/* The core only queues it, and refreshes its caches before it tells consumers. */
void softib_port_event(struct softib_adapter *adapter, enum ib_event_type type)
{
	struct ib_event event = {
		.device = &adapter->ibdev,
		.element.port_num = SOFTIB_PORT,
		.event = type,
	};

	/* An adapter is still cabled while it is being unregistered. */
	if (!ib_device_try_get(&adapter->ibdev))
		return;
	ib_dispatch_event(&event);
	ib_device_put(&adapter->ibdev);
}

void softib_port_set_state(struct softib_adapter *adapter, enum ib_port_state state)
{
	enum ib_port_state old = adapter->port.state;

	lockdep_assert_held(&softib_lock);

	adapter->port.state = state;
	if (old != IB_PORT_ACTIVE && state == IB_PORT_ACTIVE)
		softib_port_event(adapter, IB_EVENT_PORT_ACTIVE);
	else if (old == IB_PORT_ACTIVE && state != IB_PORT_ACTIVE)
		softib_port_event(adapter, IB_EVENT_PORT_ERR);
}

/* A link that comes up waits in INIT for the subnet manager. */
void softib_port_set_peer(struct softib_adapter *adapter, struct softib_adapter *peer)
{
	if (adapter->peer == peer)
		return;

	adapter->peer = peer;
	softib_port_set_state(adapter, peer ? IB_PORT_INIT : IB_PORT_DOWN);
}

/* Where a packet for @dlid arrives, if anywhere. Only SMPs pass before the subnet is up. */
struct softib_adapter *softib_port_route(struct softib_adapter *from, u16 dlid, bool smp)
{
	struct softib_adapter *to = dlid == from->port.lid ? from : from->peer;

	lockdep_assert_held(&softib_lock);

	if (from->dead || (to && to->dead))
		return NULL;
	if (smp && dlid == be16_to_cpu(IB_LID_PERMISSIVE))
		return from->peer;
	if (!to || !dlid || dlid != to->port.lid)
		return NULL;
	if (smp || (from->port.state == IB_PORT_ACTIVE && to->port.state >= IB_PORT_ARMED))
		return to;
	return NULL;
}

/* They must name one partition, and at least one must be a full member of it. */
bool softib_pkeys_match(u16 a, u16 b)
{
	return (a & ~PKEY_FULL) && !((a ^ b) & ~PKEY_FULL) && ((a | b) & PKEY_FULL);
}
