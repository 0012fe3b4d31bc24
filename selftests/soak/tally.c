// SPDX-License-Identifier: GPL-2.0-only
/* What the soak did, where its cancellations landed, and what it found. */

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "soak.h"

#define FAULTS_SHOWN 100

/* Counts by name, in the order that the names first came. */
struct counts {
	unsigned int len;
	struct {
		char name[32];
		unsigned long count;
	} of[32];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned long deeds[NR_DEEDS], faults;
static double slowest[NR_DEEDS];
static unsigned long landings[NR_PHASES][NR_ROLES][NR_TRANSPORTS];
static struct counts hows, workloads, verdicts;

static void count(struct counts *counts, const char *name)
{
	unsigned int i = 0;

	while (i < counts->len && strcmp(counts->of[i].name, name))
		i++;
	if (i == ARRAY_SIZE(counts->of))
		die("too many different words, the last being '%s'", name);
	if (i == counts->len)
		snprintf(counts->of[counts->len++].name, sizeof(counts->of[i].name), "%s", name);
	counts->of[i].count++;
}

void tally_deed(enum deed deed, double seconds)
{
	pthread_mutex_lock(&lock);
	deeds[deed]++;
	if (seconds > slowest[deed])
		slowest[deed] = seconds;
	pthread_mutex_unlock(&lock);
}

void tally_landing(const struct actor *actor, enum how how, enum phase phase)
{
	pthread_mutex_lock(&lock);
	landings[phase][actor->role][actor->transport]++;
	count(&hows, how_names[how]);
	count(&workloads, actor->role == SERVER ? "server" : actor->workload);
	pthread_mutex_unlock(&lock);
}

void tally_verdict(const char *verdict)
{
	pthread_mutex_lock(&lock);
	count(&verdicts, verdict);
	pthread_mutex_unlock(&lock);
}

static void print_round(const struct round *round)
{
	printf("\n  %s:%s\n", round->server.job.name, round->server.job.settings);
	for (unsigned int i = 0; i < round->nr_clients; i++)
		printf("  %s:%s\n", round->clients[i].job.name, round->clients[i].job.settings);
}

/* The soak goes on, since one fault often explains another. */
void tally_fault(const struct actor *actor, const char *format, ...)
{
	va_list args;

	pthread_mutex_lock(&lock);
	if (faults++ < FAULTS_SHOWN) {
		printf("FAULT in round %u: %s: ", actor->round->number, actor->job.name);
		va_start(args, format);
		vprintf(format, args);
		va_end(args);
		print_round(actor->round);
	}
	pthread_mutex_unlock(&lock);
}

unsigned long tally_of(enum deed deed)
{
	unsigned long total;

	pthread_mutex_lock(&lock);
	total = deeds[deed];
	pthread_mutex_unlock(&lock);
	return total;
}

static void print_counts(const char *title, const struct counts *counts)
{
	printf("%s:", title);
	for (unsigned int i = 0; i < counts->len; i++)
		printf("%s %lu %s", i ? "," : "", counts->of[i].count, counts->of[i].name);
	putchar('\n');
}

static void print_landings(void)
{
	printf("%-14s%24s%24s\n%-14s", "", "clients cancelled", "servers cancelled",
	       "client's phase");
	for (int i = 0; i < NR_ROLES * NR_TRANSPORTS; i++)
		printf("%8s", transport_names[i % NR_TRANSPORTS]);

	for (enum phase phase = NONE; phase < NR_PHASES; phase++) {
		printf("\n%-14s", phase_names[phase]);
		for (int i = 0; i < NR_ROLES * NR_TRANSPORTS; i++)
			printf("%8lu", landings[phase][i / NR_TRANSPORTS][i % NR_TRANSPORTS]);
	}
	putchar('\n');
}

/* After the threads have ended. Return whether all was well. */
bool tally_print(void)
{
	print_landings();
	print_counts("cancelled by", &hows);
	print_counts("cancelled", &workloads);
	print_counts("verdicts", &verdicts);
	printf("slowest: cancellation %.2f s, removal %.2f s, reload %.2f s\n",
	       slowest[CANCELLATION], slowest[REMOVAL], slowest[RELOAD]);
	printf("total: %lu cancellations, %lu removals, ", deeds[CANCELLATION], deeds[REMOVAL]);
	printf("%lu reloads, %lu spells of loss, %lu faults\n", deeds[RELOAD], deeds[LOSS], faults);
	return !faults;
}
