// SPDX-License-Identifier: GPL-2.0-only
/* Clocks, files, commands, and a watchdog for calls that never return. */

#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "os.h"

#define MAX_WATCHES 64

struct watch {
	double since;
	double limit;		/* 0 while its thread is in no watched call */
	char what[128];
};

static pthread_mutex_t watches_lock = PTHREAD_MUTEX_INITIALIZER;
static struct watch watches[MAX_WATCHES];
static unsigned int nr_watches;
static __thread struct watch *own_watch;

double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec + time.tv_nsec / 1e9;
}

void nap(double seconds)
{
	usleep(seconds * 1e6);
}

/* The pause in a polling loop. It grows with the wait, so that a slow kernel is left its CPUs. */
bool keep_waiting(double since, double limit)
{
	double waited = now() - since;

	if (waited >= limit)
		return false;
	nap(waited < 0.4 ? 100e-6 + waited / 4 : 0.1);
	return true;
}

/* Without its last newline. */
bool read_file(const char *path, char *text, size_t size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t len;

	if (fd < 0)
		return false;
	len = read(fd, text, size - 1);
	close(fd);
	if (len < 0)
		return false;

	text[len - (len && text[len - 1] == '\n')] = '\0';
	return true;
}

/* Only ever given this program's own words. */
void shell(const char *format, ...)
{
	char command[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	if (system(command))
		die("failed: %s", command);
}

unsigned long parse_number(const char *name, const char *text, unsigned long min,
			   unsigned long max)
{
	char *end;
	unsigned long value = strtoul(text, &end, 10);

	if (*text < '0' || *text > '9' || *end || value < min || value > max)
		error(EXIT_USAGE, 0, "%s must be %lu to %lu, not '%s'", name, min, max, text);
	return value;
}

/* The call may yet return, so have the kernel log every task's stack while it has not. */
static void give_up(const struct watch *w)
{
	int fd = open("/proc/sysrq-trigger", O_WRONLY | O_CLOEXEC);
	bool logged = fd >= 0 && write(fd, "t", 1) == 1;

	die("%s has not returned after %.0f s%s", w->what, w->limit,
	    logged ? "; the stacks are in the kernel's log" : "");
}

static void *watchdog(void *unused)
{
	for (;;) {
		sleep(1);
		pthread_mutex_lock(&watches_lock);
		for (struct watch *w = watches; w < watches + nr_watches; w++)
			if (w->limit && now() - w->since > w->limit)
				give_up(w);
		pthread_mutex_unlock(&watches_lock);
	}
	return unused;
}

void watchdog_start(void)
{
	pthread_t thread;

	errno = pthread_create(&thread, NULL, watchdog, NULL);
	if (errno)
		die_errno("cannot start the watchdog");
}

/* The program fails unless this thread calls unwatch() within @limit. */
void watch(double limit, const char *format, ...)
{
	va_list args;

	pthread_mutex_lock(&watches_lock);
	if (!own_watch && nr_watches == MAX_WATCHES)
		die("too many threads to watch");
	if (!own_watch)
		own_watch = &watches[nr_watches++];

	va_start(args, format);
	vsnprintf(own_watch->what, sizeof(own_watch->what), format, args);
	va_end(args);
	own_watch->limit = limit;
	own_watch->since = now();
	pthread_mutex_unlock(&watches_lock);
}

/* Return the time since watch(). */
double unwatch(void)
{
	double elapsed = now() - own_watch->since;

	pthread_mutex_lock(&watches_lock);
	own_watch->limit = 0;
	pthread_mutex_unlock(&watches_lock);
	return elapsed;
}
