// SPDX-License-Identifier: GPL-2.0-only
/* The soak: threads, called lanes, play random rounds side by side while this one disrupts them. */

#include <getopt.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>

#include "soak.h"

#define MAX_LANES 32

static const char usage[] =
	"Usage: random-jobs [OPTION]... MODULE\n"
	"Start and cancel random jobs on the network of net-setup.sh, while packets are\n"
	"lost, devices are removed and MODULE, the path of kcmping.ko, is reloaded.\n"
	"\n"
	"  --seed N           of the random choices (1)\n"
	"  --seconds N        start no round after this long (10)\n"
	"  --cancellations N  end sooner, once there have been so many of these\n"
	"  --removals N       and so many of these; fewer are a failure\n"
	"  --every N          the mean number of cancellations between disruptions (15)\n"
	"  --lanes N          rounds at once (4)\n"
	"  --round N          play only this one, which a fault names, over and over\n";

enum { SEED, SECONDS, CANCELLATIONS, REMOVALS, EVERY, LANES, ROUND, NR_OPTIONS };

static unsigned long option[NR_OPTIONS] = { [SEED] = 1, [SECONDS] = 10, [EVERY] = 15, [LANES] = 4 };
static double deadline;
static atomic_bool over;

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		{ "seed", required_argument, NULL, SEED },
		{ "seconds", required_argument, NULL, SECONDS },
		{ "cancellations", required_argument, NULL, CANCELLATIONS },
		{ "removals", required_argument, NULL, REMOVALS },
		{ "every", required_argument, NULL, EVERY },
		{ "lanes", required_argument, NULL, LANES },
		{ "round", required_argument, NULL, ROUND },
		{}
	};
	int i;

	while ((i = getopt_long(argc, argv, "", options, NULL)) >= 0 && i < NR_OPTIONS)
		option[i] = parse_number(options[i].name, optarg, i == SECONDS || i >= LANES,
					 i == LANES ? MAX_LANES : UINT_MAX);
	if (i >= 0 || optind != argc - 1) {
		fputs(usage, stderr);
		exit(EXIT_USAGE);
	}
}

static bool has_done_enough(void)
{
	return tally_of(CANCELLATION) >= option[CANCELLATIONS] &&
	       tally_of(REMOVAL) >= option[REMOVALS];
}

static bool is_over(void)
{
	return now() >= deadline ||
	       ((option[CANCELLATIONS] || option[REMOVALS]) && has_done_enough());
}

/* A round has dice of its own, so that what it meets does not change the rounds after it. */
static void *lane_main(void *arg)
{
	unsigned int lane = (unsigned long)arg;
	struct dice seeds = dice_for(option[SEED], lane);

	for (unsigned int turn = 0; !over; turn++)
		play_round(lane, turn, option[ROUND] ?: roll(&seeds, UINT_MAX));
	return NULL;
}

static void disrupt_until_over(const char *module)
{
	struct dice dice = dice_for(option[SEED], MAX_LANES);
	double next_report = now() + 60;

	for (unsigned int number = 0; !is_over(); number++) {
		unsigned long due = tally_of(CANCELLATION) + roll(&dice, 2 * option[EVERY] + 1);

		while (tally_of(CANCELLATION) < due && !is_over())
			nap(0.05);
		disrupt(number, &dice, module);

		if (now() >= next_report) {
			printf("so far: %lu cancellations, %lu removals\n", tally_of(CANCELLATION),
			       tally_of(REMOVAL));
			next_report += 60;
		}
	}
	over = true;
}

int main(int argc, char **argv)
{
	pthread_t lanes[MAX_LANES];
	bool passed;
	double began;

	parse_options(argc, argv);
	setlinebuf(stdout);
	/* Among threads that poll, it would otherwise be late for every moment that it picks. */
	if (setpriority(PRIO_PROCESS, 0, -15))
		die_errno("cannot raise its priority");
	net_claim();
	watchdog_start();
	began = now();
	deadline = began + option[SECONDS];

	printf("seed %lu, %lu lanes\n", option[SEED], option[LANES]);
	for (unsigned long i = 0; i < option[LANES]; i++) {
		errno = pthread_create(&lanes[i], NULL, lane_main, (void *)i);
		if (errno)
			die_errno("cannot start a lane");
	}
	disrupt_until_over(argv[optind]);
	for (unsigned long i = 0; i < option[LANES]; i++)
		pthread_join(lanes[i], NULL);

	passed = tally_print();
	check_nothing_is_left();
	printf("nothing is left after %.0f s\n", now() - began);
	if (!has_done_enough())
		die("out of time before %lu cancellations and %lu removals", option[CANCELLATIONS],
		    option[REMOVALS]);
	return !passed;
}
