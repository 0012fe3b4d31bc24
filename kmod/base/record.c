// SPDX-License-Identifier: GPL-2.0-only
/* The lines of the records that programs read. */

#include "base/error.h"
#include "base/record.h"

void kcmping_put_number(struct seq_buf *out, const char *prefix, const char *key, u64 value)
{
	seq_buf_printf(out, "%s%s %llu\n", prefix, key, value);
}

void kcmping_put_bool(struct seq_buf *out, const char *key, bool value)
{
	seq_buf_printf(out, "%s %s\n", key, value ? "true" : "false");
}

/* Empty text was not measured, and is left out. */
void kcmping_put_text(struct seq_buf *out, const char *prefix, const char *key, const char *text)
{
	char safe[KCMPING_MESSAGE_LEN];

	if (!text || !*text)
		return;
	kcmping_printable(safe, sizeof(safe), text, sizeof(safe));
	seq_buf_printf(out, "%s%s \"%s\"\n", prefix, key, safe);
}
