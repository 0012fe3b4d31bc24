// SPDX-License-Identifier: GPL-2.0-only
/* A file for each setting. */

#include <linux/module.h>

#include "control/setting.h"

/* configfs does not tell a handler which file it is called for, so each needs its own. */
#define SETTING(id, ...)									\
static ssize_t show_##id(struct config_item *item, char *page)					\
{												\
	return kcmping_setting_show(item, KCMPING_SETTING_##id, page);				\
}												\
static ssize_t store_##id(struct config_item *item, const char *page, size_t count)		\
{												\
	return kcmping_setting_store(item, KCMPING_SETTING_##id, page, count);			\
}												\
static struct configfs_attribute attr_##id = {							\
	.ca_name = #id, .ca_mode = 0644, .ca_owner = THIS_MODULE,				\
	.show = show_##id, .store = store_##id,							\
};

#include "base/setting_list.h"
#undef SETTING

struct configfs_attribute *const kcmping_settings_attrs[] = {
#define SETTING(id, ...) &attr_##id,
#include "base/setting_list.h"
#undef SETTING
	NULL
};
