// SPDX-License-Identifier: GPL-2.0-only
/* What an I/O's data is, if it is verified. */

#include <linux/highmem.h>

#include "base/pattern.h"
#include "workload/io_queue.h"

/* No two I/Os of a run share a seed, whichever queue they are on. */
static u64 seed_of(const struct kcmping_test *test, u64 sequence)
{
	return test->client_id + ((u64)test->index << 56) + sequence;
}

void kcmping_io_fill(const struct kcmping_test *test, u8 *data, u64 sequence)
{
	bool faulty = kcmping_test_damages_data(test) && sequence == test->fault_at;

	if (faulty && test->fault == KCMPING_FAULT_STALE)
		sequence--;
	kcmping_pattern_fill(data, test->size, seed_of(test, sequence));
	if (faulty)
		kcmping_pattern_damage(data, test->size, test->fault);
	if (is_vmalloc_addr(data))
		flush_kernel_vmap_range(data, test->size);
}

bool kcmping_io_is_intact(const struct kcmping_test *test, const u8 *data, u64 sequence,
			  struct kcmping_corruption *found)
{
	if (is_vmalloc_addr(data))
		invalidate_kernel_vmap_range((void *)data, test->size);
	found->op = sequence;
	return kcmping_pattern_check(data, test->size, seed_of(test, sequence), found);
}
