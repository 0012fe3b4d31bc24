// SPDX-License-Identifier: GPL-2.0-only
/* The one place that asks what a device is: its attributes, its transport and its driver. */

#include "verbs/port.h"

static const struct {
	enum rdma_driver_id id;
	u32 quirks;
} drivers[] = {
	{ RDMA_DRIVER_RXE, KCMPING_QUIRK_QP1_STALLS | KCMPING_QUIRK_HOST_PACKETS },
	{ RDMA_DRIVER_SIW, KCMPING_QUIRK_HOST_SOCKETS },
};

/* This also works on a device that is not registered yet. */
u32 kcmping_driver_quirks(const struct ib_device *ibdev)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(drivers); i++)
		if (drivers[i].id == ibdev->ops.driver_id)
			return drivers[i].quirks;
	return 0;
}

static void describe_limits(struct kcmping_port *port, u32 number)
{
	const struct ib_device_attr *attrs = &port->ibdev->attrs;
	u64 mr_bytes = (u64)attrs->max_fast_reg_page_list_len << PAGE_SHIFT;
	struct ib_port_attr attr;

	port->max_wrs = attrs->max_qp_wr;
	port->max_cqes = attrs->max_cqe;
	port->max_message = U32_MAX;
	if (!ib_query_port(port->ibdev, number, &attr) && attr.max_msg_sz)
		port->max_message = attr.max_msg_sz;

	port->mr_page_size = PAGE_SIZE;
	if (attrs->device_cap_flags & IB_DEVICE_MEM_MGT_EXTENSIONS)
		port->max_mr_bytes = min_t(u64, mr_bytes, SZ_1G);

	port->max_reads_out = min_t(int, attrs->max_qp_init_rd_atom, U8_MAX);
	port->max_reads_in = min_t(int, attrs->max_qp_rd_atom, U8_MAX);
	port->atomics = attrs->atomic_cap != IB_ATOMIC_NONE;
	port->read_with_inv = rdma_cap_read_inv(port->ibdev, number);
}

static void describe_iwarp(struct kcmping_port *port)
{
	/* iWARP delivers a READ's response as a remote write to the sink. */
	port->read_sink_access = IB_ACCESS_REMOTE_WRITE;
	/* Some drivers refuse a READ that does not have exactly one SGE. */
	port->empty_read_sges = 1;
	/* A QP cannot fail and leave its TCP connection open. */
	port->flush_has_event = true;
	/* The peer may be siw, which sends its MPA reply before it is ready to read data. */
	port->first_message_stalls = true;
}

/* InfiniBand and RoCE */
static void describe_ib(struct kcmping_port *port, u32 number)
{
	port->has_path = true;
	port->has_sa = rdma_cap_ib_sa(port->ibdev, number);
	port->has_rtu = true;
	port->has_retry_timers = true;
	port->completes_on_ack = true;
}

/* On Ethernet this takes the RTNL. */
void kcmping_port_describe(struct kcmping_port *port, struct ib_device *ibdev, u32 number)
{
	*port = (struct kcmping_port) { .ibdev = ibdev, .quirks = kcmping_driver_quirks(ibdev) };
	describe_limits(port, number);
	if (rdma_protocol_iwarp(ibdev, number))
		describe_iwarp(port);
	else
		describe_ib(port, number);
}
