// SPDX-License-Identifier: GPL-2.0-only
/* The performance management agent. The cable is perfect, so only PortXmitWait ever moves. */

#include <rdma/ib_pma.h>

#include "softib.h"

static void get_port_counters(struct softib_adapter *adapter, struct ib_pma_portcounters *counters)
{
	unsigned long flags;

	counters->port_select = SOFTIB_PORT;
	spin_lock_irqsave(&softib_lock, flags);
	counters->port_xmit_wait = cpu_to_be32(min_t(u64, adapter->counters.xmit_wait, U32_MAX));
	spin_unlock_irqrestore(&softib_lock, flags);
}

static void get_class_port_info(struct ib_class_port_info *info)
{
	info->base_version = IB_MGMT_BASE_VERSION;
	info->class_version = 1;
	info->capability_mask = IB_PMA_CLASS_CAP_XMIT_WAIT;
}

/* Return what process_mad is to return. */
int softib_pma_answer(struct softib_adapter *adapter, const struct ib_mad *in, struct ib_mad *out)
{
	struct ib_pma_mad *reply = (void *)out;

	if (!adapter->card->has_pma || in->mad_hdr.method != IB_MGMT_METHOD_GET)
		return IB_MAD_RESULT_SUCCESS;

	*reply = (struct ib_pma_mad) { .mad_hdr = in->mad_hdr };
	reply->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
	if (in->mad_hdr.attr_id == IB_PMA_PORT_COUNTERS)
		get_port_counters(adapter, (void *)reply->data);
	else if (in->mad_hdr.attr_id == IB_PMA_CLASS_PORT_INFO)
		get_class_port_info((void *)reply->data);
	else
		reply->mad_hdr.status = cpu_to_be16(IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}
