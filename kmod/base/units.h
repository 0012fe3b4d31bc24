/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_UNITS_H
#define KCMPING_BASE_UNITS_H

#include <linux/kernel.h>

/* @bytes as a whole number of the largest unit that a size can be written in. */
static inline u64 kcmping_size_in_unit(u64 bytes, const char **unit)
{
	static const char *const units[] = { "", "K", "M", "G" };
	int i = 0;

	for (; bytes && !(bytes & 1023) && i < ARRAY_SIZE(units) - 1; i++)
		bytes >>= 10;
	*unit = units[i];
	return bytes;
}

#endif
