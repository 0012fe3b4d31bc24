// SPDX-License-Identifier: GPL-2.0-only
/* Unit tests for kcmping. They share no state with it, and need no device. */

#include <linux/module.h>
#include <linux/prandom.h>

#include "unit.h"

static unsigned long long seed = 1;
module_param(seed, ullong, 0444);
MODULE_PARM_DESC(seed, "For the property tests");

int unit_init(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct rnd_state), GFP_KERNEL);
	if (!test->priv)
		return -ENOMEM;

	prandom_seed_state(test->priv, seed);
	unit_world = (struct unit_world) {};
	return 0;
}

u64 unit_random(struct kunit *test)
{
	u64 high = prandom_u32_state(test->priv);

	return high << 32 | prandom_u32_state(test->priv);
}

/* Both ends are included. */
u32 unit_between(struct kunit *test, u32 low, u32 high)
{
	return low + (prandom_u32_state(test->priv) * (high - low + 1ULL) >> 32);
}

/* A number of up to @bits bits, as likely to be short as long. */
u64 unit_any_size(struct kunit *test, u32 bits)
{
	u32 shift = 64 - unit_between(test, 1, bits);

	return unit_random(test) >> shift;
}

void unit_fill(struct kunit *test, void *data, size_t len)
{
	prandom_bytes_state(test->priv, data, len);
}

/* Zeroed, and freed when the case ends. KASAN guards its very last byte. */
void *unit_alloc(struct kunit *test, size_t size)
{
	void *data = kunit_kzalloc(test, size, GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, data);
	return data;
}

MODULE_DESCRIPTION("Unit tests for kcmping");
MODULE_LICENSE("GPL");
