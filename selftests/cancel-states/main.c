// SPDX-License-Identifier: GPL-2.0-only
/* End a job in every state, in both roles and on every transport: a test, and a benchmark. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/dice.h"
#include "states.h"

#define FIRST_PORT	7500
#define MAX_ROUNDS	10000

static const char usage[] =
	"Usage: cancel-states stop|rmdir|unplug\n"
	"       cancel-states time ROUNDS\n"
	"Hold jobs in each state on the network of net-setup.sh, end them in that way,\n"
	"and check their verdicts. 'time' does so ROUNDS times by stop and by rmdir, and\n"
	"prints a table of the time from the request to the threads being joined.\n"
	"In every other round the wire is cut first.\n";

/* Return how long the cancellation took. With @cut, the peer hears nothing of it. */
static double cancel(const struct state *state, enum transport transport, enum role role,
		     enum how how, bool cut, double delay)
{
	struct pair pair;
	double seconds;

	pair_start(&pair, state, transport, FIRST_PORT);
	nap(delay);
	if (cut)
		net_lose(LOSE_ALL);
	seconds = job_end(&pair.jobs[role], how);
	net_lose(LOSE_NONE);
	if (how == STOP)
		pair_check(&pair, role, "cancelled");
	pair_remove(&pair);
	await_nothing_live();
	return seconds;
}

#define for_each_case(state, role, transport)						\
	for (const struct state *state = states; state < states + nr_states; state++)	\
		for (enum role role = 0; role < NR_ROLES; role++)			\
			for (enum transport transport = 0; transport < NR_TRANSPORTS; transport++) \
				if (state_applies(state, transport, role))

/* The two ways share their code, so one meets a silent peer and the other a live one. */
static void cancel_all(enum how how)
{
	for_each_case(state, role, transport)
		cancel(state, transport, role, how, how == STOP, 0);
}

/*
 * Removal waits for a connect that awaits its MPA reply, and a raw client has no
 * device until it has an address. Busy jobs would starve the rest.
 */
static bool can_unplug(const struct state *state, enum transport transport)
{
	return !state->busy && state->peer != MUTE &&
	       !(state->peer == ABSENT && transport == IB_CM);
}

/* One removal, under the jobs that use the device in all the states at once. */
static void unplug(enum device device)
{
	struct pair *pairs = calloc(nr_states * NR_TRANSPORTS, sizeof(*pairs)), *end = pairs;
	bool uses[NR_ROLES] = { [CLIENT] = device != RXE1, [SERVER] = device != RXE0 };

	if (!pairs)
		die_errno("cannot allocate the pairs");

	for_each_case(state, role, transport) {
		bool is_set = role == SERVER && uses[CLIENT] && state->name[CLIENT];

		if (uses[role] && !is_set && (transport == IWARP) == (device == SIW0) &&
		    can_unplug(state, transport)) {
			pair_start(end, state, transport, FIRST_PORT + (end - pairs));
			end++;
		}
	}

	net_remove(device);
	for (struct pair *pair = pairs; pair < end; pair++) {
		for (enum role role = 0; role < NR_ROLES; role++)
			if (uses[role] && pair->jobs[role].exists)
				pair_check(pair, role, "device_removed");
		pair_remove(pair);
	}
	await_nothing_live();
	net_restore(device);
	free(pairs);
}

static int compare(const void *a, const void *b)
{
	const double *x = a, *y = b;

	return (*x > *y) - (*x < *y);
}

/* Percentiles are by nearest rank. */
static void print_times(double *seconds, size_t count)
{
	qsort(seconds, count, sizeof(*seconds), compare);
	printf("%9.1f%8.1f%8.1f", 1e3 * seconds[(count - 1) / 2],
	       1e3 * seconds[(99 * count - 1) / 100], 1e3 * seconds[count - 1]);
}

static void time_all(unsigned int rounds)
{
	double *all = calloc(nr_states * NR_ROLES * NR_TRANSPORTS * NR_HOWS * rounds, sizeof(*all));
	struct dice dice = dice_for(0, 0);
	size_t count = 0;

	if (!all)
		die_errno("cannot allocate the samples");

	printf("%-30s%25s%25s\n", "Milliseconds to cancel", "stop", "rmdir");
	printf("%-7s%-14s%-9s", "Role", "State", "Over");
	printf("%9s%8s%8s%9s%8s%8s\n", "p50", "p99", "worst", "p50", "p99", "worst");
	for_each_case(state, role, transport) {
		printf("%-7s%-14s%-9s", role_names[role], state->name[role],
		       transport_names[transport]);
		for (enum how how = 0; how < NR_HOWS; how++) {
			/* The delay keeps a busy job from always being hit at the same step. */
			for (unsigned int i = 0; i < rounds; i++)
				all[count++] = cancel(state, transport, role, how, i % 2,
						      roll(&dice, state->busy ? 50 : 5) / 1e3);
			print_times(all + count - rounds, rounds);
		}
		putchar('\n');
	}

	printf("%-7s%-23zu", "all", count);
	print_times(all, count);
	putchar('\n');
	free(all);
}

int main(int argc, char **argv)
{
	const char *mode = argc == 2 ? argv[1] : "";
	unsigned int rounds = 0;

	if (argc == 3 && !strcmp(argv[1], "time")) {
		rounds = parse_number("ROUNDS", argv[2], 1, MAX_ROUNDS);
	} else if (strcmp(mode, "stop") && strcmp(mode, "rmdir") && strcmp(mode, "unplug")) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}

	setlinebuf(stdout);
	net_claim();
	watchdog_start();
	if (rounds)
		time_all(rounds);
	else if (strcmp(mode, "unplug"))
		cancel_all(strcmp(mode, "stop") ? RMDIR : STOP);
	else
		for (enum device device = 0; device < NR_DEVICES; device++)
			unplug(device);
	return 0;
}
