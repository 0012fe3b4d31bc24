/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_BUDGET_H
#define KCMPING_BASE_BUDGET_H

#include <linux/sizes.h>
#include <linux/types.h>

#include "base/error.h"

#define KCMPING_MIN_MEMORY SZ_1M

/* KASAN pads every slab object, and shadows the rest. */
#define KCMPING_SLAB_FACTOR (IS_ENABLED(CONFIG_KASAN) ? 2 : 1)

struct kcmping_settings;

/* The account of one job, or of all the jobs whose settings name the same budget. */
struct kcmping_budget;

/* Memory that counts against a budget. It starts out zeroed, and can outlive its job. */
struct kcmping_charge {
	struct kcmping_budget *budget;
	u64 bytes;
};

u64 kcmping_budget_default(void);
struct kcmping_budget *kcmping_budget_get(const char *name);
void kcmping_budget_put(struct kcmping_budget *budget);

int kcmping_budget_check(const struct kcmping_settings *settings, const char *what, u64 bytes,
			 struct kcmping_error *err);
u64 kcmping_budget_spare(const struct kcmping_budget *budget,
			 const struct kcmping_settings *settings);

int kcmping_charge_add(struct kcmping_charge *charge, struct kcmping_budget *budget,
		       const struct kcmping_settings *settings, u64 bytes,
		       struct kcmping_error *err);
void kcmping_charge_move(struct kcmping_charge *to, struct kcmping_charge *from, u64 bytes);
void kcmping_charge_release(struct kcmping_charge *charge);

#endif
