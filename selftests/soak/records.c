// SPDX-License-Identifier: GPL-2.0-only
/*
 * Judging a server by its records of its clients. Each must fit a run that one of the
 * round's clients made, and each run that passed must have a record that says so.
 */

#include <string.h>

#include "soak.h"

/* The module keeps no more than these. */
#define KEPT_CLIENTS 64

static bool is_connect(const struct run *run)
{
	return !strcmp(run->client->workload, "connect");
}

/* A record does not name its client, so any with the same test may be the one. */
static bool is_of(const struct page *record, const struct run *run)
{
	const struct soak_job *client = run->client;

	return client->served && record_has(record, "workload", client->workload) &&
	       record_has(record, "peer_cm", client->transport == IB_CM ? "ib_cm" : "rdma_cm") &&
	       record_has(record, "op", client->op ?: "") &&
	       (is_connect(run) || record_number(record, "size") == client->size);
}

/*
 * Nothing was lost or late, so the server saw it pass too. A stop of the server does not
 * change that, but for a connect test, whose cycles can go to two runs of the server.
 */
static bool passed_undisturbed(const struct run *run)
{
	unsigned int disturbances = SHORT_TIMEOUT | PACKETS_LOST | DEVICE_REMOVED;

	if (is_connect(run))
		disturbances |= NO_SERVER;
	return record_has(&run->result, "state", "passed") && !(run->causes & disturbances);
}

/* A run with no end gets the server's counts only in answer to its GOODBYE. */
static bool goodbye_was_answered(const struct run *run)
{
	return !run->client->ops && record_has(&run->result, "state", "cancelled") &&
	       !record_has(&run->result, "peer_ops", "") && !(run->causes & NO_SERVER);
}

/* The record repeats the client's GOODBYE. Its verdict can only have got worse since. */
static bool client_could_say(const struct run *run, const struct page *record)
{
	if (record_has(&run->result, "state", "passed"))
		return false;
	if (record_has(&run->result, "state", "cancelled") &&
	    !record_has(record, "state", "cancelled"))
		return false;
	return is_excused(run->client, record, run->causes);
}

/* @causes are the server's. */
static bool server_could_find(const struct run *run, const struct page *record, unsigned int causes)
{
	bool client_vanished = !passed_undisturbed(run) && !goodbye_was_answered(run);

	if (has_reason(record, "device_removed") || has_reason(record, "no_device"))
		return causes & DEVICE_REMOVED;
	/* A client can finish its last cycles before the server has seen them end. */
	if (has_reason(record, "cancelled"))
		return causes & (STOPPED | LEASED | DEVICE_REMOVED) &&
		       (client_vanished || is_connect(run));
	if (passed_undisturbed(run))
		return false;

	causes |= run->causes;
	if (has_reason(record, "peer_gone"))
		return client_vanished;
	if (has_reason(record, "completion"))
		return run->client->transport == IWARP;
	if (has_reason(record, "timeout") || has_reason(record, "not_established"))
		return causes & SHORT_TIMEOUT;
	if (has_reason(record, "busy"))
		return causes & ONE_CLIENT;
	return has_reason(record, "rejected") && causes & REFUSED;
}

static bool fits(const struct run *run, const struct page *record, unsigned int causes)
{
	if (!is_of(record, run) || !counts_fit(run->client, SERVER, record))
		return false;
	if (has_reason(record, ""))
		return true;
	return record_has(record, "error.side", "peer") ? client_could_say(run, record) :
	       server_could_find(run, record, causes);
}

static void check_record(const struct round *round, const struct client_record *record)
{
	for (unsigned int i = 0; i < round->nr_runs; i++)
		if (fits(&round->runs[i], &record->page, record->causes))
			return;
	tally_fault(&round->server, &record->page, "with causes %#x, this record fits no client",
		    record->causes);
}

static void check_recorded(const struct round *round, const struct run *run)
{
	for (unsigned int i = 0; i < round->nr_records; i++)
		if (fits(run, &round->records[i].page, round->records[i].causes) &&
		    (is_connect(run) || has_reason(&round->records[i].page, "")))
			return;
	tally_fault(run->client, &run->result, "its server has no record that it passed");
}

/* Once every job of the round has ended. */
void judge_records(const struct round *round)
{
	for (unsigned int i = 0; i < round->nr_records; i++)
		check_record(round, &round->records[i]);
	for (unsigned int i = 0; i < round->nr_runs && !round->records_lost; i++)
		if (passed_undisturbed(&round->runs[i]))
			check_recorded(round, &round->runs[i]);
}

static void check_total(const struct round *round, unsigned int first, const struct page *snapshot,
			const char *key)
{
	unsigned long long sum = 0;

	for (unsigned int i = first; i < round->nr_records; i++)
		sum += record_number(&round->records[i].page, key);
	if (record_number(snapshot, key) != sum)
		tally_fault(&round->server, snapshot, "its clients' %s add up to %llu", key, sum);
}

/* A server fails only for reasons of its own, but with "once" it takes its client's verdict. */
static void check_verdict(const struct round *round, unsigned int first,
			  const struct page *snapshot, unsigned int causes)
{
	struct word reason = record_word(snapshot, "error.reason");

	if ((has_reason(snapshot, "cancelled") && causes & STOPPED) ||
	    (has_reason(snapshot, "lease_expired") && causes & LEASED) ||
	    ((has_reason(snapshot, "device_removed") || has_reason(snapshot, "no_device")) &&
	     causes & DEVICE_REMOVED))
		return;
	for (unsigned int i = first; i < round->nr_records && round->once; i++)
		if (has_reason(&round->records[i].page, reason.text))
			return;
	tally_fault(&round->server, snapshot, "causes %#x do not explain its verdict", causes);
}

static void add_record(struct round *round, unsigned long long number, unsigned int causes)
{
	struct job cursor = round->server.job;
	struct client_record *record;
	struct word reason;

	round->records = reallocarray(round->records, round->nr_records + 1, sizeof(*record));
	if (!round->records)
		die_errno("cannot keep a server's records");
	record = &round->records[round->nr_records++];
	record->causes = causes;
	job_set(&cursor, "result/client=%llu", number);
	job_read(&cursor, "result/client", &record->page);

	check_state(&round->server, &record->page);
	reason = record_word(&record->page, "error.reason");
	tally_record(*reason.text ? reason.text : "passed");
}

/* The server has ended with @snapshot. Keep its records, which its next run would clear. */
void collect_records(struct round *round, const struct page *snapshot, unsigned int causes)
{
	static const char *const totals[] = { "ops", "bytes", "tx_bytes", "rx_bytes" };
	unsigned long long finished = record_number(snapshot, "clients.finished");
	unsigned long long oldest = finished > KEPT_CLIENTS ? finished - KEPT_CLIENTS : 0;
	unsigned int first = round->nr_records;

	if (record_number(snapshot, "clients.active"))
		tally_fault(&round->server, snapshot, "it has ended, and still has a client");
	for (unsigned long long number = oldest; number < finished; number++)
		add_record(round, number, causes);

	round->records_lost |= oldest;
	for (size_t i = 0; i < ARRAY_SIZE(totals) && !oldest; i++)
		check_total(round, first, snapshot, totals[i]);
	check_verdict(round, first, snapshot, causes);
}
