// SPDX-License-Identifier: GPL-2.0-only
/* The wire format. selftests/fuzz searches the same decoders for longer. */

#include "base/error.c"
#include "base/request.c"
#include "base/wire.c"
#include "verbs/counters.c"
#include "workload/workload.h"
#include "unit.h"

#define ROUNDS 2000

/* Everything that has a limit is at it. */
static const struct kcmping_test largest = {
	.workload	= KCMPING_WORKLOAD_bw,
	.op		= KCMPING_READ,
	.size		= KCMPING_MAX_SIZE,
	.segment	= KCMPING_MAX_SIZE / KCMPING_MAX_SEGMENTS,
	.window		= KCMPING_MAX_DEPTH,
	.chain		= KCMPING_MAX_CHAIN,
	.signal		= KCMPING_MAX_DEPTH,
	.max_inline	= KCMPING_MAX_INLINE,
	.offset		= KCMPING_MAX_OFFSET,
	.wait		= KCMPING_NR_WAIT_MODES - 1,
	.per_io		= true,
	.invalidate	= KCMPING_NR_INVALIDATES - 1,
	.verify		= true,
	.reverse	= true,
	.more		= true,
	.fault		= KCMPING_NR_FAULTS - 1,
	.fault_at	= KCMPING_MAX_FAULT_DELAY / NSEC_PER_USEC,
	.profile	= KCMPING_NR_PROFILES - 1,
	.srq		= true,
	.fault_delay	= KCMPING_MAX_FAULT_DELAY,
	.client_id	= 0x0123456789abcdef,
	.connections	= KCMPING_MAX_HELD,
	.index		= KCMPING_MAX_THREADS - 1,
	.endless	= true,
	.held		= true,
	.in_capsule	= KCMPING_MAX_CAPSULE,
	.says_goodbye	= true,
	.sets_rnr	= true,
	.rnr_retry	= KCMPING_MAX_RNR_RETRY,
	.rnr_timer	= KCMPING_MAX_RNR_TIMER,
};

/* All that the decoders write. */
struct decoded {
	struct kcmping_peer peer;
	struct kcmping_test test;
	struct kcmping_report report;
	struct kcmping_error err;
};

enum kind { REQUEST, REPLY, REJECT, DAMAGE, GOODBYE, COUNTERS, REPORT, NR_KINDS };

union message {
	struct kcmping_wire_request request;
	struct kcmping_wire_reply reply;
	struct kcmping_wire_reject reject;
	struct kcmping_wire_damage damage;
	struct kcmping_wire_goodbye goodbye;
	struct kcmping_wire_counters counters;
	struct kcmping_wire_report report;
};

/* A good message of that kind. Return its length. */
static size_t encode(enum kind kind, union message *wire)
{
	static const struct kcmping_report report = { .nr_entries = KCMPING_REPORT_ENTRIES };
	static const struct kcmping_deltas deltas = { .count = KCMPING_MAX_DELTAS };
	static const struct kcmping_error none;

	switch (kind) {
	case REQUEST:
		kcmping_wire_encode_request(&wire->request, KCMPING_IB_CM, &largest);
		return sizeof(wire->request);
	case REPLY:
		kcmping_wire_encode_reply(&wire->reply, KCMPING_IB_CM, 0, 0, &largest);
		return sizeof(wire->reply);
	case REJECT:
		kcmping_wire_encode_reject(&wire->reject, KCMPING_IB_CM, KCMPING_BUSY, "no");
		return sizeof(wire->reject);
	case DAMAGE:
		kcmping_wire_encode_damage(&wire->damage, &none.corrupt);
		return sizeof(wire->damage);
	case GOODBYE:
		kcmping_wire_encode_goodbye(&wire->goodbye, &none, 1);
		return sizeof(wire->goodbye);
	case COUNTERS:
		kcmping_wire_encode_counters(&wire->counters, &deltas);
		return sizeof(wire->counters);
	default:
		kcmping_wire_encode_report(&wire->report, &report, &none);
		return sizeof(wire->report);
	}
}

