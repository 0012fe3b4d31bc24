/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_REFUSAL_H
#define KCMPING_BASE_REFUSAL_H

#include "base/error.h"

enum kcmping_refusal_code {
	KCMPING_NOT_REFUSED,
	KCMPING_REFUSED_INVALID,	/* not a value that it takes */
	KCMPING_REFUSED_MISSING,
	KCMPING_REFUSED_NEEDS,		/* the other setting has to have the other value */
	KCMPING_REFUSED_EXCLUDES,	/* the other setting must not have it */
	KCMPING_REFUSED_ACTIVE,
	KCMPING_REFUSED_NAMESPACE,
	KCMPING_REFUSED_NO_MEMORY,
	KCMPING_REFUSED_CANNOT_LISTEN,
	KCMPING_NR_REFUSALS
};

/* Why a setting or a start was refused: in codes for programs, and in words for people. */
struct kcmping_refusal {
	enum kcmping_refusal_code code;
	const char *setting;
	const char *other;		/* a setting that has a part in it, or NULL */
	const char *other_value;	/* NULL for any but its default */
	u64 min;
	u64 max;			/* 0 if no range applies */
	char message[KCMPING_MESSAGE_LEN];
};

extern const char *const kcmping_refusal_names[KCMPING_NR_REFUSALS];

/* These return the errno for the code. The strings that they keep are constants. */
__printf(4, 5)
int kcmping_refuse(struct kcmping_refusal *why, enum kcmping_refusal_code code,
		   const char *setting, const char *fmt, ...);
int kcmping_refuse_needs(struct kcmping_refusal *why, const char *setting, const char *other,
			 const char *value);
int kcmping_refuse_excludes(struct kcmping_refusal *why, const char *setting, const char *other,
			    const char *value);

#endif
