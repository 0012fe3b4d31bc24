// SPDX-License-Identifier: GPL-2.0-only
/* result/settings: the values that a run used. */

#include "control/setting.h"

static bool is_listed(const struct kcmping_setting *setting,
		      const struct kcmping_settings *settings)
{
	const struct kcmping_test *test = &settings->test;

	if (setting->unlisted || (setting->listed_if && !setting->listed_if(test)))
		return false;
	if (settings->role == KCMPING_SERVER)
		return setting->group & (KCMPING_FOR_ALL | KCMPING_FOR_SERVER);
	return kcmping_test_uses(test, setting->group);
}

/* A value that is out of range is "auto", and has been left to the kernel or the peer. */
static void put_scalar(struct seq_buf *out, const struct kcmping_setting *setting, u64 value)
{
	if (value > setting->max)
		return;

	if (setting->type == KCMPING_WORD)
		kcmping_put_text(out, "", setting->name, setting->words[value]);
	else if (setting->type == KCMPING_FLAG)
		kcmping_put_bool(out, setting->name, value);
	else
		kcmping_put_number(out, setting->name,
				   setting->type == KCMPING_SECONDS ? "_ns" : "", value);
}

static void put(struct seq_buf *out, const struct kcmping_setting *setting,
		const struct kcmping_settings *settings)
{
	const void *field = (const void *)settings + setting->offset;

	if (kcmping_setting_is_scalar(setting))
		put_scalar(out, setting, kcmping_setting_get(setting, settings));
	else if (setting->type == KCMPING_NAME)
		kcmping_put_text(out, "", setting->name, field);
	else if (setting->type == KCMPING_CPUS && !cpumask_empty(field))
		seq_buf_printf(out, "%s \"%*pbl\"\n", setting->name,
			       cpumask_pr_args((const struct cpumask *)field));
}

void kcmping_print_settings(struct seq_buf *out, const struct kcmping_result *result)
{
	const struct kcmping_settings *settings = result->in_effect ?: result->settings;
	const struct kcmping_test *test = &settings->test;

	kcmping_for_each_setting(setting)
		if (is_listed(setting, settings))
			put(out, setting, settings);
	if (settings->role == KCMPING_SERVER)
		return;

	if (kcmping_test_uses(test, KCMPING_FOR_WINDOW) && kcmping_test_is_planned(test))
		kcmping_put_number(out, "", "segment", test->segment);
	if (kcmping_workload_of(test)->show)
		kcmping_workload_of(test)->show(test, out);
}