/* A reply is taken as the answer to the largest request. */
static int decode(enum kind kind, const void *data, size_t len, struct decoded *out)
{
	*out = (struct decoded) { .test = largest };
	switch (kind) {
	case REQUEST:
		return kcmping_workload_read_request(data, len, &out->peer, &out->test, &out->err);
	case REPLY:
		return kcmping_wire_decode_reply(data, len, &out->peer, &out->test, &out->err);
	case REJECT:
		return kcmping_wire_decode_reject(data, len, &out->peer, &out->err);
	case DAMAGE:
		return kcmping_wire_decode_damage(data, len, &out->err);
	case GOODBYE:
		return kcmping_wire_decode_goodbye(data, len, &out->test, &out->err);
	case COUNTERS:
		return kcmping_wire_decode_counters(data, len, &out->report.deltas, &out->err);
	default:
		return kcmping_wire_decode_report(data, len, &out->report, &out->err);
	}
}

static void a_request_at_every_limit_arrives_whole(struct kunit *test)
{
	union message wire;
	struct decoded out;

	KUNIT_ASSERT_EQ(test, decode(REQUEST, &wire, encode(REQUEST, &wire), &out), 0);
	KUNIT_EXPECT_FALSE(test, out.peer.foreign);
	KUNIT_EXPECT_EQ(test, out.peer.cm, KCMPING_IB_CM);
	KUNIT_EXPECT_MEMEQ(test, &out.test, &largest, offsetofend(struct kcmping_test, rnr_timer));
}

/* The bytes are those of the table in Documentation/protocol.rst. */
static void each_field_of_a_request_is_where_protocol_1_has_it(struct kunit *test)
{
	static const struct kcmping_test asked = {
		.workload = 2, .op = 3, .wait = 4, .invalidate = 1, .fault = 2, .chain = 5,
		.per_io = 1, .bidir = 1, .endless = 1, .offset = 0x607,
		.client_id = 0x08090a0b0c0d0e0f, .size = 0x10111213, .segment = 0x14151617,
		.window = 0x1819, .signal = 0x1a1b, .max_inline = 0x1c1d, .index = 0x1e1f,
		.connections = 0x20212223, .fault_at = 0x24252627, .held = 1, .says_goodbye = 1,
		.rnr_retry = 0x28, .rnr_timer = 0x29, .profile = 0x2a, .in_capsule = 0x2b2c,
		.srq = 1,
	};
	static const u8 expected[KCMPING_WIRE_REQUEST_MAX] = {
		'k', 'c', 'm', 'p', 1, 1, 2, 3, 4, 1, 2, 5, 0, 0x65, 6, 7,
		8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23,
		24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37, 38, 39,
		5, 40, 41, 42, 43, 44,
	};
	static const struct kcmping_test flags = {
		.verify = 1, .more = 1, .is_queue = 1, .sets_rnr = 1,
	};
	struct kcmping_wire_request wire;

	kcmping_wire_encode_request(&wire, KCMPING_IB_CM, &asked);
	KUNIT_EXPECT_MEMEQ(test, &wire, expected, sizeof(wire));
	kcmping_wire_encode_request(&wire, KCMPING_IB_CM, &flags);
	KUNIT_EXPECT_EQ(test, get(&wire, &flags_place), 0x92);
	KUNIT_EXPECT_EQ(test, ((u8 *)&wire)[KCMPING_WIRE_HINTS_AT], 2);
}

static enum kcmping_reason verdict_on(const struct kcmping_test *asked)
{
	struct kcmping_wire_request wire;
	struct decoded out;

	kcmping_wire_encode_request(&wire, KCMPING_RDMA_CM, asked);
	decode(REQUEST, &wire, sizeof(wire), &out);
	return out.err.reason;
}

static void one_step_past_any_limit_is_refused(struct kunit *test)
{
	struct kcmping_test asked = largest;
	u32 *const limited[] = {
		&asked.size, &asked.window, &asked.chain, &asked.signal, &asked.max_inline,
		&asked.offset, &asked.index, &asked.connections, &asked.in_capsule,
	};
	u32 *const choices[] = { &asked.wait, &asked.invalidate, &asked.fault, &asked.profile };
	int i;

	for (i = 0; i < ARRAY_SIZE(limited); i++) {
		asked = largest;
		asked.segment = KCMPING_MAX_SIZE;
		++*limited[i];
		KUNIT_EXPECT_EQ_MSG(test, verdict_on(&asked), KCMPING_LIMIT, "field %d", i);
	}
	for (i = 0; i < ARRAY_SIZE(choices); i++) {
		asked = largest;
		++*choices[i];
		KUNIT_EXPECT_EQ_MSG(test, verdict_on(&asked), KCMPING_UNSUPPORTED, "field %d", i);
	}
}

