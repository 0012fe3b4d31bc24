// SPDX-License-Identifier: GPL-2.0-only
/* Encoding, and decoding that trusts nothing. */

#include <linux/build_bug.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>

#include "base/wire.h"

static_assert(sizeof(struct kcmping_wire_request) == KCMPING_WIRE_REQUEST_MAX);
static_assert(sizeof(struct kcmping_wire_reply) == 24);
static_assert(sizeof(struct kcmping_wire_reject) == KCMPING_WIRE_REJECT_MAX);
static_assert(sizeof(struct kcmping_wire_ping) == 16);
static_assert(sizeof(struct kcmping_wire_msg) == 24);
static_assert(sizeof(struct kcmping_wire_damage) == 40);
static_assert(sizeof(struct kcmping_wire_setup) == 432);
static_assert(sizeof(struct kcmping_wire_report) == 472);
static_assert(sizeof(struct kcmping_wire_goodbye) == 208);
static_assert(sizeof(struct kcmping_wire_counters) == 504);

/* krping's largest message, which is more than rping's. */
#define FOREIGN_PING_SIZE SZ_128K

static struct kcmping_wire_header header_for(enum kcmping_cm_kind cm)
{
	return (struct kcmping_wire_header) {
		.magic = cpu_to_be32(KCMPING_WIRE_MAGIC),
		.version = KCMPING_WIRE_VERSION,
		.cm = cm,
	};
}

static void decode_peer(const void *data, size_t len, struct kcmping_peer *peer)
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
static bool segment_fits(u32 segment, u32 size)
{
	if (segment < size && segment <= KCMPING_WIRE_CELL)
		return false;
	return within(segment, DIV_ROUND_UP(size, KCMPING_MAX_SEGMENTS), size);
}

static u8 hints_of(const struct kcmping_test *test)
{
	return (test->held ? KCMPING_WIRE_HELD : 0) |
	       (test->sets_rnr ? KCMPING_WIRE_SETS_RNR : 0) |
	       (test->parts ? KCMPING_WIRE_PARTS : 0);
}

void kcmping_wire_encode_request(struct kcmping_wire_request *wire, enum kcmping_cm_kind cm,
				 const struct kcmping_test *test)
{
	u32 fault_arg = kcmping_test_damages_data(test) ? test->fault_at :
			div_u64(test->fault_delay, NSEC_PER_USEC);
	u16 flags = (test->per_io ? KCMPING_WIRE_PER_IO : 0) |
		    (test->verify ? KCMPING_WIRE_VERIFY : 0) |
		    (test->bidir ? KCMPING_WIRE_BIDIR : 0) |
		    (test->reverse ? KCMPING_WIRE_REVERSE : 0) |
		    (test->more ? KCMPING_WIRE_MORE : 0) |
		    (test->endless ? KCMPING_WIRE_ENDLESS : 0);

	*wire = (struct kcmping_wire_request) {
		.header		= header_for(cm),
		.workload	= test->workload,
		.op		= test->op,
		.wait		= test->wait,
		.invalidate	= test->invalidate,
		.fault		= test->fault,
		.chain		= test->chain,
		.flags		= cpu_to_be16(flags),
		.offset		= cpu_to_be16(test->offset),
		.client_id	= cpu_to_be64(test->client_id),
		.size		= cpu_to_be32(test->size),
		.segment	= cpu_to_be32(test->segment),
		.window		= cpu_to_be16(test->window),
		.signal		= cpu_to_be16(test->signal),
		.max_inline	= cpu_to_be16(test->max_inline),
		.index		= cpu_to_be16(test->index),
		.connections	= cpu_to_be32(test->connections),
		.fault_arg	= cpu_to_be32(fault_arg),
		.hints		= hints_of(test),
		.rnr_retry	= test->rnr_retry,
		.rnr_timer	= test->rnr_timer,
	};
}

static void unpack_request(const struct kcmping_wire_request *wire, struct kcmping_test *test)
{
	u32 fault_arg = be32_to_cpu(wire->fault_arg);
	u16 flags = be16_to_cpu(wire->flags);

	*test = (struct kcmping_test) {
		.workload	= wire->workload,
		.op		= wire->op,
		.wait		= wire->wait,
		.invalidate	= wire->invalidate,
		.fault		= wire->fault,
		.chain		= wire->chain,
		.per_io		= !!(flags & KCMPING_WIRE_PER_IO),
		.verify		= !!(flags & KCMPING_WIRE_VERIFY),
		.bidir		= !!(flags & KCMPING_WIRE_BIDIR),
		.reverse	= !!(flags & KCMPING_WIRE_REVERSE),
		.more		= !!(flags & KCMPING_WIRE_MORE),
		.endless	= flags & KCMPING_WIRE_ENDLESS,
		.held		= wire->hints & KCMPING_WIRE_HELD,
		.parts		= wire->hints & KCMPING_WIRE_PARTS,
		.sets_rnr	= wire->hints & KCMPING_WIRE_SETS_RNR,
		.rnr_retry	= wire->rnr_retry,
		.rnr_timer	= wire->rnr_timer,
		.offset		= be16_to_cpu(wire->offset),
		.client_id	= be64_to_cpu(wire->client_id),
		.size		= be32_to_cpu(wire->size),
		.segment	= be32_to_cpu(wire->segment),
		.window		= be16_to_cpu(wire->window),
		.signal		= be16_to_cpu(wire->signal),
		.max_inline	= be16_to_cpu(wire->max_inline),
		.index		= be16_to_cpu(wire->index),
		.connections	= be32_to_cpu(wire->connections),
		.fault_at	= fault_arg,
		.fault_delay	= min((u64)fault_arg * NSEC_PER_USEC, KCMPING_MAX_FAULT_DELAY),
	};
}

