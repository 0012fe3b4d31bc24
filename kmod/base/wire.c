// SPDX-License-Identifier: GPL-2.0-only
/* Encoding and decoding messages. The decoders trust nothing that the peer sends. */

#include <linux/build_bug.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "base/wire.h"

static_assert(sizeof(struct kcmping_wire_reply) == 24);
static_assert(sizeof(struct kcmping_wire_reject) == KCMPING_WIRE_REJECT_MAX);
static_assert(sizeof(struct kcmping_wire_ping) == 16);
static_assert(sizeof(struct kcmping_wire_msg) == 24);
static_assert(sizeof(struct kcmping_wire_damage) == 40);
static_assert(sizeof(struct kcmping_wire_setup) == 432);
static_assert(sizeof(struct kcmping_wire_report) == 472);
static_assert(sizeof(struct kcmping_wire_goodbye) == 208);
static_assert(sizeof(struct kcmping_wire_counters) == 504);

struct kcmping_wire_header kcmping_wire_header(enum kcmping_cm_kind cm)
{
	return (struct kcmping_wire_header) {
		.magic = cpu_to_be32(KCMPING_WIRE_MAGIC),
		.version = KCMPING_WIRE_VERSION,
		.cm = cm,
	};
}

void kcmping_wire_decode_peer(const void *data, size_t len, struct kcmping_peer *peer)
{
	const struct kcmping_wire_header *header = data;

	peer->foreign = len < sizeof(*header) || header->magic != cpu_to_be32(KCMPING_WIRE_MAGIC);
	if (!peer->foreign)
		peer->cm = header->cm < KCMPING_NR_CMS ? header->cm : KCMPING_RDMA_CM;
}

static bool within(u32 value, u32 low, u32 high)
{
	return value >= low && value <= high;
}

/* A message is only ever cut into pieces that are longer than any control message. */
bool kcmping_wire_segment_fits(u32 segment, u32 size)
{
	if (segment < size && segment <= KCMPING_MSG_SIZE)
		return false;
	return within(segment, DIV_ROUND_UP(size, KCMPING_MAX_SEGMENTS), size);
}

static u8 hints_of(const struct kcmping_test *test)
{
	return (test->held ? KCMPING_WIRE_HELD : 0) |
	       (test->sets_rnr ? KCMPING_WIRE_SETS_RNR : 0) |
	       (test->says_goodbye ? KCMPING_WIRE_SAYS_GOODBYE : 0);
}

void kcmping_wire_encode_reply(struct kcmping_wire_reply *wire, enum kcmping_cm_kind cm,
			       enum kcmping_notify notify, u8 port_mtu,
			       const struct kcmping_test *test)
{
	*wire = (struct kcmping_wire_reply) {
		.header		= kcmping_wire_header(cm),
		.notify		= notify,
		.hints		= hints_of(test),
		.segment	= cpu_to_be32(test->segment),
		.window		= cpu_to_be16(test->window),
		.in_capsule	= cpu_to_be16(test->in_capsule),
		.port_mtu	= port_mtu,
	};
}

/* Lowers @test to what the server granted. */
int kcmping_wire_decode_reply(const void *data, size_t len, struct kcmping_peer *peer,
			      struct kcmping_test *test, struct kcmping_error *err)
{
	const struct kcmping_wire_reply *wire = data;
	u32 segment, window;
	u8 hints = 0;

	kcmping_wire_decode_peer(data, len, peer);
	if (!peer->foreign && len >= sizeof(*wire) && wire->header.version == KCMPING_WIRE_VERSION)
		hints = wire->hints;
	test->says_goodbye = test->says_goodbye && hints & KCMPING_WIRE_SAYS_GOODBYE;
	test->sets_rnr = test->sets_rnr && hints & KCMPING_WIRE_SETS_RNR;
	if (peer->foreign)
		return 0;

