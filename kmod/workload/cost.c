// SPDX-License-Identifier: GPL-2.0-only
/* The most memory that one connection of a test can take, at one end. */

#include <net/tcp.h>

#include "base/compat_net.h"
#include "workload/workload.h"

/* The driver's PD, CQ and QP, the CM's ids, a socket, and a few control messages on their way. */
#define OBJECT_BYTES	(24 * SZ_1K * KCMPING_SLAB_FACTOR)

/* A packet's headers and shared info, which are allocated with its payload. */
#define PACKET_EXTRA	512

/* A network card receives even a small packet into this much. */
#define MIN_PACKET	SZ_2K

/* rxe starts nothing new while more packets than this are unacknowledged. */
#define RXE_WINDOW	128

static u64 packet_bytes(u32 payload)
{
	return (max_t(u64, roundup_pow_of_two(payload + PACKET_EXTRA), MIN_PACKET) +
		sizeof(struct sk_buff)) * KCMPING_SLAB_FACTOR;
}

/*
 * rxe answers a READ all at once, whatever its window says. A packet may be queued at
 * either end, and so may a second for it: its repeat, or the grant of its buffer.
 */
static u64 packet_queue_bytes(const struct kcmping_test *test, const struct kcmping_plan *plan,
			      const struct kcmping_cm_id *id)
{
	u32 mtu = max(kcmping_mtu_bytes(id->path.mtu), 256U);
	u32 per_segment = DIV_ROUND_UP(test->segment, mtu);
	u32 packets = min(test->window * per_segment,
			  RXE_WINDOW + (plan->has_reads ? per_segment : 1));

	return 2 * (1 + test->bidir) * packets * packet_bytes(min(test->segment, mtu));
}

/* TCP takes a WRITE off the send queue, so only a test that awaits answers has a window. */
static u64 tcp_window(const struct kcmping_test *test, const struct kcmping_plan *plan)
{
	if (plan->unacknowledged)
		return U64_MAX;
	return test->window * (PAGE_ALIGN(test->segment) + test->segment / 2 + packet_bytes(0));
}

/* siw's sockets can grow to TCP's limits, both those for each and that for all together. */
static u64 socket_bytes(const struct kcmping_test *test, const struct kcmping_plan *plan,
			u32 connections)
{
	u64 all = (u64)READ_ONCE(tcp_prot.sysctl_mem[2]) << PAGE_SHIFT;
	u64 window = tcp_window(test, plan), bytes = 0;

	if (plan->sends_data)
		bytes += min_t(u64, window, READ_ONCE(init_net.ipv4.sysctl_tcp_wmem[2]));
	if (plan->receives_data)
		bytes += min_t(u64, window, READ_ONCE(init_net.ipv4.sysctl_tcp_rmem[2]));

	/* A socket that is under a limit may still add one whole packet. */
	return min(bytes, div_u64(all, connections)) + min_t(u64, window, GSO_LEGACY_MAX_SIZE);
}

/* A card moves data straight between buffers; a software device makes packets of it. */
static u64 bytes_in_flight(const struct kcmping_test *test, const struct kcmping_plan *plan,
			   const struct kcmping_cm_id *id, u32 connections)
{
	u32 quirks = kcmping_devref_port(&id->dev)->quirks;

	if (!plan->sends_data && !plan->receives_data)
		return 0;

	if (quirks & KCMPING_QUIRK_HOST_PACKETS)
		return packet_queue_bytes(test, plan, id);
	return quirks & KCMPING_QUIRK_HOST_SOCKETS ? socket_bytes(test, plan, connections) : 0;
}

/* A server's connection takes a thread, or only a worker if its workload is threadless. */
static u64 server_bytes(const struct kcmping_test *test)
{
	return kcmping_workload_of(test)->threadless ?
	       kcmping_heap_bytes(2 * sizeof(struct kcmping_worker)) : KCMPING_THREAD_BYTES;
}

/* For one of @connections that are open at once. */
u64 kcmping_test_bytes(const struct kcmping_test *test, enum kcmping_role role,
		       const struct kcmping_cm_id *id, const struct kcmping_plan *plan,
		       u32 connections)
{
	return kcmping_heap_bytes(sizeof(struct kcmping_link)) +
	       kcmping_heap_bytes(sizeof(struct kcmping_endpoint)) + OBJECT_BYTES +
	       (role == KCMPING_SERVER ? server_bytes(test) : 0) + kcmping_plan_bytes(plan) +
	       kcmping_cq_footprint(kcmping_plan_cqes(plan), test->wait) +
	       bytes_in_flight(test, plan, id, connections);
}
