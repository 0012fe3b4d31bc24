/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef ATTRS_H
#define ATTRS_H

#include <glob.h>
#include <stdbool.h>
#include <stddef.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* What configfs moves at once, and room for a NUL. */
#define VALUE_SIZE 4097

/* main.c. Paths are relative to the module's directory. The first two return an errno. */
int put(const char *path, const char *data, size_t len);
int get(const char *path, char value[VALUE_SIZE]);
glob_t attributes_of(const char *job);
const char *name_of(const char *path);
bool is_text(const char *value);

/* Each is one test, and exits on a failure. */
void test_values(const char *job);
void test_privilege(const char *job);
void test_races(const char *address);

#endif
