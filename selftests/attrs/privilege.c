// SPDX-License-Identifier: GPL-2.0-only
/* An ordinary user may watch a job, and do nothing else. */

#include <err.h>
#include <errno.h>
#include <grp.h>
#include <sched.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attrs.h"

#define NOBODY 65534

static void expect_denial(int error, const char *verb, const char *path)
{
	if (error != EACCES && error != EPERM)
		errx(1, "%s %s: %s", verb, path, strerror(error));
}

static void try_everything(const char *job)
{
	glob_t found = attributes_of(job);
	char value[VALUE_SIZE];

	expect_denial(mkdir("intruder", 0777) ? errno : 0, "mkdir", "intruder");
	expect_denial(rmdir(job) ? errno : 0, "rmdir", job);
	for (char **path = found.gl_pathv; *path; path++) {
		expect_denial(chmod(*path, 0777) ? errno : 0, "chmod", *path);
		if (!*name_of(*path))
			continue;
		expect_denial(put(*path, "0", 1), "write", *path);
		errno = get(*path, value);
		if (errno)
			err(1, "read %s", *path);
	}
	globfree(&found);
}

void test_privilege(const char *job)
{
	if (setgroups(0, NULL) || setgid(NOBODY) || setuid(NOBODY))
		err(1, "cannot become nobody");
	try_everything(job);

	/* Where a user may make a namespace, it comes with every capability. */
	if (!unshare(CLONE_NEWUSER))
		try_everything(job);
}