	if (wire->header.version != KCMPING_WIRE_VERSION)
		return kcmping_fail(err, KCMPING_BAD_VERSION,
				    "the server speaks protocol version %u and the client %u",
				    wire->header.version, KCMPING_WIRE_VERSION);
	if (len < sizeof(*wire))
		return kcmping_fail(err, KCMPING_PROTOCOL, "the server's reply is cut short");

	segment = be32_to_cpu(wire->segment);
	window = be16_to_cpu(wire->window);
	if (segment > test->segment || !kcmping_wire_segment_fits(segment, test->size) ||
	    !within(window, 1, test->window) || be16_to_cpu(wire->in_capsule) > test->in_capsule)
		return kcmping_fail(err, KCMPING_PROTOCOL,
				    "the server granted what was not asked for");

	test->segment = segment;
	test->window = window;
	test->in_capsule = be16_to_cpu(wire->in_capsule);
	peer->notify = wire->notify & KCMPING_NOTIFY_BOTH;
	peer->port_mtu = wire->port_mtu;
	return 0;
}

void kcmping_wire_encode_reject(struct kcmping_wire_reject *wire, enum kcmping_cm_kind cm,
				enum kcmping_reason reason, const char *message)
{
	*wire = (struct kcmping_wire_reject) {
		.header = kcmping_wire_header(cm),
		.reason = reason,
		.workloads = KCMPING_NR_WORKLOADS,
	};
	strscpy_pad(wire->message, message, sizeof(wire->message));
}

/* A peer cannot make this end's run look passed, cancelled or unplugged. */
static enum kcmping_reason peer_reason(u8 reason, enum kcmping_reason otherwise)
{
	switch (reason) {
	case KCMPING_OK:
	case KCMPING_CANCELLED:
	case KCMPING_LEASE_EXPIRED:
	case KCMPING_DEVICE_REMOVED:
		return otherwise;
	default:
		return reason < KCMPING_NR_REASONS ? reason : otherwise;
	}
}

/* Fills in @err and returns -EIO if the reject is kcmping's; otherwise returns 0. */
int kcmping_wire_decode_reject(const void *data, size_t len, struct kcmping_peer *peer,
			       struct kcmping_error *err)
{
	const struct kcmping_wire_reject *wire = data;
	char message[sizeof(wire->message) + 1];

	kcmping_wire_decode_peer(data, len, peer);
	if (peer->foreign || len < sizeof(*wire))
		return 0;

	peer->workloads = max_t(u32, wire->workloads, KCMPING_WORKLOAD_io);
	kcmping_printable(message, sizeof(message), wire->message, sizeof(wire->message));
	return kcmping_fail(err, wire->reason == KCMPING_CORRUPT ? KCMPING_REJECTED :
			    peer_reason(wire->reason, KCMPING_REJECTED),
			    "the server refused: %s", message);
}

static struct kcmping_wire_corruption pack_corruption(const struct kcmping_corruption *corrupt)
{
	return (struct kcmping_wire_corruption) {
		.op		= cpu_to_be64(corrupt->op),
		.offset		= cpu_to_be32(corrupt->offset),
		.expected	= corrupt->expected,
		.actual		= corrupt->actual,
	};
}

static struct kcmping_corruption unpack_corruption(const struct kcmping_wire_corruption *wire)
{
	return (struct kcmping_corruption) {
		.op		= be64_to_cpu(wire->op),
		.offset		= be32_to_cpu(wire->offset),
		.expected	= wire->expected,
		.actual		= wire->actual,
	};
}

void kcmping_wire_encode_damage(struct kcmping_wire_damage *wire,
				const struct kcmping_corruption *corrupt)
{
	*wire = (struct kcmping_wire_damage) {
		.msg.type = KCMPING_MSG_DAMAGE,
		.corrupt = pack_corruption(corrupt),
	};
}

