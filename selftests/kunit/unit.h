/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_UNIT_H
#define KCMPING_UNIT_H

#include <kunit/test.h>

#include "base/status.h"

/* main.c. With unit_init() as its suite's init, a case draws the same numbers in every run. */
int unit_init(struct kunit *test);
u64 unit_random(struct kunit *test);
u32 unit_between(struct kunit *test, u32 low, u32 high);
u64 unit_any_size(struct kunit *test, u32 bits);
void unit_fill(struct kunit *test, void *data, size_t len);
void *unit_alloc(struct kunit *test, size_t size);

/* doubles.c: what has been asked of the parts of the module that are not here */
struct unit_world {
	atomic_t live[KCMPING_NR_LIVE];
	atomic_t changes;
	int rejects;
	u8 reject_reason;
	int closes;
	bool cannot_listen;
};

extern struct unit_world unit_world;

#endif
