/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_WIRE_H
#define KCMPING_BASE_WIRE_H

/*
 * Every byte that one kcmping sends another, apart from test data. See
 * Documentation/protocol.rst. Reserved fields are sent as zero and ignored.
 */

#include "base/cpu.h"
#include "base/error.h"
#include "base/deltas.h"
#include "base/test.h"
#include "base/timeline.h"

#define KCMPING_WIRE_MAGIC	0x6b636d70	/* "kcmp" */
#define KCMPING_WIRE_VERSION	1

/* The most private data that every transport carries. */
#define KCMPING_WIRE_REQUEST_MAX	56
#define KCMPING_WIRE_REJECT_MAX		148

/* The longest control message, with room for padding. */
#define KCMPING_MSG_SIZE	512

/**
 * struct kcmping_wire_header - starts all private data, in every version
 * @magic: KCMPING_WIRE_MAGIC
 * @version: KCMPING_WIRE_VERSION
 * @cm: the sender's enum kcmping_cm_kind
 */
struct kcmping_wire_header {
	__be32 magic;
	u8 version;
	u8 cm;
} __packed;

/* A server refuses a request with a flag that it does not know, but ignores such a hint. */
#define KCMPING_WIRE_FLAGS_AT	12
#define KCMPING_WIRE_HINTS_AT	48

enum kcmping_wire_hint {
	KCMPING_WIRE_HELD		= 1 << 0,
	KCMPING_WIRE_SETS_RNR		= 1 << 1,
	KCMPING_WIRE_SAYS_GOODBYE	= 1 << 2,
};

/* These initialise the struct kcmping_wire_place of one of the 16 flags, or of a hint. */
#define KCMPING_WIRE_FLAG(number) \
	{ .at = KCMPING_WIRE_FLAGS_AT + 1 - (number) / 8, .len = 1, .bit = 1 << (number) % 8 }
#define KCMPING_WIRE_HINT(hint) { .at = KCMPING_WIRE_HINTS_AT, .len = 1, .bit = (hint) }

/* A REQ's private data. base/setting_list.h and base/request.c lay out its fields. */
struct kcmping_wire_request {
	struct kcmping_wire_header header;
	u8 fields[50];
} __packed;

/**
 * struct kcmping_wire_reply - in the REP
 * @header: the server's
 * @notify: the server's enum kcmping_notify, to explain a lost RTU
 * @hints: those of the request that the server knows
 * @segment: granted; no more than was asked for
 * @window: likewise
 * @in_capsule: likewise
 * @port_mtu: the enum ib_mtu of the largest path that a RoCE server takes; otherwise 0
 * @reserved: zero
 */
struct kcmping_wire_reply {
	struct kcmping_wire_header header;
	u8 notify;
	u8 hints;
	__be32 segment;
	__be16 window;
	__be16 in_capsule;
	u8 port_mtu;
	u8 reserved[7];
} __packed;

/**
 * struct kcmping_wire_reject - in the REJ; the same in every version
 * @header: the server's
 * @reason: enum kcmping_reason
 * @workloads: how many the server has; release 0.1.0 sends 0
 * @message: the server's own words, padded with NULs
 */
struct kcmping_wire_reject {
	struct kcmping_wire_header header;
	u8 reason;
	u8 workloads;
	char message[140];
} __packed;

/**
 * struct kcmping_wire_ping - rping's only message
 * @addr: of the client's buffer
 * @rkey: for it
 * @len: of it; the server's answers are all zero
 */
struct kcmping_wire_ping {
	__be64 addr;
	__be32 rkey;
	__be32 len;
} __packed;

enum kcmping_wire_type {
	KCMPING_MSG_SETUP = 1,
	KCMPING_MSG_START,
	KCMPING_MSG_CREDIT,
	KCMPING_MSG_GRANT,
	KCMPING_MSG_DONE,
	KCMPING_MSG_MARK,
	KCMPING_MSG_MARK_ACK,
	KCMPING_MSG_FINISH,
	KCMPING_MSG_REPORT,
	KCMPING_MSG_DAMAGE,
	KCMPING_MSG_GOODBYE,
	KCMPING_MSG_COUNTERS,
	KCMPING_MSG_STEP,	/* of a case; conform/remote.c lays it out */
};

