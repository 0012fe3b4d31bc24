/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CONTROL_PRINT_H
#define KCMPING_CONTROL_PRINT_H

/* Values to text. */

#include "base/record.h"
#include "base/settings.h"

/* What configfs lets a read return. */
#define KCMPING_PAGE 4096

static inline struct seq_buf kcmping_page(char *page)
{
	struct seq_buf out;

	seq_buf_init(&out, page, KCMPING_PAGE);
	return out;
}

static inline ssize_t kcmping_page_len(struct seq_buf *out)
{
	return seq_buf_has_overflowed(out) ? -EFBIG : seq_buf_used(out);
}

void kcmping_print_size(struct seq_buf *out, u64 bytes);
void kcmping_print_seconds(struct seq_buf *out, u64 ns);
void kcmping_print_addr(struct seq_buf *out, const union kcmping_addr *addr);
void kcmping_print_allow(struct seq_buf *out, const struct kcmping_allow_list *allow);

#endif
