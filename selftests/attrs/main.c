// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: test-attrs DIRECTORY values JOB
 *        test-attrs DIRECTORY privilege JOB
 *        test-attrs DIRECTORY races ADDRESS
 *
 * The parts of attrs.sh that take too many writes for a shell, or that need to
 * know what each write returns. DIRECTORY is the module's, in configfs.
 */

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "attrs.h"

int put(const char *path, const char *data, size_t len)
{
	int error, fd = open(path, O_WRONLY);

	if (fd < 0)
		return errno;
	error = write(fd, data, len) < 0 ? errno : 0;
	close(fd);
	return error;
}

int get(const char *path, char value[VALUE_SIZE])
{
	int error, fd = open(path, O_RDONLY);
	ssize_t len;

	if (fd < 0)
		return errno;
	len = read(fd, value, VALUE_SIZE - 1);
	error = len < 0 ? errno : 0;
	close(fd);
	if (len < 0)
		return error;

	value[len] = '\0';
	return strlen(value) == (size_t)len ? 0 : EILSEQ;
}

/* Those in result/ too. Directories end in a slash. */
glob_t attributes_of(const char *job)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/{*,*/*}", job);
	if (glob(pattern, GLOB_BRACE | GLOB_MARK, NULL, &found))
		errx(1, "%s has no attributes", job);
	return found;
}

/* Empty for a directory. */
const char *name_of(const char *path)
{
	return strrchr(path, '/') + 1;
}

/* Whole lines of printable ASCII. */
bool is_text(const char *value)
{
	const char *at;

	for (at = value; *at; at++)
		if (*at != '\n' && (*at < ' ' || *at > '~'))
			return false;
	return at == value || at[-1] == '\n';
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "takes a directory, a test and its argument");
	if (chdir(argv[1]))
		err(1, "%s", argv[1]);

	if (!strcmp(argv[2], "values"))
		test_values(argv[3]);
	else if (!strcmp(argv[2], "privilege"))
		test_privilege(argv[3]);
	else if (!strcmp(argv[2], "races"))
		test_races(argv[3]);
	else
		errx(2, "unknown test '%s'", argv[2]);
	return 0;
}
