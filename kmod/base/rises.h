/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_RISES_H
#define KCMPING_BASE_RISES_H

#include <linux/types.h>

/* With its NUL. A longer name is cut. */
#define KCMPING_COUNTER_NAME_LEN	32

/* As many as fit a control message. */
#define KCMPING_MAX_RISES		11

/* Whose counters a port has. These go on the wire. */
enum kcmping_counted {
	KCMPING_COUNTED_DEVICE	= 1 << 0,
	KCMPING_COUNTED_CM	= 1 << 1,
};

struct kcmping_counter {
	char name[KCMPING_COUNTER_NAME_LEN];
	u64 value;
};

/**
 * struct kcmping_rises - the retry and error counters of a port that rose during a run
 * @known: they were looked at; otherwise all else is zero
 * @counted: enum kcmping_counted
 * @count: of @counters
 * @omitted: how many more rose
 * @device: the port's
 * @counters: each with its rise
 */
struct kcmping_rises {
	bool known;
	u8 counted;
	u8 count;
	u16 omitted;
	char device[KCMPING_COUNTER_NAME_LEN];
	struct kcmping_counter counters[KCMPING_MAX_RISES];
};

#endif
