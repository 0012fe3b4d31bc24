// SPDX-License-Identifier: GPL-2.0-only
/* Each driver names its counters as it likes, and nothing else says what they count. */

#include <linux/ctype.h>

#include "verbs/counter_names.h"
#include "verbs/quirks.h"

static const char *const trouble[] = {
	/* Errors */
	"err", "icrc", "invalid", "exceed", "mismatch", "no_perm", "unaligned", "unsup",
	"link_down", "linkdown", "noroutes", "truncated", "oflow", "ovr", "underrun",
	/* Loss */
	"retry", "retrans", "resend", "rnr", "nak", "timeout", "seq", "dup", "out of order",
	"missing_resp", "out_of_buffer", "discard", "dscd", "drop",
	/* Congestion */
	"cnp", "ecn", "slow_restart", "txwait", "txflowstall",
	/* All of mlx4's are errors, such as sq_num_tree. */
	"q_num_",
	NULL
};

/* These rise in a clean run. Each teardown flushes the receives, which mlx4 calls wrfe. */
static const char *const harmless[] = { "deferred", "invalidat", "flush", "wrfe", NULL };

static bool has_any(const char *text, const char *const *words)
{
	while (*words && !strstr(text, *words))
		words++;
	return *words;
}

/* Does the counter rise only with errors, loss or congestion? @quirks are its driver's. */
bool kcmping_counts_trouble(const char *name, u32 quirks)
{
	char text[64] = {};
	int i;

	for (i = 0; name[i] && i < sizeof(text) - 1; i++)
		text[i] = tolower(name[i]);

	if (quirks & KCMPING_QUIRK_COUNTS_FLUSHES && strstr(text, "cqe_error"))
		return false;
	/* irdma's retransmission timeouts have a name that is too short to search for. */
	return !strcmp(text, "rto") || (has_any(text, trouble) && !has_any(text, harmless));
}
