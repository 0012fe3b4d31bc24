/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_DELTAS_H
#define KCMPING_BASE_DELTAS_H

#include <linux/types.h>

/* This includes the NUL. A longer name is truncated. */
#define KCMPING_COUNTER_NAME_LEN	32

/* This many fit in one control message. */
#define KCMPING_MAX_DELTAS		11

/* The sources of counters that a port has. These values go on the wire. */
enum kcmping_counted {
	KCMPING_COUNTED_DEVICE	= 1 << 0,
	KCMPING_COUNTED_CM	= 1 << 1,
};

struct kcmping_counter {
	char name[KCMPING_COUNTER_NAME_LEN];
	u64 value;
};

/**
 * struct kcmping_deltas - the retry and error counters of a port that rose during a run
 * @known: the counters could be read; otherwise all else is zero
 * @counted: enum kcmping_counted
 * @count: of @counters
 * @omitted: how many more rose
 * @device: the name of the port's device
 * @counters: each with its delta as its value
 */
struct kcmping_deltas {
	bool known;
	u8 counted;
	u8 count;
	u16 omitted;
	char device[KCMPING_COUNTER_NAME_LEN];
	struct kcmping_counter counters[KCMPING_MAX_DELTAS];
};

#endif