/* This always returns -EIO: @err is set to the damage, or to a protocol error. */
int kcmping_wire_decode_damage(const void *data, size_t len, struct kcmping_error *err)
{
	const struct kcmping_wire_damage *wire = data;
	struct kcmping_corruption corrupt;

	if (len < sizeof(*wire))
		return kcmping_fail(err, KCMPING_PROTOCOL, "the client's complaint is cut short");

	corrupt = unpack_corruption(&wire->corrupt);
	err->from_peer = true;
	return kcmping_fail_corrupt(err, "the client reports: message", &corrupt);
}

void kcmping_wire_encode_goodbye(struct kcmping_wire_goodbye *wire,
				 const struct kcmping_error *err, u64 ops)
{
	*wire = (struct kcmping_wire_goodbye) {
		.msg.type	= KCMPING_MSG_GOODBYE,
		.msg.value	= cpu_to_be64(ops),
		.reason		= err->reason,
		.phase		= err->phase,
		.corrupt	= pack_corruption(&err->corrupt),
	};
	strscpy_pad(wire->message, err->message, sizeof(wire->message));
}

/*
 * This always returns -EIO, with the client's reason in @err. Unlike a server, a client
 * may give a cancellation as its reason, because the run is the client's to stop.
 */
int kcmping_wire_decode_goodbye(const void *data, size_t len, const struct kcmping_test *test,
				struct kcmping_error *err)
{
	const struct kcmping_wire_goodbye *wire = data;
	char message[sizeof(wire->message) + 1];

	if (len < sizeof(*wire) || err->reason)
		return kcmping_fail(err, KCMPING_PROTOCOL, "the client's goodbye is cut short");

	err->from_peer = true;
	err->peer_verdict = true;
	err->endless = wire->reason == KCMPING_CANCELLED && test->endless && wire->msg.value;
	if (wire->phase < KCMPING_NR_PHASES)
		err->phase = wire->phase;
	err->corrupt = unpack_corruption(&wire->corrupt);
	kcmping_printable(message, sizeof(message), wire->message, sizeof(wire->message));
	return kcmping_fail(err, kcmping_is_cancellation(wire->reason) ? wire->reason :
			    peer_reason(wire->reason, KCMPING_PEER_GONE),
			    "the client reports: %s", message);
}

void kcmping_wire_encode_counters(struct kcmping_wire_counters *wire,
				  const struct kcmping_deltas *deltas)
{
	u32 i;

	*wire = (struct kcmping_wire_counters) {
		.msg.type	= KCMPING_MSG_COUNTERS,
		.counted	= deltas->counted,
		.count		= deltas->count,
		.omitted	= cpu_to_be16(deltas->omitted),
	};
	strscpy_pad(wire->device, deltas->device, sizeof(wire->device));
	for (i = 0; i < deltas->count; i++) {
		strscpy_pad(wire->counters[i].name, deltas->counters[i].name,
			    sizeof(wire->counters[i].name));
		wire->counters[i].delta = cpu_to_be64(deltas->counters[i].value);
	}
}

int kcmping_wire_decode_counters(const void *data, size_t len, struct kcmping_deltas *deltas,
				 struct kcmping_error *err)
{
	const struct kcmping_wire_counters *wire = data;
	u32 i;

	if (len < sizeof(*wire) || wire->count > KCMPING_MAX_DELTAS)
		return kcmping_fail(err, KCMPING_PROTOCOL, "the server's counters are cut short");

	*deltas = (struct kcmping_deltas) {
		.known		= true,
		.counted	= wire->counted & (KCMPING_COUNTED_DEVICE | KCMPING_COUNTED_CM),
		.count		= wire->count,
		.omitted	= be16_to_cpu(wire->omitted),
	};
	kcmping_printable(deltas->device, sizeof(deltas->device), wire->device,
			  sizeof(wire->device));
	for (i = 0; i < wire->count; i++) {
		struct kcmping_counter *counter = &deltas->counters[i];

		kcmping_identifier(counter->name, sizeof(counter->name),
				   wire->counters[i].name[0] ? wire->counters[i].name : "_",
				   sizeof(wire->counters[i].name));
		counter->value = be64_to_cpu(wire->counters[i].delta);
	}
	return 0;
}

