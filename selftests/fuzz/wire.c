// SPDX-License-Identifier: GPL-2.0-only
/*
 * A libFuzzer target for the wire decoders. The sanitizers catch a read past the
 * input; the assertions are what the rest of the module relies on.
 */

#include "input.h"

#define FAULT_ARGUMENT_AT 44

#define assert_same(a, b, field) assert((a)->field == (b)->field)

static void check_text(const char *text)
{
	for (; *text; text++)
		assert(*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\');
}

static void check_error(int ret, const struct kcmping_error *err)
{
	assert(ret == (err->reason ? -EIO : 0));
	assert(err->reason < KCMPING_NR_REASONS && err->phase < KCMPING_NR_PHASES);
	assert(!ret == !err->message[0]);
	check_text(err->message);

	/* Only this end can know it. */
	assert(err->reason != KCMPING_DEVICE_REMOVED);
}

/* Nothing but a client's goodbye can cancel a run. */
static void check_outcome(int ret, const struct kcmping_error *err)
{
	check_error(ret, err);
	assert(!kcmping_is_cancellation(err->reason));
}

static void check_peer(const struct kcmping_peer *peer)
{
	assert(peer->cm < KCMPING_NR_CMS && peer->notify < KCMPING_NR_NOTIFIES);
}

static void check_segments(const struct kcmping_test *test)
{
	assert(test->size <= KCMPING_MAX_SIZE && test->segment <= test->size);
	if (!test->size)
		return;
	assert(test->segment && kcmping_test_segments(test) <= KCMPING_MAX_SEGMENTS);
	assert(test->segment == test->size || test->segment > KCMPING_MSG_SIZE);
}

static void check_limits(const struct kcmping_test *test)
{
	assert(test->workload < KCMPING_NR_WORKLOADS && test->op < KCMPING_NR_OPS);
	assert(test->wait < KCMPING_NR_WAIT_MODES && test->invalidate < KCMPING_NR_INVALIDATES);
	assert(test->fault < KCMPING_NR_FAULTS && test->fault_delay <= KCMPING_MAX_FAULT_DELAY);
	assert(test->window >= 1 && test->window <= KCMPING_MAX_DEPTH);
	assert(test->signal >= 1 && test->signal <= KCMPING_MAX_DEPTH);
	assert(test->chain >= 1 && test->chain <= KCMPING_MAX_CHAIN);
	assert(test->max_inline <= KCMPING_MAX_INLINE && test->offset <= KCMPING_MAX_OFFSET);
	assert(test->index < KCMPING_MAX_THREADS);
	assert(test->profile < KCMPING_NR_PROFILES && test->in_capsule <= KCMPING_MAX_CAPSULE);
	assert(!test->sets_rnr || (test->rnr_retry <= KCMPING_MAX_RNR_RETRY &&
				   test->rnr_timer <= KCMPING_MAX_RNR_TIMER));
	check_segments(test);
}

/* Return whether it is a good one from kcmping. */
static bool fuzz_request(const u8 *data, size_t len, struct kcmping_test *test)
{
	const struct kcmping_wire_request *in = (const void *)data;
	struct kcmping_wire_request out;
	struct kcmping_peer peer = {};
	struct kcmping_error err = {};
	int ret;

	ret = kcmping_wire_decode_request(data, len, &peer, test, &err);
	check_outcome(ret, &err);
	check_peer(&peer);
	assert(ret || !peer.foreign || !memchr_inv(data, 0, len));
	if (ret || peer.foreign)
		return false;

	check_limits(test);
	kcmping_wire_encode_request(&out, peer.cm, test);
	assert(in->header.version == KCMPING_WIRE_VERSION);
	/* What follows those is clamped, or ignored if it is not known. */
	assert(!memcmp(out.fields, in->fields, FAULT_ARGUMENT_AT - sizeof(out.header)));
	return true;
}

static void fuzz_reply(const u8 *data, size_t len)
{
	const size_t skip = sizeof(struct kcmping_wire_request);
	const struct kcmping_wire_reply *in;
	struct kcmping_test asked, granted;
	struct kcmping_wire_reply out;
	struct kcmping_peer peer = {};
	struct kcmping_error err = {};
	int ret;

	if (len < skip || !fuzz_request(data, skip, &asked))
		return;

	in = (const void *)(data + skip);
	granted = asked;
	ret = kcmping_wire_decode_reply(in, len - skip, &peer, &granted, &err);
	check_outcome(ret, &err);
	check_peer(&peer);
	check_limits(&granted);
	assert(granted.segment <= asked.segment && granted.window <= asked.window);
	assert(granted.in_capsule <= asked.in_capsule);
	assert(granted.says_goodbye <= asked.says_goodbye && granted.sets_rnr <= asked.sets_rnr);
	assert(!peer.foreign || !(granted.says_goodbye || granted.sets_rnr));
	if (ret || peer.foreign) {
		assert_same(&granted, &asked, segment);
		assert_same(&granted, &asked, window);
		assert_same(&granted, &asked, in_capsule);
		return;
	}

	kcmping_wire_encode_reply(&out, peer.cm, peer.notify, peer.port_mtu, &granted);
	assert_same(&out, in, header.version);
	assert_same(&out, in, segment);
	assert_same(&out, in, window);
	assert_same(&out, in, in_capsule);
}

static void fuzz_reject(const u8 *data, size_t len)
{
	struct kcmping_peer peer = {};
	struct kcmping_error err = {};
	int ret;

	ret = kcmping_wire_decode_reject(data, len, &peer, &err);
	check_outcome(ret, &err);
	check_peer(&peer);
	assert(!ret == (peer.foreign || len < sizeof(struct kcmping_wire_reject)));
	assert(err.reason != KCMPING_CORRUPT);
	assert(ret ? peer.workloads > KCMPING_WORKLOAD_reg : !peer.workloads);
}

static void fuzz_damage(const u8 *data, size_t len)
{
	const struct kcmping_wire_damage *in = (const void *)data;
	struct kcmping_wire_damage out;
	struct kcmping_error err = {};

	check_outcome(kcmping_wire_decode_damage(data, len, &err), &err);
	assert(err.reason == (len < sizeof(out) ? KCMPING_PROTOCOL : KCMPING_CORRUPT));
	if (len < sizeof(out))
		return;

	kcmping_wire_encode_damage(&out, &err.corrupt);
	assert(!memcmp(&out.corrupt, &in->corrupt, out.corrupt.reserved - (u8 *)&out.corrupt));
}

static void fuzz_report(const u8 *data, size_t len)
{
	const struct kcmping_wire_report *in = (const void *)data;
	struct kcmping_report report = {};
	struct kcmping_wire_report out;
	struct kcmping_error err = {};
	int ret;

	ret = kcmping_wire_decode_report(data, len, &report, &err);
	check_outcome(ret, &err);
	assert(!ret == (len >= sizeof(out) && !in->reason));
	if (len < sizeof(out))
		return;

	assert(report.established_by < KCMPING_NR_ESTABLISHERS);
	assert(report.nr_entries <= KCMPING_REPORT_ENTRIES);
	for (u32 i = 0; i < report.nr_entries; i++) {
		assert(report.entries[i].event < KCMPING_NR_EVENTS);
		assert(report.entries[i].time >= 0 && report.entries[i].time <= S64_MAX / 4);
	}

	kcmping_wire_encode_report(&out, &report, &err);
	assert(!memcmp(&out.ops, &in->ops, &out.established_by - (u8 *)&out.ops));
}

static void fuzz_goodbye(const u8 *data, size_t len)
{
	struct kcmping_test test = { .endless = len % 2 };
	struct kcmping_error err = {};

	check_error(kcmping_wire_decode_goodbye(data, len, &test, &err), &err);
	assert(err.reason && err.peer_verdict == (len >= sizeof(struct kcmping_wire_goodbye)));
	assert(!err.endless || (test.endless && err.reason == KCMPING_CANCELLED));
}

static void fuzz_counters(const u8 *data, size_t len)
{
	struct kcmping_deltas deltas = {};
	struct kcmping_error err = {};
	int ret;

	ret = kcmping_wire_decode_counters(data, len, &deltas, &err);
	check_outcome(ret, &err);
	assert(deltas.known == !ret && deltas.count <= KCMPING_MAX_DELTAS);
	assert(strlen(deltas.device) < sizeof(deltas.device));
	check_text(deltas.device);
	for (u32 i = 0; i < deltas.count; i++) {
		const char *at = deltas.counters[i].name;

		assert(*at && strlen(at) < KCMPING_COUNTER_NAME_LEN);
		for (; *at; at++)
			assert(isalnum(*at) || *at == '_');
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t len)
{
	struct kcmping_test test;

	if (!len--)
		return 0;

	switch (*data++ % NR_DECODERS) {
	case REQUEST:
		fuzz_request(data, len, &test);
		break;
	case REPLY:
		fuzz_reply(data, len);
		break;
	case REJECT:
		fuzz_reject(data, len);
		break;
	case DAMAGE:
		fuzz_damage(data, len);
		break;
	case REPORT:
		fuzz_report(data, len);
		break;
	case GOODBYE:
		fuzz_goodbye(data, len);
		break;
	case COUNTERS:
		fuzz_counters(data, len);
		break;
	}
	return 0;
}
