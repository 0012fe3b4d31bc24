// SPDX-License-Identifier: GPL-2.0-only
/* Write a good message of each kind to the current directory, for the fuzzer to start from. */

#include <err.h>

#include "input.h"

static void seed(enum decoder decoder, const void *data, size_t len)
{
	static unsigned int number;
	char name[32];
	FILE *file;

	snprintf(name, sizeof(name), "seed-%u", number++);
	file = fopen(name, "w");
	if (!file || fputc(decoder, file) == EOF || fwrite(data, 1, len, file) != len ||
	    fclose(file))
		err(1, "%s", name);
}

static void seed_handshake(const struct kcmping_test *test)
{
	struct {
		struct kcmping_wire_request request;
		struct kcmping_wire_reply reply;
	} __packed wire;

	kcmping_wire_encode_request(&wire.request, KCMPING_IB_CM, test);
	kcmping_wire_encode_reply(&wire.reply, KCMPING_RDMA_CM, KCMPING_NOTIFY_BOTH, 3, test);
	seed(REQUEST, &wire.request, sizeof(wire.request));
	seed(REPLY, &wire, sizeof(wire));
}

static void seed_handshakes(void)
{
	struct kcmping_test test = { .window = 16, .chain = 4, .signal = 4, .connections = 1 };
	const u8 rping[KCMPING_WIRE_REQUEST_MAX] = {};

	for (test.workload = 0; test.workload < KCMPING_NR_WORKLOADS; test.workload++) {
		for (test.op = 0; test.op < KCMPING_NR_OPS; test.op++) {
			test.size = test.op == KCMPING_ATOMIC ? KCMPING_ATOMIC_SIZE : SZ_1M;
			test.segment = min(test.size, SZ_128K);
			seed_handshake(&test);
		}
	}
	seed(REQUEST, rping, sizeof(rping));
}

static void seed_io_queue(void)
{
	static const struct kcmping_test test = {
		.workload = KCMPING_WORKLOAD_io, .profile = KCMPING_NFS, .srq = 1, .is_queue = 1,
		.size = SZ_4K, .segment = SZ_4K, .in_capsule = SZ_4K / 2,
		.window = 32, .chain = 1, .signal = 1, .connections = 2,
	};

	seed_handshake(&test);
}

static void seed_verdicts(void)
{
	struct kcmping_report report = { .ops = 1, .nr_entries = KCMPING_REPORT_ENTRIES };
	struct kcmping_corruption corrupt = { .op = 1, .expected = 2, .actual = 3 };
	struct kcmping_wire_reject reject;
	struct kcmping_wire_damage damage;
	struct kcmping_wire_report wire;
	struct kcmping_error error = {};

	kcmping_wire_encode_reject(&reject, KCMPING_RDMA_CM, KCMPING_BUSY, "it is busy");
	seed(REJECT, &reject, sizeof(reject));
	kcmping_wire_encode_damage(&damage, &corrupt);
	seed(DAMAGE, &damage, sizeof(damage));

	kcmping_wire_encode_report(&wire, &report, &error);
	seed(REPORT, &wire, sizeof(wire));
	kcmping_fail_corrupt(&error, "message", &corrupt);
	kcmping_wire_encode_report(&wire, &report, &error);
	seed(REPORT, &wire, sizeof(wire));
}

static void seed_final_messages(void)
{
	struct kcmping_deltas deltas = { .count = 1, .device = "rxe0", .counters = {{ "err", 1 }} };
	struct kcmping_wire_counters counters;
	struct kcmping_wire_goodbye goodbye;
	struct kcmping_error error = {};

	kcmping_fail_cancelled(&error);
	kcmping_wire_encode_goodbye(&goodbye, &error, 1);
	seed(GOODBYE, &goodbye, sizeof(goodbye));
	kcmping_wire_encode_counters(&counters, &deltas);
	seed(COUNTERS, &counters, sizeof(counters));
}

int main(void)
{
	seed_handshakes();
	seed_io_queue();
	seed_verdicts();
	seed_final_messages();
	return 0;
}
