/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_FOOTPRINT_H
#define KCMPING_VERBS_FOOTPRINT_H

/*
 * Upper bounds on what allocations take. Verbs do not say what a driver allocates,
 * so these cover the largest of rxe, siw and mlx5, whichever is in use.
 */

#include <linux/log2.h>
#include <linux/mm.h>

#include "base/budget.h"

/* kvmalloc() tries kmalloc() first, which rounds up to a power of two. */
static inline u64 kcmping_heap_bytes(size_t size)
{
	return (u64)roundup_pow_of_two(size ?: 1) * KCMPING_SLAB_FACTOR;
}

/*
 * A driver's ring. Its length and the size of an entry both go up to a power of
 * two. rxe keeps one entry vacant, and its header takes another page.
 */
static inline u64 kcmping_ring_bytes(u32 entries, u32 entry_size)
{
	u64 bytes = (u64)roundup_pow_of_two(entries + 1) * roundup_pow_of_two(entry_size);

	/* Allow for page tables, or for KASAN's shadow memory. */
	bytes += bytes >> (IS_ENABLED(CONFIG_KASAN) ? 2 : 6);
	return round_up(bytes, PAGE_SIZE) + PAGE_SIZE;
}

#endif
