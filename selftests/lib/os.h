/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LIB_OS_H
#define LIB_OS_H

#include <errno.h>
#include <error.h>
#include <stdbool.h>
#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define __printf(format_at, args_at) __attribute__((format(printf, format_at, args_at)))

#define EXIT_USAGE 2

#define die(...) error(1, 0, __VA_ARGS__)
#define die_errno(...) error(1, errno, __VA_ARGS__)

/* Times are seconds on the monotonic clock. */
double now(void);
void nap(double seconds);
bool keep_waiting(double since, double limit);

bool read_file(const char *path, char *text, size_t size);
__printf(1, 2) void shell(const char *format, ...);
unsigned long parse_number(const char *name, const char *text, unsigned long min,
			   unsigned long max);

void watchdog_start(void);
__printf(2, 3) void watch(double limit, const char *format, ...);
double unwatch(void);

#endif
