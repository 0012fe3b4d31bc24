// SPDX-License-Identifier: GPL-2.0-only
/* The list of settings as a table, and access to a setting by its row. */

#include <linux/build_bug.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "base/budget.h"
#include "base/setting_table.h"
#include "base/wire.h"

static_assert(offsetof(struct kcmping_settings, test) == 0);

#define SECOND		((u64)NSEC_PER_SEC)
#define DAY		(24 * 3600 * SECOND)
#define MIN_WAIT	(SECOND / 100)

/* This outlasts a card's retries, so that the card's error is seen first. rxe retries for ever. */
#define DEFAULT_TIMEOUT	(30 * SECOND)

#define RANGE(kind, low, high)	.type = kind, .min = low, .max = high
#define NUMBER(low, high)	RANGE(KCMPING_NUMBER, low, high)
#define SIZE(low, high)		RANGE(KCMPING_SIZE, low, high)
#define SECONDS(low, high)	RANGE(KCMPING_SECONDS, low, high)
#define FLAG			RANGE(KCMPING_FLAG, 0, 1)
#define WORDS(list)		.words = list, RANGE(KCMPING_WORD, 0, ARRAY_SIZE(list) - 1)
#define AUTO			.has_auto = true
#define IB_CM_ONLY		.ib_cm_only = true
#define UNLISTED		.unlisted = true

#define WIRE(offset, bytes)	.wire.at = offset, .wire.len = bytes
#define WIRE_FLAG(number)	.wire = KCMPING_WIRE_FLAG(number)
#define WIRE_HINT(hint)		.wire = KCMPING_WIRE_HINT(hint)

static bool registers_per_io(const struct kcmping_test *test)
{
	return test->per_io;
}

static bool has_fault(const struct kcmping_test *test)
{
	return test->fault;
}

static bool has_delay(const struct kcmping_test *test)
{
	return test->fault == KCMPING_FAULT_DELAY_RTU || test->fault == KCMPING_FAULT_DELAY_ACCEPT;
}

const struct kcmping_setting kcmping_setting_table[KCMPING_NR_SETTINGS] = {
#define SETTING(id, field, ...) {					\
	#id, offsetof(struct kcmping_settings, field),			\
	sizeof_field(struct kcmping_settings, field), __VA_ARGS__ },
#include "base/setting_list.h"
#undef SETTING
};

u64 kcmping_setting_get(const struct kcmping_setting *setting, const void *base)
{
	const void *field = base + setting->offset;

	return setting->size == sizeof(u64) ? *(const u64 *)field : *(const u32 *)field;
}

void kcmping_setting_set(const struct kcmping_setting *setting, void *base, u64 value)
{
	void *field = base + setting->offset;

	if (setting->size == sizeof(u64))
		*(u64 *)field = value;
	else
		*(u32 *)field = value;
}

static u64 default_value(const struct kcmping_setting *setting)
{
	return setting->has_auto ? kcmping_setting_auto(setting) : setting->initial;
}

void kcmping_setting_reset(const struct kcmping_setting *setting, void *base)
{
	if (kcmping_setting_is_scalar(setting))
		kcmping_setting_set(setting, base, default_value(setting));
	else
		memset(base + setting->offset, 0, setting->size);
}

bool kcmping_setting_is_default(const struct kcmping_setting *setting, const void *base)
{
	if (kcmping_setting_is_scalar(setting))
		return kcmping_setting_get(setting, base) == default_value(setting);
	return !memchr_inv(base + setting->offset, 0, setting->size);
}
