// SPDX-License-Identifier: GPL-2.0-only
/* Threads that write, read, start, stop, make and remove the same two jobs. */

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "attrs.h"

#define ROUNDS	10
#define THREADS	6
#define ACTIONS	50

static const char *const jobs[] = { "race-server", "race-client" };

/* Long enough to show a torn copy. Both let in every client, and each reads as written. */
static const char *const allows[] = {
	"::/0,0.0.0.0/0,192.0.2.0/24\n",
	"0.0.0.0/0,2001:db8::/32,2001:db8:1::/48,2001:db8:2::/48,::/0\n",
};

static const char *address;
static glob_t attributes;
static pthread_barrier_t barrier;

static int set(int job, const char *name, const char *value)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", jobs[job], name);
	return put(path, value, strlen(value));
}

static int get_text(int job, const char *name, char *value)
{
	char path[PATH_MAX];
	int error;

	snprintf(path, sizeof(path), "%s/%s", jobs[job], name);
	error = get(path, value);
	if (!error && !is_text(value))
		errx(1, "%s is not text", path);
	return error;
}

static int make(int job, unsigned int dice)
{
	int error = mkdir(jobs[job], 0755) ? errno : 0;

	/* Another thread may remove or start the job meanwhile. */
	set(job, "role", job ? "client" : "server");
	set(job, "port", "7180");
	set(job, "address", address);
	return error;
}

static int remove_job(int job, unsigned int dice)
{
	return rmdir(jobs[job]) ? errno : 0;
}

static int start(int job, unsigned int dice)
{
	return set(job, "run", "1");
}

static int stop(int job, unsigned int dice)
{
	return set(job, "run", "0");
}

static int change(int job, unsigned int dice)
{
	const char *const changes[][2] = {
		{ "cm", "rdma_cm" }, { "cm", "ib_cm" },
		{ "allow", allows[0] }, { "allow", allows[1] },
		{ "workload", "ping" }, { "workload", "connect" }, { "workload", "io" },
		{ "profile", "nfs" }, { "srq", "1" },
		{ "count", "1" }, { "count", "0" },
		{ "lease", "0.001" }, { "lease", "0" },
		{ "size", "rubbish" }, { "result/client", "1" },
	};
	const char *const *choice = changes[dice % ARRAY_SIZE(changes)];

	return set(job, choice[0], choice[1]);
}

static int read_any(int job, unsigned int dice)
{
	const char *name = strchr(attributes.gl_pathv[dice % attributes.gl_pathc], '/') + 1;
	char value[VALUE_SIZE];

	return get_text(job, name[strlen(name) - 1] == '/' ? "result/snapshot" : name, value);
}

static int read_allow(int job, unsigned int dice)
{
	char value[VALUE_SIZE];
	int error = get_text(job, "allow", value);

	if (!error && strcmp(value, "\n") && strcmp(value, allows[0]) && strcmp(value, allows[1]))
		errx(1, "allow reads as what nobody wrote: %s", value);
	return error;
}

static struct action {
	const char *name;
	int (*run)(int job, unsigned int dice);
	unsigned int weight;
	int errors[3];		/* besides ENOENT, for a job that has gone */
	atomic_uint successes;
} actions[] = {
	{ "mkdir", make, 3, { EEXIST }, 0 },
	{ "rmdir", remove_job, 1, { EBUSY }, 0 },
	{ "start", start, 8, { EBUSY, EINVAL, EIO }, 0 },
	{ "stop", stop, 2, {}, 0 },
	{ "write", change, 12, { EBUSY, EINVAL }, 0 },
	{ "read", read_any, 20, {}, 0 },
	{ "read allow", read_allow, 5, {}, 0 },
};

static struct action *pick(unsigned int dice)
{
	unsigned int total = 0;
	struct action *action;

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++)
		total += actions[i].weight;
	for (action = actions, dice %= total; dice >= action->weight; action++)
		dice -= action->weight;
	return action;
}

static bool is_expected(const struct action *action, int error)
{
	for (size_t i = 0; i < ARRAY_SIZE(action->errors); i++)
		if (error == action->errors[i])
			return true;
	return error == ENOENT;
}

static void *race(void *arg)
{
	unsigned int *seed = arg;

	pthread_barrier_wait(&barrier);
	for (int i = 0; i < ACTIONS; i++) {
		struct action *action = pick(rand_r(seed));
		int job = rand_r(seed) % ARRAY_SIZE(jobs);
		int error = action->run(job, rand_r(seed));

		if (!error)
			action->successes++;
		else if (!is_expected(action, error))
			errx(1, "%s %s: %s", action->name, jobs[job], strerror(error));
	}
	return NULL;
}

/* The threads are quicker than a handshake, and would seldom meet a connection otherwise. */
static void start_pinging(const char *cm)
{
	char state[VALUE_SIZE];

	for (int job = 0; job < 2; job++) {
		remove_job(job, 0);
		errno = make(job, 0) ?: set(job, "cm", cm) ?: start(job, 0);
		if (errno)
			err(1, "cannot start %s", jobs[job]);
	}
	while (!get_text(1, "state", state) && !strcmp(state, "connecting\n"))
		usleep(1000);
	if (strcmp(state, "running\n"))
		errx(1, "the client is %s", state);
}

static void run_round(int round)
{
	unsigned int seeds[THREADS];
	pthread_t threads[THREADS];

	start_pinging(round % 2 ? "ib_cm" : "rdma_cm");
	attributes = attributes_of(jobs[0]);
	for (int i = 0; i < THREADS; i++) {
		seeds[i] = round * THREADS + i;
		if (pthread_create(&threads[i], NULL, race, &seeds[i]))
			errx(1, "cannot create a thread");
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	globfree(&attributes);
}

/* The caller removes the jobs. */
void test_races(const char *local_address)
{
	address = local_address;
	pthread_barrier_init(&barrier, NULL, THREADS);
	for (int round = 0; round < ROUNDS; round++)
		run_round(round);

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (!actions[i].successes)
			errx(1, "no %s succeeded", actions[i].name);
		printf("%s%s %u", i ? ", " : "# ", actions[i].name, actions[i].successes);
	}
	putchar('\n');
}
