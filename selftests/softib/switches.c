// SPDX-License-Identifier: GPL-2.0-only
/* Faults for a test to switch on, in debugfs. Documentation/softib.rst describes them. */

#include <linux/debugfs.h>

#include "softib.h"

struct setting {
	u32 value;	/* under softib_lock */
	u32 max;
};

static struct setting drop_class = { .max = U8_MAX };
static struct setting drop_attribute = { .max = U16_MAX };
static struct setting dropped = { .max = 0 };
static struct setting corrupt = { .max = SOFTIB_MAX_MESSAGE };

static struct dentry *directory;

bool softib_should_drop(const struct softib_buffer *mad)
{
	struct softib_buffer buffer;
	struct ib_mad_hdr header;

	lockdep_assert_held(&softib_lock);

	if (!drop_class.value || mad->length < sizeof(header))
		return false;

	softib_buffer_from_memory(&buffer, &header, sizeof(header));
	softib_buffer_copy(&buffer, 0, mad, 0, sizeof(header));
	if (header.mgmt_class != drop_class.value ||
	    (drop_attribute.value && be16_to_cpu(header.attr_id) != drop_attribute.value))
		return false;

	dropped.value++;
	return true;
}

/* It fires once. */
bool softib_should_corrupt(u32 length)
{
	lockdep_assert_held(&softib_lock);

	if (!corrupt.value || length < corrupt.value)
		return false;

	corrupt.value = 0;
	return true;
}

static int setting_get(void *data, u64 *value)
{
	const struct setting *setting = data;

	spin_lock_irq(&softib_lock);
	*value = setting->value;
	spin_unlock_irq(&softib_lock);
	return 0;
}

static int setting_set(void *data, u64 value)
{
	struct setting *setting = data;

	if (value > setting->max)
		return -ERANGE;

	spin_lock_irq(&softib_lock);
	setting->value = value;
	spin_unlock_irq(&softib_lock);
	return 0;
}

static int link_get(void *data, u64 *value)
{
	*value = softib_is_cabled();
	return 0;
}

static int link_set(void *data, u64 value)
{
	if (value > 1)
		return -ERANGE;

	softib_set_cabled(value);
	return 0;
}

static int plugged_get(void *index, u64 *value)
{
	*value = softib_is_plugged((uintptr_t)index);
	return 0;
}

static int plugged_set(void *index, u64 value)
{
	return value > 1 ? -ERANGE : softib_set_plugged((uintptr_t)index, value);
}

DEFINE_DEBUGFS_ATTRIBUTE(setting_fops, setting_get, setting_set, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(link_fops, link_get, link_set, "%llu\n");
DEFINE_DEBUGFS_ATTRIBUTE(plugged_fops, plugged_get, plugged_set, "%llu\n");

static void add(const char *name, void *data, const struct file_operations *fops)
{
	debugfs_create_file_unsafe(name, 0600, directory, data, fops);
}

void softib_switches_init(void)
{
	directory = debugfs_create_dir(KBUILD_MODNAME, NULL);
	add("drop_class", &drop_class, &setting_fops);
	add("drop_attribute", &drop_attribute, &setting_fops);
	add("dropped", &dropped, &setting_fops);
	add("corrupt", &corrupt, &setting_fops);
	add("link", NULL, &link_fops);
	add("plugged0", (void *)0, &plugged_fops);
	add("plugged1", (void *)1, &plugged_fops);
}

void softib_switches_exit(void)
{
	debugfs_remove(directory);
}