static void only_io_has_queues(struct kunit *test)
{
	struct kcmping_test asked = { .window = 1, .chain = 1, .signal = 1, .is_queue = true };

	for (asked.workload = 0; asked.workload < KCMPING_NR_WORKLOADS; asked.workload++) {
		asked.size = kcmping_workload_of(&asked)->max_size;
		asked.segment = asked.size;
		KUNIT_EXPECT_EQ(test, verdict_on(&asked),
				asked.workload == KCMPING_WORKLOAD_io ? 0 : KCMPING_PROTOCOL);
	}
}

static void segments_are_few_and_longer_than_control_messages(struct kunit *test)
{
	static const struct {
		u32 size, segment;
		bool good;
	} examples[] = {
		{ 1, 1, true }, { 512, 512, true }, { 514, 513, true }, { 32768, 1024, true },
		{ 0, 0 }, { 1, 0 }, { 1, 2 }, { 2, 1 }, { 513, 512 }, { 32769, 1024 },
		{ U32_MAX, U32_MAX },
	};
	struct kcmping_test asked = largest;
	int i;

	for (i = 0; i < ARRAY_SIZE(examples); i++) {
		asked.size = examples[i].size;
		asked.segment = examples[i].segment;
		KUNIT_EXPECT_EQ_MSG(test, verdict_on(&asked), examples[i].good ? 0 : KCMPING_LIMIT,
				    "%u in segments of %u", asked.size, asked.segment);
	}
}

static void only_zeroes_are_taken_for_rping(struct kunit *test)
{
	u8 data[KCMPING_WIRE_REQUEST_MAX] = {};
	struct decoded out;

	KUNIT_EXPECT_EQ(test, decode(REQUEST, data, 0, &out), 0);
	KUNIT_EXPECT_EQ(test, decode(REQUEST, data, sizeof(data), &out), 0);
	KUNIT_EXPECT_TRUE(test, out.peer.foreign);
	KUNIT_EXPECT_EQ(test, out.test.workload, KCMPING_WORKLOAD_ping);

	data[sizeof(data) - 1] = 1;
	decode(REQUEST, data, sizeof(data), &out);
	KUNIT_EXPECT_EQ(test, out.err.reason, KCMPING_PROTOCOL);
}

static void another_version_is_named_but_its_reject_is_read(struct kunit *test)
{
	union message wire;
	struct decoded out;
	enum kind kind;

	for (kind = REQUEST; kind <= REJECT; kind++) {
		size_t len = encode(kind, &wire);

		wire.request.header.version++;
		decode(kind, &wire, kind == REJECT ? len : sizeof(wire.request.header), &out);
		KUNIT_EXPECT_EQ(test, out.err.reason,
				kind == REJECT ? KCMPING_BUSY : KCMPING_BAD_VERSION);
	}
}

/* Release 0.1.0 has five, and leaves the byte zero. */
static void a_reject_says_how_many_workloads_the_server_has(struct kunit *test)
{
	union message wire;
	struct decoded out;

	decode(REJECT, &wire, encode(REJECT, &wire), &out);
	KUNIT_EXPECT_EQ(test, ((u8 *)&wire)[7], KCMPING_NR_WORKLOADS);
	KUNIT_EXPECT_EQ(test, out.peer.workloads, KCMPING_NR_WORKLOADS);
	wire.reject.workloads = 0;
	decode(REJECT, &wire, sizeof(wire.reject), &out);
	KUNIT_EXPECT_EQ(test, out.peer.workloads, 5);
}