static bool is_known(const struct kcmping_test *test)
{
	return test->workload < KCMPING_NR_WORKLOADS && test->op < KCMPING_NR_OPS &&
	       test->wait < KCMPING_NR_WAIT_MODES && test->invalidate < KCMPING_NR_INVALIDATES &&
	       test->fault < KCMPING_NR_FAULTS;
}

static const char *field_out_of_range(const struct kcmping_test *test)
{
	if (!within(test->size, test->workload != KCMPING_CONNECT, KCMPING_MAX_SIZE))
		return "size";
	if (!segment_fits(test->segment, test->size))
		return "segment";
	if (!within(test->window, 1, KCMPING_MAX_DEPTH))
		return "depth";
	if (!within(test->chain, 1, KCMPING_MAX_CHAIN))
		return "chain";
	if (!within(test->signal, 1, KCMPING_MAX_DEPTH))
		return "signal";
	if (test->max_inline > KCMPING_MAX_INLINE)
		return "inline";
	if (test->offset > KCMPING_MAX_OFFSET)
		return "offset";
	if (test->index >= KCMPING_MAX_THREADS)
		return "number of QPs";
	if (test->held && test->connections > KCMPING_MAX_HELD)
		return "number of held connections";
	if (test->sets_rnr && test->rnr_retry > KCMPING_MAX_RNR_RETRY)
		return "rnr_retry";
	if (test->sets_rnr && test->rnr_timer > KCMPING_MAX_RNR_TIMER)
		return "rnr_timer";
	return NULL;
}

static int check_request(const struct kcmping_test *test, u16 flags, struct kcmping_error *err)
{
	const char *what;

	if (!is_known(test) || flags & ~KCMPING_WIRE_FLAGS)
		return kcmping_fail(err, KCMPING_UNSUPPORTED,
				    "the request asks for a test that this server does not have");
	what = field_out_of_range(test);
	if (what)
		return kcmping_fail(err, KCMPING_LIMIT, "the requested %s is out of range", what);
	what = kcmping_test_conflict(test);
	if (what)
		return kcmping_fail(err, KCMPING_PROTOCOL, "bad request: %s", what);
	return 0;
}

/* On failure @test is left as rping's, so that it is always safe to show. */
int kcmping_wire_decode_request(const void *data, size_t len, struct kcmping_peer *peer,
				struct kcmping_test *test, struct kcmping_error *err)
{
	const struct kcmping_wire_request *wire = data;
	struct kcmping_test asked;
	int ret;

	*test = (struct kcmping_test) {
		.workload = KCMPING_PING, .size = FOREIGN_PING_SIZE, .segment = FOREIGN_PING_SIZE,
		.window = 1, .chain = 1, .signal = 1, .connections = 1,
	};

	/* rping and krping send no private data, which IB pads with zeroes. */
	decode_peer(data, len, peer);
	if (peer->foreign && memchr_inv(data, 0, len))
		return kcmping_fail(err, KCMPING_PROTOCOL,
				    "the request is from neither kcmping nor rping");
	if (peer->foreign)
		return 0;

	if (wire->header.version != KCMPING_WIRE_VERSION)
		return kcmping_fail(err, KCMPING_BAD_VERSION,
				    "the client speaks protocol version %u and the server %u",
				    wire->header.version, KCMPING_WIRE_VERSION);
	if (len < sizeof(*wire))
		return kcmping_fail(err, KCMPING_PROTOCOL, "the request is cut short");

	unpack_request(wire, &asked);
	ret = check_request(&asked, be16_to_cpu(wire->flags), err);
	if (!ret)
		*test = asked;
	return ret;
}

void kcmping_wire_encode_reply(struct kcmping_wire_reply *wire, enum kcmping_cm_kind cm,
			       enum kcmping_notify notify, const struct kcmping_test *test)
{
	*wire = (struct kcmping_wire_reply) {
		.header		= header_for(cm),
		.notify		= notify,
		.hints		= hints_of(test),
		.segment	= cpu_to_be32(test->segment),
		.window		= cpu_to_be16(test->window),
	};
}

/* Lowers @test to what the server granted. */
int kcmping_wire_decode_reply(const void *data, size_t len, struct kcmping_peer *peer,
			      struct kcmping_test *test, struct kcmping_error *err)
{
	const struct kcmping_wire_reply *wire = data;
	u32 segment, window;
	u8 hints = 0;

