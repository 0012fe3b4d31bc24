/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CONTROL_SETTING_H
#define KCMPING_CONTROL_SETTING_H

#include "control/control.h"

enum kcmping_setting_type {
	KCMPING_NUMBER,
	KCMPING_HEX,		/* decimal, or hexadecimal after 0x */
	KCMPING_POWER_OF_2,
	KCMPING_SIZE,
	KCMPING_SECONDS,
	KCMPING_WORD,
	KCMPING_PORT,		/* a number that shows what "auto" comes to */
	KCMPING_ADDRESS,
	KCMPING_GID,
	KCMPING_PREFIXES,
	KCMPING_CPUS,
	KCMPING_DEVICE,
};

/* A field of struct kcmping_settings, and what may be written to it. */
struct kcmping_setting {
	const char *name;
	size_t offset;
	size_t size;
	enum kcmping_setting_type type;
	u64 min;
	u64 max;
	bool has_auto;
	const char *const *words;	/* max + 1 of them */
};

ssize_t kcmping_setting_show(struct config_item *item, const struct kcmping_setting *setting,
			     char *page);
ssize_t kcmping_setting_store(struct config_item *item, const struct kcmping_setting *setting,
			      const char *page, size_t count);

#endif
