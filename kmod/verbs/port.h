/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_PORT_H
#define KCMPING_VERBS_PORT_H

#include <rdma/ib_verbs.h>

/* What a driver does that it does not report. */
enum kcmping_quirk {
	KCMPING_QUIRK_QP1_STALLS	= BIT(0),	/* after a send has failed */
	KCMPING_QUIRK_HOST_PACKETS	= BIT(1),	/* queues packets in the host's memory */
	KCMPING_QUIRK_HOST_SOCKETS	= BIT(2),	/* uses the host's TCP sockets */
};

/**
 * struct kcmping_port - all that the module needs to know of one port of a device
 * @ibdev: the device
 * @quirks: enum kcmping_quirk
 * @max_wrs: in one queue
 * @max_cqes: in one CQ
 * @max_message: bytes in one work request
 * @max_mr_bytes: behind one fast registration; 0 if there is no such thing
 * @mr_page_size: for mapping an MR
 * @max_reads_out: READs and atomics that a QP can have in flight
 * @max_reads_in: and that it can answer at once
 * @atomics: it has them
 * @read_with_inv: likewise
 * @read_sink_access: the rights that the buffer of a READ needs, beyond local write
 * @empty_read_sges: how many SGEs a READ of no bytes has to have
 * @has_path: a connection has a path record, with GIDs and an MTU
 * @has_sa: paths come from a subnet administrator
 * @has_rtu: the CM confirms a connection with an RTU, and ends it with a DREQ and a DREP
 * @has_retry_timers: a QP retransmits by its ack timeout and its RNR settings
 * @completes_on_ack: a SEND or a WRITE completes only once the peer has it
 * @flush_has_event: a QP stops only with its connection, which the CM then reports
 * @first_message_stalls: the peer may not read a first message until more data follows
 *
 * It is filled in as the device appears, and never changes.
 */
struct kcmping_port {
	struct ib_device *ibdev;
	u32 quirks;

	u32 max_wrs;
	u32 max_cqes;
	u32 max_message;
	u32 max_mr_bytes;
	u32 mr_page_size;
	u8 max_reads_out;
	u8 max_reads_in;

	bool atomics;
	bool read_with_inv;
	int read_sink_access;
	int empty_read_sges;

	bool has_path;
	bool has_sa;
	bool has_rtu;
	bool has_retry_timers;
	bool completes_on_ack;
	bool flush_has_event;
	bool first_message_stalls;
};

static inline const char *kcmping_port_name(const struct kcmping_port *port)
{
	return dev_name(&port->ibdev->dev);
}

u32 kcmping_driver_quirks(const struct ib_device *ibdev);
void kcmping_port_describe(struct kcmping_port *port, struct ib_device *ibdev, u32 number);

#endif
