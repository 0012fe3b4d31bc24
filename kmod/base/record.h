/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_RECORD_H
#define KCMPING_BASE_RECORD_H

#include <linux/seq_buf.h>

/* A line of a record: "<prefix><key> <JSON value>". */
void kcmping_put_number(struct seq_buf *out, const char *prefix, const char *key, u64 value);
void kcmping_put_bool(struct seq_buf *out, const char *key, bool value);
void kcmping_put_text(struct seq_buf *out, const char *prefix, const char *key, const char *text);

#endif
