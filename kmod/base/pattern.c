// SPDX-License-Identifier: GPL-2.0-only
/* The data patterns of test messages, and the faults that damage them on request. */

#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "base/pattern.h"

/*
 * Every word depends on both its message and its place, in all its bits, so
 * data that is stale, shifted or out of order does not match.
 */
static u64 first_state(u64 seed)
{
	seed *= GOLDEN_RATIO_64;
	return (seed ^ seed >> 32) * GOLDEN_RATIO_64;
}

static __le64 next_word(u64 *state)
{
	*state += GOLDEN_RATIO_64;
	return cpu_to_le64(*state ^ *state >> 29);
}

void kcmping_pattern_fill(u8 *data, u32 len, u64 seed)
{
	u64 state = first_state(seed);
	__le64 word;

	for (; len >= sizeof(word); len -= sizeof(word), data += sizeof(word)) {
		word = next_word(&state);
		memcpy(data, &word, sizeof(word));
	}
	word = next_word(&state);
	memcpy(data, &word, len);
}

/* Return true if @data is intact; otherwise @found has the first wrong byte. */
bool kcmping_pattern_check(const u8 *data, u32 len, u64 seed, struct kcmping_corruption *found)
{
	u64 state = first_state(seed);
	__le64 word, actual = 0;
	u32 at;

	for (at = 0;; at += sizeof(word)) {
		word = next_word(&state);
		if (len - at < sizeof(word)) {
			memcpy(&actual, data + at, len - at);
			break;
		}
		memcpy(&actual, data + at, sizeof(word));
		if (actual != word)
			break;
	}

	if (kcmping_pattern_compare((u8 *)&word, (u8 *)&actual,
				    min_t(u32, len - at, sizeof(word)), found))
		return true;
	found->offset += at;
	return false;
}

/*
 * rping's payload. Its server echoes only up to the first NUL, so this has to
 * be text with exactly one, at the end.
 */
void kcmping_pattern_fill_text(u8 *data, u32 len, u64 ping)
{
	const u32 letters = 'z' - 'A' + 1;
	u32 at = scnprintf((char *)data, len, "rdma-ping-%llu: ", ping);
	u32 letter = do_div(ping, letters);

	for (; at < len - 1; at++) {
		data[at] = 'A' + letter;
		if (++letter == letters)
			letter = 0;
	}
	data[len - 1] = '\0';
}

bool kcmping_pattern_compare(const u8 *expected, const u8 *actual, u32 len,
			     struct kcmping_corruption *found)
{
	u32 at;

	if (!memcmp(expected, actual, len))
		return true;

	/* The peer can still be writing, so the difference may be gone again. */
	for (at = 0; at < len - 1 && expected[at] == actual[at]; at++)
		;
	found->offset = at;
	found->expected = expected[at];
	found->actual = actual[at];
	return false;
}

/* The caller handles KCMPING_FAULT_STALE, since only it has the previous message. */
void kcmping_pattern_damage(u8 *data, u32 len, enum kcmping_fault fault)
{
	u32 half = len / 2, i;

	switch (fault) {
	case KCMPING_FAULT_CORRUPT:
		data[half] ^= 0x80;
		break;
	case KCMPING_FAULT_SHIFT:
		memmove(data + 1, data, len - 1);
		break;
	case KCMPING_FAULT_SWAP:
		for (i = 0; i < half; i++)
			swap(data[i], data[half + i]);
		break;
	default:
		break;
	}
}