enum kcmping_stage {
	KCMPING_STAGE_NONE,
	KCMPING_STAGE_WARM,
	KCMPING_STAGE_OVER,
};

/**
 * struct kcmping_wire_msg - a control message, or the start of a longer one
 * @type: enum kcmping_wire_type
 * @stage: MARK and MARK_ACK: the enum kcmping_stage that the sender has reached
 * @reserved: zero
 * @rkey: GRANT: for @value
 * @value: GRANT: an address. CREDIT: a segment count. MARK and GOODBYE: an
 *	operation count.
 * @reserved2: zero; makes the length differ from that of a ping
 */
struct kcmping_wire_msg {
	u8 type;
	u8 stage;
	u8 reserved[2];
	__be32 rkey;
	__be64 value;
	u8 reserved2[8];
} __packed;

/**
 * struct kcmping_wire_setup - each side's first message in lat and bw
 * @msg: of type SETUP
 * @count: this connection's share of the operations, or 0 for no limit
 * @duration: in nanoseconds, or 0 for no limit
 * @warmup: in nanoseconds
 * @regions: where the peer may aim each segment, unless there are GRANTs
 */
struct kcmping_wire_setup {
	struct kcmping_wire_msg msg;
	__be64 count;
	__be64 duration;
	__be64 warmup;
	struct {
		__be64 addr;
		__be32 rkey;
	} __packed regions[KCMPING_MAX_SEGMENTS];
} __packed;

/* The fields are those of struct kcmping_corruption. */
struct kcmping_wire_corruption {
	__be64 op;
	__be32 offset;
	u8 expected;
	u8 actual;
	u8 reserved[2];
} __packed;

/**
 * struct kcmping_wire_damage - tells the server that the client received damaged data
 * @msg: of type DAMAGE
 * @corrupt: the first wrong byte
 */
struct kcmping_wire_damage {
	struct kcmping_wire_msg msg;
	struct kcmping_wire_corruption corrupt;
} __packed;

/**
 * struct kcmping_wire_goodbye - tells the server why the client's run did not pass
 * @msg: of type GOODBYE
 * @reason: enum kcmping_reason
 * @phase: enum kcmping_phase
 * @reserved: zero
 * @corrupt: the first wrong byte, if that is the reason
 * @message: the client's own words, padded with NULs
 */
struct kcmping_wire_goodbye {
	struct kcmping_wire_msg msg;
	u8 reason;
	u8 phase;
	u8 reserved[6];
	struct kcmping_wire_corruption corrupt;
	char message[160];
} __packed;

/* This is sent just before a report. The fields are those of struct kcmping_deltas. */
struct kcmping_wire_counters {
	struct kcmping_wire_msg msg;
	u8 counted;
	u8 count;
	__be16 omitted;
	u8 reserved[4];
	char device[KCMPING_COUNTER_NAME_LEN];
	struct {
		char name[KCMPING_COUNTER_NAME_LEN];
		__be64 delta;
	} __packed counters[KCMPING_MAX_DELTAS];
} __packed;

enum kcmping_command_flag {
	KCMPING_COMMAND_WRITE	= 1 << 0,	/* the data goes to the server */
	KCMPING_COMMAND_INLINE	= 1 << 1,	/* it follows the command, or the response */
	KCMPING_COMMAND_WARMUP	= 1 << 2,	/* the I/O is not counted */
};

/**
 * struct kcmping_wire_command - asks for one I/O; padded to the size that the profile has
 * @flags: enum kcmping_command_flag
 * @reserved: zero
 * @tag: the client's slot; below the window
 * @len: of the data
 * @sequence: the number of the I/O on its queue
 * @addr: of the client's buffer; 0 if the data is inline
 * @rkey: for it, which the response invalidates; likewise
 */