static void a_reply_can_only_lower_the_request(struct kunit *test)
{
	struct kcmping_wire_reply wire;
	struct kcmping_error err = {};
	struct kcmping_peer peer;
	int round;

	for (round = 0; round < ROUNDS; round++) {
		struct kcmping_test asked = {
			.size = SZ_32K, .segment = SZ_2K, .window = 4, .in_capsule = 300,
		};
		struct kcmping_test granted = { .segment = 256 * unit_between(test, 0, 9) };
		bool good;

		granted.segment += unit_between(test, 0, 2) - 1;
		granted.window = unit_between(test, 0, 5);
		granted.in_capsule = 100 * unit_between(test, 0, 3) + unit_between(test, 0, 1);
		good = within(granted.segment, SZ_1K, SZ_2K) && within(granted.window, 1, 4) &&
		       granted.in_capsule <= 300;

		err.reason = KCMPING_OK;
		kcmping_wire_encode_reply(&wire, KCMPING_RDMA_CM, 0, 0, &granted);
		kcmping_wire_decode_reply(&wire, sizeof(wire), &peer, &asked, &err);
		KUNIT_ASSERT_EQ(test, err.reason, good ? KCMPING_OK : KCMPING_PROTOCOL);
		KUNIT_ASSERT_EQ(test, asked.segment, good ? granted.segment : SZ_2K);
		KUNIT_ASSERT_EQ(test, asked.window, good ? granted.window : 4);
		KUNIT_ASSERT_EQ(test, asked.in_capsule, good ? granted.in_capsule : 300);
	}
}

static void a_report_carries_counts_events_and_the_failure(struct kunit *test)
{
	struct kcmping_corruption corrupt = { .op = 5, .offset = 6, .expected = 7, .actual = 8 };
	struct kcmping_error err = { .phase = KCMPING_PHASE_TRANSFER };
	struct kcmping_report report = {
		.ops = 1, .bytes = 2, .cpu.thread_ns = 3, .nr_entries = 3,
		.entries = {
			{ .time = 100, .event = KCMPING_EV_REQ_RECEIVED },
			{ .time = 110, .event = KCMPING_NR_EVENTS },
			{ .time = 130, .event = KCMPING_EV_NOTIFY, .status = -EISCONN },
		},
	};
	struct kcmping_wire_report wire;
	struct decoded out;

	kcmping_fail_corrupt(&err, "message", &corrupt);
	kcmping_wire_encode_report(&wire, &report, &err);
	KUNIT_ASSERT_EQ(test, decode(REPORT, &wire, sizeof(wire), &out), -EIO);

	KUNIT_EXPECT_EQ(test, out.report.ops, 1);
	KUNIT_EXPECT_EQ(test, out.report.bytes, 2);
	KUNIT_EXPECT_EQ(test, out.report.cpu.thread_ns, 3);
	KUNIT_EXPECT_EQ(test, out.report.nr_entries, 2);
	KUNIT_EXPECT_EQ(test, out.report.entries[1].time, 30);
	KUNIT_EXPECT_EQ(test, out.report.entries[1].status, -EISCONN);
	KUNIT_EXPECT_EQ(test, out.err.reason, KCMPING_CORRUPT);
	KUNIT_EXPECT_EQ(test, out.err.phase, KCMPING_PHASE_TRANSFER);
	KUNIT_EXPECT_TRUE(test, out.err.from_peer);
	KUNIT_EXPECT_MEMEQ(test, &out.err.corrupt, &corrupt, offsetofend(typeof(corrupt), actual));
}

static void expect_safe(struct kunit *test, int ret, const struct decoded *out)
{
	const struct kcmping_error *err = &out->err;
	const char *at = err->message;
	u32 i;

	while (*at >= ' ' && *at <= '~' && *at != '"' && *at != '\\')
		at++;
	KUNIT_ASSERT_EQ(test, *at, '\0');
	KUNIT_ASSERT_EQ(test, ret, err->reason ? -EIO : 0);
	KUNIT_ASSERT_LT(test, err->reason, KCMPING_NR_REASONS);
	KUNIT_ASSERT_NE(test, err->reason, KCMPING_DEVICE_REMOVED);
	if (!str_has_prefix(err->message, "the client reports"))
		KUNIT_ASSERT_FALSE(test, kcmping_is_cancellation(err->reason));
	KUNIT_ASSERT_LE(test, out->report.deltas.count, KCMPING_MAX_DELTAS);
	KUNIT_ASSERT_LT(test, err->phase, KCMPING_NR_PHASES);
	KUNIT_ASSERT_LT(test, out->peer.cm, KCMPING_NR_CMS);
	KUNIT_ASSERT_EQ(test, verdict_on(&out->test), KCMPING_OK);
	KUNIT_ASSERT_LT(test, out->report.established_by, KCMPING_NR_ESTABLISHERS);
	KUNIT_ASSERT_LE(test, out->report.nr_entries, KCMPING_REPORT_ENTRIES);
	for (i = 0; i < out->report.nr_entries; i++)
		KUNIT_ASSERT_LT(test, out->report.entries[i].event, KCMPING_NR_EVENTS);
}