void kcmping_wire_encode_report(struct kcmping_wire_report *wire,
				const struct kcmping_report *report,
				const struct kcmping_error *err)
{
	u32 i;

	*wire = (struct kcmping_wire_report) {
		.msg.type		= KCMPING_MSG_REPORT,
		.ops			= cpu_to_be64(report->ops),
		.bytes			= cpu_to_be64(report->bytes),
		.thread_ns		= cpu_to_be64(report->cpu.thread_ns),
		.system_ns		= cpu_to_be64(report->cpu.system_ns),
		.elapsed_ns		= cpu_to_be64(report->cpu.elapsed_ns),
		.cpus			= cpu_to_be32(report->cpu.cpus),
		.established_by		= report->established_by,
		.reason			= err->reason,
		.phase			= err->phase,
		.nr_entries		= report->nr_entries,
		.corrupt		= pack_corruption(&err->corrupt),
	};
	strscpy_pad(wire->message, err->message, sizeof(wire->message));

	for (i = 0; i < report->nr_entries; i++) {
		const struct kcmping_timeline_entry *entry = &report->entries[i];

		wire->entries[i].time = cpu_to_be64(entry->time - report->entries[0].time);
		wire->entries[i].status = cpu_to_be32(entry->status);
		wire->entries[i].event = entry->event;
	}
}

static void decode_entries(const struct kcmping_wire_report *wire, struct kcmping_report *report)
{
	u32 i, count = min_t(u32, wire->nr_entries, KCMPING_REPORT_ENTRIES);

	report->nr_entries = 0;
	for (i = 0; i < count; i++) {
		u64 time = be64_to_cpu(wire->entries[i].time);

		/* The bound on the time keeps the arithmetic on it from overflowing. */
		if (wire->entries[i].event >= KCMPING_NR_EVENTS || time > S64_MAX / 4)
			continue;
		report->entries[report->nr_entries++] = (struct kcmping_timeline_entry) {
			.time = time,
			.status = be32_to_cpu(wire->entries[i].status),
			.event = wire->entries[i].event,
		};
	}
}

static int decode_failure(const struct kcmping_wire_report *wire, struct kcmping_error *err)
{
	char message[sizeof(wire->message) + 1];

	if (err->reason)
		return -EIO;

	err->from_peer = true;
	err->peer_verdict = true;
	if (wire->phase < KCMPING_NR_PHASES)
		err->phase = wire->phase;
	err->corrupt = unpack_corruption(&wire->corrupt);
	kcmping_printable(message, sizeof(message), wire->message, sizeof(wire->message));
	return kcmping_fail(err, peer_reason(wire->reason, KCMPING_PEER_GONE),
			    "the server reports: %s", message);
}

/* Fails if the report is malformed, and also if it tells of a failure. */
int kcmping_wire_decode_report(const void *data, size_t len, struct kcmping_report *report,
			       struct kcmping_error *err)
{
	const struct kcmping_wire_report *wire = data;

	if (len < sizeof(*wire))
		return kcmping_fail(err, KCMPING_PROTOCOL, "the server's report is cut short");

	report->ops = be64_to_cpu(wire->ops);
	report->bytes = be64_to_cpu(wire->bytes);
	report->cpu.thread_ns = be64_to_cpu(wire->thread_ns);
	report->cpu.system_ns = be64_to_cpu(wire->system_ns);
	report->cpu.elapsed_ns = be64_to_cpu(wire->elapsed_ns);
	report->cpu.cpus = be32_to_cpu(wire->cpus);
	report->established_by = wire->established_by < KCMPING_NR_ESTABLISHERS ?
				 wire->established_by : KCMPING_BY_NOTHING;
	decode_entries(wire, report);

	return wire->reason ? decode_failure(wire, err) : 0;
}
