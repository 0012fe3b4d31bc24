/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CONTROL_SETTING_H
#define KCMPING_CONTROL_SETTING_H

#include "base/setting_table.h"
#include "control/control.h"

ssize_t kcmping_setting_show(struct config_item *item, enum kcmping_setting_id id, char *page);
ssize_t kcmping_setting_store(struct config_item *item, enum kcmping_setting_id id,
			      const char *page, size_t count);

#endif