/* The message ends where its allocation does, so KASAN sees a read past it. */
static void a_message_cut_short_is_never_believed(struct kunit *test)
{
	u8 *end = unit_alloc(test, sizeof(union message)) + sizeof(union message);
	union message wire;
	struct decoded out;
	enum kind kind;
	size_t len;

	for (kind = 0; kind < NR_KINDS; kind++) {
		for (len = encode(kind, &wire); len--;) {
			int ret = decode(kind, memcpy(end - len, &wire, len), len, &out);

			expect_safe(test, ret, &out);
			if (kind == REJECT)
				KUNIT_ASSERT_EQ(test, ret, 0);
			else if (!out.peer.foreign)
				KUNIT_ASSERT_EQ(test, out.err.reason, KCMPING_PROTOCOL);
		}
	}
}

static void a_damaged_message_decodes_to_something_safe(struct kunit *test)
{
	union message wire;
	struct decoded out;
	int round;

	for (round = 0; round < ROUNDS; round++) {
		enum kind kind = round % NR_KINDS;
		size_t len = encode(kind, &wire);
		u32 at = unit_between(test, 0, len - 1);
		u32 count = 1 + unit_any_size(test, 9);

		unit_fill(test, (u8 *)&wire + at, min_t(u32, count, len - at));
		expect_safe(test, decode(kind, &wire, len, &out), &out);
	}
}

static void no_reason_that_a_peer_gives_is_taken_for_a_local_one(struct kunit *test)
{
	union message wire;
	struct decoded out;
	int reason;

	for (reason = 0; reason <= U8_MAX; reason++) {
		encode(REJECT, &wire);
		wire.reject.reason = reason;
		memset(wire.reject.message, reason, sizeof(wire.reject.message));
		decode(REJECT, &wire, sizeof(wire.reject), &out);
		expect_safe(test, -EIO, &out);

		encode(REPORT, &wire);
		wire.report.reason = reason;
		memset(wire.report.message, reason, sizeof(wire.report.message));
		decode(REPORT, &wire, sizeof(wire.report), &out);
		expect_safe(test, reason ? -EIO : 0, &out);
	}
}

static void a_reply_clears_the_hints_that_the_server_does_not_know(struct kunit *test)
{
	union message wire;
	struct decoded out;

	KUNIT_ASSERT_EQ(test, decode(REPLY, &wire, encode(REPLY, &wire), &out), 0);
	KUNIT_EXPECT_TRUE(test, out.test.says_goodbye && out.test.sets_rnr);
	wire.reply.hints = 0;
	KUNIT_ASSERT_EQ(test, decode(REPLY, &wire, sizeof(wire.reply), &out), 0);
	KUNIT_EXPECT_FALSE(test, out.test.says_goodbye || out.test.sets_rnr);
	KUNIT_ASSERT_EQ(test, decode(REPLY, &wire, 0, &out), 0);
	KUNIT_EXPECT_FALSE(test, out.test.says_goodbye || out.test.sets_rnr);
}

static void rnr_values_are_checked(struct kunit *test)
{
	struct kcmping_test asked = largest;

	asked.rnr_retry++;
	KUNIT_EXPECT_EQ(test, verdict_on(&asked), KCMPING_LIMIT);
	asked = largest;
	asked.rnr_timer++;
	KUNIT_EXPECT_EQ(test, verdict_on(&asked), KCMPING_LIMIT);
}

