/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_COUNTER_NAMES_H
#define KCMPING_VERBS_COUNTER_NAMES_H

#include <linux/types.h>

bool kcmping_counts_trouble(const char *name, u32 quirks);

#endif
