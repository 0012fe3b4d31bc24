/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CONTROL_PARSE_H
#define KCMPING_CONTROL_PARSE_H

/* Text to values. Each takes text without white space around it, and is strict. */

#include "base/settings.h"

bool kcmping_parse_number(const char *text, u64 *value);
bool kcmping_parse_id(const char *text, u64 *value);
bool kcmping_parse_count(const char *text, u64 *count);
bool kcmping_parse_size(const char *text, u64 *bytes);
bool kcmping_parse_seconds(const char *text, u64 *ns);
bool kcmping_parse_word(const char *text, const char *const *words, u32 count, u64 *index);
bool kcmping_parse_addr(char *text, union kcmping_addr *addr);
bool kcmping_parse_gid(const char *text, union kcmping_addr *gid);
bool kcmping_parse_allow(char *text, struct kcmping_allow_list *allow);

#endif
