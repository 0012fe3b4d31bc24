// SPDX-License-Identifier: GPL-2.0-only
/* Refusing a setting or a start. */

#include <linux/errno.h>
#include <linux/kernel.h>

#include "base/refusal.h"

const char *const kcmping_refusal_names[KCMPING_NR_REFUSALS] = {
	[KCMPING_NOT_REFUSED]		= "",
	[KCMPING_REFUSED_INVALID]	= "invalid",
	[KCMPING_REFUSED_MISSING]	= "missing",
	[KCMPING_REFUSED_NEEDS]		= "needs",
	[KCMPING_REFUSED_EXCLUDES]	= "excludes",
	[KCMPING_REFUSED_ACTIVE]	= "active",
	[KCMPING_REFUSED_NAMESPACE]	= "namespace",
	[KCMPING_REFUSED_NO_MEMORY]	= "no_memory",
	[KCMPING_REFUSED_CANNOT_LISTEN]	= "cannot_listen",
};

static int errno_of(enum kcmping_refusal_code code)
{
	switch (code) {
	case KCMPING_REFUSED_ACTIVE:
		return -EBUSY;
	case KCMPING_REFUSED_NAMESPACE:
		return -EOPNOTSUPP;
	case KCMPING_REFUSED_NO_MEMORY:
		return -ENOMEM;
	case KCMPING_REFUSED_CANNOT_LISTEN:
		return -EIO;
	default:
		return -EINVAL;
	}
}

int kcmping_refuse(struct kcmping_refusal *why, enum kcmping_refusal_code code,
		   const char *setting, const char *fmt, ...)
{
	va_list args;

	why->code = code;
	why->setting = setting;
	va_start(args, fmt);
	vsnprintf(why->message, sizeof(why->message), fmt, args);
	va_end(args);
	return errno_of(code);
}

int kcmping_refuse_needs(struct kcmping_refusal *why, const char *setting, const char *other,
			 const char *value)
{
	why->other = other;
	why->other_value = value;
	return kcmping_refuse(why, KCMPING_REFUSED_NEEDS, setting, "needs %s=%s", other, value);
}

/* @value is NULL if any value but the default is in the way. */
int kcmping_refuse_excludes(struct kcmping_refusal *why, const char *setting, const char *other,
			    const char *value)
{
	why->other = other;
	why->other_value = value;
	return kcmping_refuse(why, KCMPING_REFUSED_EXCLUDES, setting,
			      "cannot be combined with %s%s%s", other, value ? "=" : "",
			      value ?: "");
}