struct kcmping_wire_command {
	u8 flags;
	u8 reserved;
	__be16 tag;
	__be32 len;
	__be64 sequence;
	__be64 addr;
	__be32 rkey;
} __packed;

/* Ends the I/O whose command had these values. It is padded likewise. */
struct kcmping_wire_response {
	u8 reserved[6];
	__be16 tag;
	__be64 sequence;
} __packed;

#define KCMPING_REPORT_ENTRIES 14

/* The server's last message: its answer to FINISH or GOODBYE, or why it gave up. */
struct kcmping_wire_report {
	struct kcmping_wire_msg msg;
	__be64 ops;
	__be64 bytes;
	__be64 thread_ns;
	__be64 system_ns;
	__be64 elapsed_ns;
	__be32 cpus;
	u8 established_by;
	u8 reason;
	u8 phase;
	u8 nr_entries;
	struct kcmping_wire_corruption corrupt;
	char message[160];
	struct {
		__be64 time;	/* nanoseconds since the first */
		__be32 status;
		u8 event;
		u8 reserved[3];
	} __packed entries[KCMPING_REPORT_ENTRIES];
} __packed;

/* A decoded report, with the server's timeline and counters. Its error is passed separately. */
struct kcmping_report {
	u64 ops;
	u64 bytes;
	struct kcmping_cpu_use cpu;
	enum kcmping_established_by established_by;
	u32 nr_entries;
	struct kcmping_timeline_entry entries[KCMPING_REPORT_ENTRIES];
	struct kcmping_deltas deltas;
};

/* What the other end said of itself while connecting. */
struct kcmping_peer {
	bool foreign;
	enum kcmping_cm_kind cm;
	enum kcmping_notify notify;
	u8 port_mtu;		/* as in the reply */
	u32 workloads;		/* how many it has, if it has refused; otherwise 0 */
};

struct kcmping_wire_header kcmping_wire_header(enum kcmping_cm_kind cm);
void kcmping_wire_decode_peer(const void *data, size_t len, struct kcmping_peer *peer);
bool kcmping_wire_segment_fits(u32 segment, u32 size);

void kcmping_wire_encode_request(struct kcmping_wire_request *wire, enum kcmping_cm_kind cm,
				 const struct kcmping_test *test);
int kcmping_wire_decode_request(const void *data, size_t len, struct kcmping_peer *peer,
				struct kcmping_test *test, struct kcmping_error *err);

void kcmping_wire_encode_reply(struct kcmping_wire_reply *wire, enum kcmping_cm_kind cm,
			       enum kcmping_notify notify, u8 port_mtu,
			       const struct kcmping_test *test);
int kcmping_wire_decode_reply(const void *data, size_t len, struct kcmping_peer *peer,
			      struct kcmping_test *test, struct kcmping_error *err);

void kcmping_wire_encode_reject(struct kcmping_wire_reject *wire, enum kcmping_cm_kind cm,
				enum kcmping_reason reason, const char *message);
int kcmping_wire_decode_reject(const void *data, size_t len, struct kcmping_peer *peer,
			       struct kcmping_error *err);

void kcmping_wire_encode_damage(struct kcmping_wire_damage *wire,
				const struct kcmping_corruption *corrupt);
int kcmping_wire_decode_damage(const void *data, size_t len, struct kcmping_error *err);

void kcmping_wire_encode_goodbye(struct kcmping_wire_goodbye *wire,
				 const struct kcmping_error *err, u64 ops);
int kcmping_wire_decode_goodbye(const void *data, size_t len, const struct kcmping_test *test,
				struct kcmping_error *err);

void kcmping_wire_encode_counters(struct kcmping_wire_counters *wire,
				  const struct kcmping_deltas *deltas);
int kcmping_wire_decode_counters(const void *data, size_t len, struct kcmping_deltas *deltas,
				 struct kcmping_error *err);

void kcmping_wire_encode_report(struct kcmping_wire_report *wire,
				const struct kcmping_report *report,
				const struct kcmping_error *err);
int kcmping_wire_decode_report(const void *data, size_t len, struct kcmping_report *report,
			       struct kcmping_error *err);

#endif