static void a_goodbye_never_passes_and_only_a_stop_is_endless(struct kunit *test)
{
	struct kcmping_wire_goodbye wire = { .msg.value = cpu_to_be64(1) };
	struct decoded out;
	int reason;

	for (reason = 0; reason <= U8_MAX; reason++) {
		bool kept = reason && reason < KCMPING_NR_REASONS &&
			    reason != KCMPING_DEVICE_REMOVED;

		wire.reason = reason;
		KUNIT_ASSERT_EQ(test, decode(GOODBYE, &wire, sizeof(wire), &out), -EIO);
		KUNIT_ASSERT_EQ(test, out.err.reason, kept ? reason : KCMPING_PEER_GONE);
		KUNIT_ASSERT_EQ(test, out.err.endless, reason == KCMPING_CANCELLED);
		KUNIT_ASSERT_TRUE(test, out.err.from_peer && out.err.peer_verdict);
	}
}

static void a_peers_counter_names_become_plain_keys(struct kunit *test)
{
	struct kcmping_wire_counters wire = { .count = 3, .counters[0].name = "a.b 1\nstate" };
	struct kcmping_deltas deltas;
	struct kcmping_error err = {};

	memset(wire.counters[2].name, 'x', sizeof(wire.counters[2].name));
	wire.counters[2].delta = cpu_to_be64(U64_MAX);
	KUNIT_ASSERT_EQ(test, kcmping_wire_decode_counters(&wire, sizeof(wire), &deltas, &err), 0);
	KUNIT_EXPECT_STREQ(test, &deltas.counters[0].name[0], "a_b_1_state");
	KUNIT_EXPECT_STREQ(test, &deltas.counters[1].name[0], "_");
	KUNIT_EXPECT_EQ(test, strlen(deltas.counters[2].name), KCMPING_COUNTER_NAME_LEN - 1);
	KUNIT_EXPECT_EQ(test, deltas.counters[2].value, U64_MAX);

	wire.count = KCMPING_MAX_DELTAS + 1;
	kcmping_wire_decode_counters(&wire, sizeof(wire), &deltas, &err);
	KUNIT_EXPECT_EQ(test, err.reason, KCMPING_PROTOCOL);
}

static void counters_that_rose_are_sent_and_those_that_do_not_fit_are_counted(struct kunit *test)
{
	struct kcmping_reading *reading = unit_alloc(test, struct_size(reading, counters, 20));
	struct kcmping_deltas deltas;
	int i;

	for (i = 0; i < 20; i++)
		add_counter(reading, KCMPING_COUNTED_CM, "err", i);
	kcmping_reading_digest(reading, &deltas);
	KUNIT_EXPECT_EQ(test, deltas.counters[0].value, 1);
	KUNIT_EXPECT_EQ(test, deltas.count, KCMPING_MAX_DELTAS);
	KUNIT_EXPECT_EQ(test, deltas.omitted, 19 - KCMPING_MAX_DELTAS);
}

static struct kunit_case wire_cases[] = {
	KUNIT_CASE(a_request_at_every_limit_arrives_whole),
	KUNIT_CASE(each_field_of_a_request_is_where_protocol_1_has_it),
	KUNIT_CASE(one_step_past_any_limit_is_refused),
	KUNIT_CASE(only_io_has_queues),
	KUNIT_CASE(segments_are_few_and_longer_than_control_messages),
	KUNIT_CASE(only_zeroes_are_taken_for_rping),
	KUNIT_CASE(another_version_is_named_but_its_reject_is_read),
	KUNIT_CASE(a_reject_says_how_many_workloads_the_server_has),
	KUNIT_CASE(a_reply_can_only_lower_the_request),
	KUNIT_CASE(a_report_carries_counts_events_and_the_failure),
	KUNIT_CASE(a_message_cut_short_is_never_believed),
	KUNIT_CASE(a_damaged_message_decodes_to_something_safe),
	KUNIT_CASE(no_reason_that_a_peer_gives_is_taken_for_a_local_one),
	KUNIT_CASE(a_reply_clears_the_hints_that_the_server_does_not_know),
	KUNIT_CASE(rnr_values_are_checked),
	KUNIT_CASE(a_goodbye_never_passes_and_only_a_stop_is_endless),
	KUNIT_CASE(a_peers_counter_names_become_plain_keys),
	KUNIT_CASE(counters_that_rose_are_sent_and_those_that_do_not_fit_are_counted),
	{}
};

static struct kunit_suite wire_suite = {
	.name = "kcmping-wire",
	.init = unit_init,
	.test_cases = wire_cases,
};

kunit_test_suite(wire_suite);