	decode_peer(data, len, peer);
	if (!peer->foreign && len >= sizeof(*wire) && wire->header.version == KCMPING_WIRE_VERSION)
		hints = wire->hints;
	test->parts = test->parts && hints & KCMPING_WIRE_PARTS;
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
	if (segment > test->segment || !segment_fits(segment, test->size) ||
	    !within(window, 1, test->window))
		return kcmping_fail(err, KCMPING_PROTOCOL,
				    "the server granted what was not asked for");

	test->segment = segment;
	test->window = window;
	peer->notify = wire->notify & KCMPING_NOTIFY_BOTH;
	return 0;
}

void kcmping_wire_encode_reject(struct kcmping_wire_reject *wire, enum kcmping_cm_kind cm,
				enum kcmping_reason reason, const char *message)
{
	*wire = (struct kcmping_wire_reject) { .header = header_for(cm), .reason = reason };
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

	decode_peer(data, len, peer);
	if (peer->foreign || len < sizeof(*wire))
		return 0;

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

/* Always fails, one way or the other. */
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

/* Always fails. It is the client's run, so the client may say that it was stopped. */
int kcmping_wire_decode_goodbye(const void *data, size_t len, const struct kcmping_test *test,
				struct kcmping_error *err)
{
	const struct kcmping_wire_goodbye *wire = data;
	char message[sizeof(wire->message) + 1];

	if (len < sizeof(*wire) || err->reason)
		return kcmping_fail(err, KCMPING_PROTOCOL, "the client's goodbye is cut short");

	err->from_peer = true;
	err->last_word = true;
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
				  const struct kcmping_rises *rises)
{
	u32 i;

	*wire = (struct kcmping_wire_counters) {
		.msg.type	= KCMPING_MSG_COUNTERS,
		.counted	= rises->counted,
		.count		= rises->count,
		.omitted	= cpu_to_be16(rises->omitted),
	};
	strscpy_pad(wire->device, rises->device, sizeof(wire->device));
	for (i = 0; i < rises->count; i++) {
		strscpy_pad(wire->counters[i].name, rises->counters[i].name,
			    sizeof(wire->counters[i].name));
		wire->counters[i].rise = cpu_to_be64(rises->counters[i].value);
	}
}

int kcmping_wire_decode_counters(const void *data, size_t len, struct kcmping_rises *rises,
				 struct kcmping_error *err)
{
	const struct kcmping_wire_counters *wire = data;
	u32 i;

	if (len < sizeof(*wire) || wire->count > KCMPING_MAX_RISES)
		return kcmping_fail(err, KCMPING_PROTOCOL, "the server's counters are cut short");

	*rises = (struct kcmping_rises) {
		.known		= true,
		.counted	= wire->counted & (KCMPING_COUNTED_DEVICE | KCMPING_COUNTED_CM),
		.count		= wire->count,
		.omitted	= be16_to_cpu(wire->omitted),
	};
	kcmping_printable(rises->device, sizeof(rises->device), wire->device, sizeof(wire->device));
	for (i = 0; i < wire->count; i++) {
		struct kcmping_counter *counter = &rises->counters[i];

		kcmping_identifier(counter->name, sizeof(counter->name),
				   wire->counters[i].name[0] ? wire->counters[i].name : "_",
				   sizeof(wire->counters[i].name));
		counter->value = be64_to_cpu(wire->counters[i].rise);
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
		.nr_moments		= report->nr_moments,
		.corrupt		= pack_corruption(&err->corrupt),
	};
	strscpy_pad(wire->message, err->message, sizeof(wire->message));

	for (i = 0; i < report->nr_moments; i++) {
		const struct kcmping_moment *moment = &report->moments[i];

		wire->moments[i].time = cpu_to_be64(moment->time - report->moments[0].time);
		wire->moments[i].status = cpu_to_be32(moment->status);
		wire->moments[i].event = moment->event;
	}
}

static void decode_moments(const struct kcmping_wire_report *wire, struct kcmping_report *report)
{
	u32 i, count = min_t(u32, wire->nr_moments, KCMPING_REPORT_MOMENTS);

	report->nr_moments = 0;
	for (i = 0; i < count; i++) {
		u64 time = be64_to_cpu(wire->moments[i].time);

		/* The bound on the time keeps the arithmetic on it from overflowing. */
		if (wire->moments[i].event >= KCMPING_NR_EVENTS || time > S64_MAX / 4)
			continue;
		report->moments[report->nr_moments++] = (struct kcmping_moment) {
			.time = time,
			.status = be32_to_cpu(wire->moments[i].status),
			.event = wire->moments[i].event,
		};
	}
}

static int decode_failure(const struct kcmping_wire_report *wire, struct kcmping_error *err)
{
	char message[sizeof(wire->message) + 1];

	if (err->reason)
		return -EIO;

	err->from_peer = true;
	err->last_word = true;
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
	decode_moments(wire, report);

	return wire->reason ? decode_failure(wire, err) : 0;
}
