// SPDX-License-Identifier: GPL-2.0-only
/* Jobs, straight through configfs: starting a program for each step would cost far more. */

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "job.h"

#define JOBS "/sys/kernel/config/kcmping"
#define LIVE "/sys/kernel/kcmping/live"
#define REAPER "/sys/kernel/kcmping/reaper"

/* A CM retries for over a minute, so a stop that waits for its peer takes longer than this. */
#define STOP_PATIENCE 45

const char *const role_names[] = { "client", "server" };
const char *const how_names[] = { "stop", "rmdir" };
const char *const phase_names[] = {
	"none", "resolve_addr", "resolve_route", "create_qp", "connect", "start", "transfer",
	"finish", "disconnect",
};

static struct word path_of(const struct job *job, const char *file)
{
	struct word path;

	snprintf(path.text, sizeof(path.text), JOBS "/%s/%s", job->name, file);
	return path;
}

void job_create(struct job *job, const char *format, ...)
{
	va_list args;

	*job = (struct job) { .exists = true };
	va_start(args, format);
	vsnprintf(job->name, sizeof(job->name), format, args);
	va_end(args);
	if (mkdir(path_of(job, "").text, 0755))
		die_errno("cannot create the job %s", job->name);
}

/* Return whether it was taken. Any error but @tolerated is fatal. */
static bool store(const struct job *job, const char *file, const char *value, int tolerated)
{
	int fd = open(path_of(job, file).text, O_WRONLY | O_CLOEXEC), refusal;
	struct page why;

	if (fd < 0)
		die_errno("cannot open %s/%s", job->name, file);
	refusal = write(fd, value, strlen(value)) < 0 ? errno : 0;
	close(fd);
	if (refusal && refusal != tolerated) {
		job_read(job, "last_error", &why);
		error(1, refusal, "%s with%s: %s", job->name, job->settings, why.text);
	}
	return !refusal;
}

/* Words of the form key=value. */
void job_set(struct job *job, const char *format, ...)
{
	size_t len = strlen(job->settings);
	char text[256], *rest = text, *value;
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	snprintf(job->settings + len, sizeof(job->settings) - len, " %s", text);

	while ((value = strsep(&rest, " "))) {
		const char *key = strsep(&value, "=");

		if (value)
			store(job, key, *value ? value : "\n", 0);
	}
}

/* Only a server can fail, and its result then says why it cannot listen. */
bool job_start(struct job *job)
{
	return store(job, "run", "1", EIO);
}

static bool is_left_over(const struct job *job)
{
	char *rest, *line, name[sizeof(job->name)];
	struct page page;

	if (!read_file(REAPER, page.text, sizeof(page.text)))
		die_errno("cannot read " REAPER);
	for (rest = page.text; (line = strsep(&rest, "\n"));)
		if (sscanf(line, "job %*u %31s", name) == 1 && !strcmp(name, job->name))
			return true;
	return false;
}

/* Return how long it took, with any time that the reaper needed for the job's threads. */
double job_end(struct job *job, enum how how)
{
	watch(STOP_PATIENCE, "the %s of %s with%s", how_names[how], job->name, job->settings);
	if (how == STOP)
		store(job, "run", "0", 0);
	else if (rmdir(path_of(job, "").text))
		die_errno("cannot remove %s", job->name);
	while (is_left_over(job))
		usleep(10000);
	job->exists = how == STOP;
	return unwatch();
}

void job_read(const struct job *job, const char *file, struct page *page)
{
	if (!read_file(path_of(job, file).text, page->text, sizeof(page->text)))
		die_errno("cannot read %s/%s", job->name, file);
}

unsigned long long job_number(const struct job *job, const char *file)
{
	struct page page;

	job_read(job, file, &page);
	return strtoull(page.text, NULL, 10);
}

enum phase job_phase(const struct job *job)
{
	struct page page;

	job_read(job, "phase", &page);
	for (enum phase phase = NONE; phase < NR_PHASES; phase++)
		if (!strcmp(page.text, phase_names[phase]))
			return phase;
	die("%s is in the unknown phase '%s'", job->name, page.text);
	return NONE;
}

/* Without its quotes; empty if the record lacks @key. */
struct word record_word(const struct page *record, const char *key)
{
	const char *line = record->text;
	size_t len = strlen(key);
	struct word word = {};

	while (strncmp(line, key, len) || line[len] != ' ') {
		line = strchr(line, '\n');
		if (!line++)
			return word;
	}
	line += len + 1;
	sscanf(line + (*line == '"'), "%255[^\"\n]", word.text);
	return word;
}

unsigned long long record_number(const struct page *record, const char *key)
{
	return strtoull(record_word(record, key).text, NULL, 10);
}

bool record_has(const struct page *record, const char *key, const char *value)
{
	return !strcmp(record_word(record, key).text, value);
}

unsigned long live_count(const char *name)
{
	char path[64], text[32];

	snprintf(path, sizeof(path), LIVE "/%s", name);
	if (!read_file(path, text, sizeof(text)))
		die_errno("cannot read %s", path);
	return strtoul(text, NULL, 10);
}

/* The reaper may still have a connection when the last job has gone. */
void await_nothing_live(void)
{
	static const char *const names[] = {
		"leftovers", "connections", "ids", "queries", "gids", "threads", "buffers",
	};
	double since = now();

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		while (live_count(names[i]))
			if (!keep_waiting(since, i ? 0 : PATIENCE))
				die("there is no job, yet live/%s is %lu", names[i],
				    live_count(names[i]));
}
