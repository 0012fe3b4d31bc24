// SPDX-License-Identifier: GPL-2.0-only
/* A client's request. Each field's row says where it travels and what range it has. */

#include <linux/build_bug.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/string.h>

#include "base/setting_table.h"
#include "base/wire.h"

static_assert(sizeof(struct kcmping_wire_request) == KCMPING_WIRE_REQUEST_MAX);

#define FIELD(field, words, low, high, place) {				\
	.name = words,							\
	.offset = offsetof(struct kcmping_test, field),			\
	.size = sizeof_field(struct kcmping_test, field),		\
	.min = low, .max = high, .wire = place }
#define BYTES(offset, bytes) { .at = offset, .len = bytes }

/* What a client has worked out from its settings and its device. */
static const struct kcmping_setting derived[] = {
	FIELD(client_id, "id", 0, U64_MAX, BYTES(16, 8)),
	FIELD(segment, "segment", 0, KCMPING_MAX_SIZE, BYTES(28, 4)),
	FIELD(window, "depth", 1, KCMPING_MAX_DEPTH, BYTES(32, 2)),
	FIELD(index, "number of QPs", 0, KCMPING_MAX_THREADS - 1, BYTES(38, 2)),
	FIELD(connections, "number of connections", 0, U32_MAX, BYTES(40, 4)),
	FIELD(rnr_retry, "rnr_retry", 0, U8_MAX, BYTES(49, 1)),
	FIELD(rnr_timer, "rnr_timer", 0, U8_MAX, BYTES(50, 1)),
	FIELD(in_capsule, "in-capsule size", 0, KCMPING_MAX_CAPSULE, BYTES(52, 2)),
	FIELD(is_queue, "kind of connection", 0, 1, KCMPING_WIRE_FLAG(7)),
	FIELD(endless, "length", 0, 1, KCMPING_WIRE_FLAG(5)),
	FIELD(sets_rnr, "hint", 0, 1, KCMPING_WIRE_HINT(KCMPING_WIRE_SETS_RNR)),
	FIELD(says_goodbye, "hint", 0, 1, KCMPING_WIRE_HINT(KCMPING_WIRE_SAYS_GOODBYE)),
};

static const struct kcmping_wire_place flags_place = BYTES(KCMPING_WIRE_FLAGS_AT, 2);

/* This holds fault_at if the fault damages data, and otherwise fault_delay in microseconds. */
static const struct kcmping_wire_place fault_place = BYTES(44, 4);

/* The next field that is on the wire, or NULL. Start with *@cursor at 0. */
static const struct kcmping_setting *next_field(unsigned int *cursor)
{
	const struct kcmping_setting *field;

	while (*cursor < KCMPING_NR_SETTINGS + ARRAY_SIZE(derived)) {
		field = *cursor < KCMPING_NR_SETTINGS ? &kcmping_setting_table[*cursor] :
			&derived[*cursor - KCMPING_NR_SETTINGS];
		++*cursor;
		if (field->wire.at)
			return field;
	}
	return NULL;
}

static void put(struct kcmping_wire_request *wire, const struct kcmping_wire_place *place,
		u64 value)
{
	u8 *bytes = (u8 *)wire + place->at;
	int i;

	if (place->bit)
		value = value ? place->bit : 0;
	for (i = place->len - 1; i >= 0; i--, value >>= 8)
		bytes[i] |= value;
}

static u64 get(const struct kcmping_wire_request *wire, const struct kcmping_wire_place *place)
{
	const u8 *bytes = (const u8 *)wire + place->at;
	u64 value = 0;
	int i;

	for (i = 0; i < place->len; i++)
		value = value << 8 | bytes[i];
	return place->bit ? !!(value & place->bit) : value;
}

void kcmping_wire_encode_request(struct kcmping_wire_request *wire, enum kcmping_cm_kind cm,
				 const struct kcmping_test *test)
{
	const struct kcmping_setting *field;
	unsigned int cursor = 0;

	*wire = (struct kcmping_wire_request) { .header = kcmping_wire_header(cm) };
	while ((field = next_field(&cursor)))
		put(wire, &field->wire, kcmping_setting_get(field, test));
	put(wire, &fault_place, kcmping_test_damages_data(test) ? test->fault_at :
	    div_u64(test->fault_delay, NSEC_PER_USEC));
}

static void unpack(const struct kcmping_wire_request *wire, struct kcmping_test *test)
{
	const struct kcmping_setting *field;
	unsigned int cursor = 0;

	*test = (struct kcmping_test) {
		.fault_at = get(wire, &fault_place),
		.fault_delay = min(get(wire, &fault_place) * NSEC_PER_USEC,
				   KCMPING_MAX_FAULT_DELAY),
	};
	while ((field = next_field(&cursor)))
		kcmping_setting_set(field, test, get(wire, &field->wire));
}

/* A choice or a flag that this module lacks may be one that a later release has. */
static bool is_known(const struct kcmping_wire_request *wire, const struct kcmping_test *test)
{
	const struct kcmping_setting *field;
	struct kcmping_wire_request understood;
	unsigned int cursor = 0;

	while ((field = next_field(&cursor)))
		if (field->type == KCMPING_WORD && kcmping_setting_get(field, test) > field->max)
			return false;

	kcmping_wire_encode_request(&understood, KCMPING_RDMA_CM, test);
	return get(wire, &flags_place) == get(&understood, &flags_place);
}

static const char *field_out_of_range(const struct kcmping_test *test)
{
	const struct kcmping_setting *field;
	unsigned int cursor = 0;

	while ((field = next_field(&cursor))) {
		u64 value = kcmping_setting_get(field, test);

		if (!kcmping_setting_allows(field, value) && (value || !field->wire.may_be_zero))
			return field->name;
	}

	if (!kcmping_wire_segment_fits(test->segment, test->size))
		return "segment";
	if (test->held && test->connections > KCMPING_MAX_HELD)
		return "number of held connections";
	if (test->sets_rnr && test->rnr_retry > KCMPING_MAX_RNR_RETRY)
		return "rnr_retry";
	if (test->sets_rnr && test->rnr_timer > KCMPING_MAX_RNR_TIMER)
		return "rnr_timer";
	return NULL;
}

/*
 * On success each field of @test is in range; whether they suit the workload is for
 * the caller to check. A foreign peer leaves @test alone.
 */
int kcmping_wire_decode_request(const void *data, size_t len, struct kcmping_peer *peer,
				struct kcmping_test *test, struct kcmping_error *err)
{
	const struct kcmping_wire_request *wire = data;
	const char *what;

	/* rping and krping send no private data, which IB pads with zeroes. */
	kcmping_wire_decode_peer(data, len, peer);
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

	unpack(wire, test);
	if (!is_known(wire, test))
		return kcmping_fail(err, KCMPING_UNSUPPORTED,
				    "the request asks for a test that this server does not have");
	what = field_out_of_range(test);
	return what ? kcmping_fail(err, KCMPING_LIMIT, "the requested %s is out of range",
				   what) : 0;
}
