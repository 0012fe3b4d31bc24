// SPDX-License-Identifier: GPL-2.0-only
/*
 * Faults on request, to prove that the test bed notices them. Write the name of
 * one to /sys/module/kcmping_fault/parameters/commit. For throwaway guests only.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/sched.h>
#include <linux/slab.h>

static void warn(void)
{
	WARN(1, "planted warning\n");
}

static void use_after_free(void)
{
	char *object = kzalloc(32, GFP_KERNEL), *stale = object;

	OPTIMIZER_HIDE_VAR(stale);
	kfree(object);
	if (stale)
		pr_info("read %d\n", READ_ONCE(*stale));
}

static void bad_shift(void)
{
	int bits = 40;

	OPTIMIZER_HIDE_VAR(bits);
	pr_info("shifted %d\n", 1 << bits);
}

static void lock_pair(struct mutex *first, struct mutex *second)
{
	mutex_lock(first);
	mutex_lock(second);
	mutex_unlock(second);
	mutex_unlock(first);
}

static void lock_inversion(void)
{
	static DEFINE_MUTEX(a);
	static DEFINE_MUTEX(b);

	lock_pair(&a, &b);
	lock_pair(&b, &a);
}

/* Several objects, since a stale pointer on some stack may hide one. */
static noinline void planted_leak(void)
{
	int i;

	for (i = 0; i < 8; i++) {
		void *object = kmalloc(64, GFP_KERNEL);

		if (object)
			memset(object, 0x5a, 64);
		barrier_data(object);
	}
}

/* The next two outlast the detectors only if those are set to one second. */
static void hung_task(void)
{
	msleep(4000);
}

static void soft_lockup(void)
{
	unsigned long end = jiffies + 4 * HZ;

	preempt_disable();
	while (time_before(jiffies, end))
		cpu_relax();
	preempt_enable();
}

static noinline void hard_lockup(void)
{
	local_irq_disable();
	while (irqs_disabled())
		cpu_relax();
}

static const struct {
	const char *name;
	void (*commit)(void);
} faults[] = {
	{ "warn", warn },
	{ "use_after_free", use_after_free },
	{ "bad_shift", bad_shift },
	{ "lock_inversion", lock_inversion },
	{ "leak", planted_leak },
	{ "hung_task", hung_task },
	{ "soft_lockup", soft_lockup },
	{ "hard_lockup", hard_lockup },
};

static int commit_set(const char *name, const struct kernel_param *param)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(faults); i++) {
		if (sysfs_streq(name, faults[i].name)) {
			faults[i].commit();
			return 0;
		}
	}
	return -EINVAL;
}

static const struct kernel_param_ops commit_ops = { .set = commit_set };
module_param_cb(commit, &commit_ops, NULL, 0200);

MODULE_DESCRIPTION("Deliberate faults for testing kcmping's test bed");
MODULE_LICENSE("GPL");
