// SPDX-License-Identifier: GPL-2.0-only
/* The settings whose "auto" depends on other settings. */

#include "base/profile.h"
#include "base/settings.h"

/* This is rping's port. ib_cm uses the next one, since the two CMs cannot share a port. */
#define DEFAULT_PORT	7174

#define DEFAULT_RETRIES	7

u32 kcmping_settings_port(const struct kcmping_settings *settings)
{
	const struct kcmping_cm_params *cm = &settings->cm;

	return cm->port == KCMPING_AUTO ? DEFAULT_PORT + cm->kind : cm->port;
}

static bool has_profile(const struct kcmping_settings *settings)
{
	return settings->role == KCMPING_CLIENT && settings->test.workload == KCMPING_WORKLOAD_io;
}

u32 kcmping_settings_retry_count(const struct kcmping_settings *settings)
{
	if (settings->cm.retry_count != KCMPING_AUTO)
		return settings->cm.retry_count;
	return has_profile(settings) ? kcmping_profile_of(&settings->test)->retry_count :
				       DEFAULT_RETRIES;
}

u32 kcmping_settings_rnr_retry(const struct kcmping_settings *settings)
{
	if (settings->cm.rnr_retry != KCMPING_AUTO)
		return settings->cm.rnr_retry;
	return has_profile(settings) ? kcmping_profile_of(&settings->test)->rnr_retry :
				       DEFAULT_RETRIES;
}
