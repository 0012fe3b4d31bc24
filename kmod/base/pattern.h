/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_PATTERN_H
#define KCMPING_BASE_PATTERN_H

#include "base/error.h"
#include "base/test.h"

void kcmping_pattern_fill(u8 *data, u32 len, u64 seed);
bool kcmping_pattern_check(const u8 *data, u32 len, u64 seed, struct kcmping_corruption *found);

void kcmping_pattern_fill_text(u8 *data, u32 len, u64 ping);
bool kcmping_pattern_compare(const u8 *expected, const u8 *actual, u32 len,
			     struct kcmping_corruption *found);

void kcmping_pattern_damage(u8 *data, u32 len, enum kcmping_fault fault);

#endif
