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
static unsigned long actions[NR_ACTIONS], faults;
static double slowest[NR_ACTIONS];
static unsigned long cancellations[NR_PHASES][NR_ROLES][NR_TRANSPORTS];
static struct counts hows, workloads, verdicts[NR_ROLES], records;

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

void tally_action(enum action action, double seconds)
{
	pthread_mutex_lock(&lock);
	actions[action]++;
	if (seconds > slowest[action])
		slowest[action] = seconds;
	pthread_mutex_unlock(&lock);
}

void tally_cancellation(const struct soak_job *self, enum how how, enum phase phase)
{
	pthread_mutex_lock(&lock);
	cancellations[phase][self->role][self->transport]++;
	count(&hows, how_names[how]);
	count(&workloads, self->role == SERVER ? "server" : self->workload);
	pthread_mutex_unlock(&lock);
}

void tally_verdict(enum role role, const char *verdict)
{
	pthread_mutex_lock(&lock);
	count(&verdicts[role], verdict);
	pthread_mutex_unlock(&lock);
}

void tally_record(const char *verdict)
{
	pthread_mutex_lock(&lock);
	count(&records, verdict);
	pthread_mutex_unlock(&lock);
}

static void print_record(const struct page *record)
{
	static const char *const keys[] = {
		"state", "workload", "op", "size", "peer_cm", "ops", "bytes", "tx_bytes",
		"rx_bytes", "error.reason", "error.phase", "error.side", "error.message",
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!record_has(record, keys[i], ""))
			printf(" %s=%s", keys[i], record_word(record, keys[i]).text);
	putchar('\n');
}

static void print_round(const struct round *round)
{
	printf("  %s:%s\n", round->server.job.name, round->server.job.settings);
	for (unsigned int i = 0; i < round->nr_clients; i++)
		printf("  %s:%s\n", round->clients[i].job.name, round->clients[i].job.settings);
	for (const struct run *run = round->runs; run < round->runs + round->nr_runs; run++) {
		printf("  %s ran with causes %#x:", run->client->job.name, run->causes);
		print_record(&run->result);
	}
}

/* The soak goes on, since one fault often explains another. */
void tally_fault(const struct soak_job *self, const struct page *record, const char *format, ...)
{
	va_list args;

	pthread_mutex_lock(&lock);
	if (faults++ < FAULTS_SHOWN) {
		printf("FAULT in round %u: %s: ", self->round->number, self->job.name);
		va_start(args, format);
		vprintf(format, args);
		va_end(args);
		putchar(':');
		print_record(record);
		print_round(self->round);
	}
	pthread_mutex_unlock(&lock);
}

unsigned long tally_of(enum action action)
{
	unsigned long total;

	pthread_mutex_lock(&lock);
	total = actions[action];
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

static void print_cancellations(void)
{
	printf("%-14s%24s%24s\n%-14s", "", "clients cancelled", "servers cancelled",
	       "client's phase");
	for (int i = 0; i < NR_ROLES * NR_TRANSPORTS; i++)
		printf("%8s", transport_names[i % NR_TRANSPORTS]);

	for (enum phase phase = NONE; phase < NR_PHASES; phase++) {
		printf("\n%-14s", phase_names[phase]);
		for (int i = 0; i < NR_ROLES * NR_TRANSPORTS; i++)
			printf("%8lu", cancellations[phase][i / NR_TRANSPORTS][i % NR_TRANSPORTS]);
	}
	putchar('\n');
}

/* After the threads have ended. Return whether all was well. */
bool tally_print(void)
{
	print_cancellations();
	print_counts("cancelled by", &hows);
	print_counts("cancelled", &workloads);
	print_counts("clients' verdicts", &verdicts[CLIENT]);
	print_counts("servers' verdicts", &verdicts[SERVER]);
	print_counts("servers' records of clients", &records);
	printf("slowest: cancellation %.2f s, removal %.2f s, reload %.2f s\n",
	       slowest[CANCELLATION], slowest[REMOVAL], slowest[RELOAD]);
	printf("total: %lu cancellations, %lu removals, ", actions[CANCELLATION], actions[REMOVAL]);
	printf("%lu reloads, %lu periods of loss, ", actions[RELOAD], actions[LOSS]);
	printf("%lu faults\n", faults);
	return !faults;
}
