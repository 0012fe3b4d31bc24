// SPDX-License-Identifier: GPL-2.0-only
/* Bytes as text: pairs of hexadecimal digits, where "XX*N " is N of the same. */

#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peer.h"

struct bytes bytes_parse(char *text, uint8_t *data, size_t size)
{
	struct bytes bytes = { .data = data };

	while (text && *(text += strspn(text, " "))) {
		char pair[] = { text[0], text[1], '\0' };
		size_t count = 1;

		if (!isxdigit(pair[0]) || !isxdigit(pair[1]))
			errx(2, "not hexadecimal: %s", text);
		text += 2;
		if (*text == '*')
			count = strtoul(text + 1, &text, 10);
		if (count > size - bytes.len)
			errx(2, "more than %zu bytes", size);

		memset(data + bytes.len, strtoul(pair, NULL, 16), count);
		bytes.len += count;
	}
	return bytes;
}

void bytes_print(struct bytes bytes)
{
	for (size_t i = 0; i < bytes.len; i++)
		printf("%02x", bytes.data[i]);
}

void bytes_print_runs(struct bytes bytes)
{
	size_t start, end;

	for (start = 0; start < bytes.len; start = end) {
		for (end = start; end < bytes.len && bytes.data[end] == bytes.data[start]; end++)
			;
		printf("%s%02x*%zu", start ? " " : "", bytes.data[start], end - start);
	}
}
