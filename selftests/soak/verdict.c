// SPDX-License-Identifier: GPL-2.0-only
/* Judging a job that has ended: its result must be whole, and any failure must have a cause. */

#include <stdio.h>
#include <string.h>

#include "soak.h"

#define SERVER_GONE (NO_SERVER | DEVICE_REMOVED)

/* Reasons that are not here, such as corrupt and local_error, are always wrong. */
static const struct {
	const char *reason;
	unsigned int causes;
	unsigned int on_iwarp;		/* further ones */
} excuses[] = {
	{ "cancelled",		STOPPED, 0 },
	{ "lease_expired",	LEASED, 0 },
	{ "busy",		CROWDED, 0 },
	{ "timeout",		HASTY, 0 },
	{ "device_removed",	DEVICE_REMOVED, 0 },
	{ "no_device",		DEVICE_REMOVED, 0 },
	{ "no_listener",	SERVER_GONE, 0 },
	{ "not_established",	SERVER_GONE | HASTY, 0 },
	{ "peer_gone",		SERVER_GONE | NO_CLIENT | HASTY, 0 },

	/* A listener that closes resets or rejects, without a word, what it has yet to see. */
	{ "wrong_address",	SERVER_GONE, 0 },
	{ "rejected",		REFUSED | DEVICE_REMOVED, SERVER_GONE },
	{ "protocol",		0, SERVER_GONE },
	/* siw blames its own QP for a send on a socket that the peer has closed. */
	{ "completion",		0, SERVER_GONE | NO_CLIENT | HASTY },
};

static bool is_excused(const struct actor *actor, const char *reason, const char *phase,
		       unsigned int causes)
{
	if (!strcmp(reason, "protocol") && strcmp(phase, "connect"))
		return false;
	/* See ../kernel-faults/siw-lost-reply.sh. */
	if (actor->transport == IWARP && causes & HASTY && causes & PACKETS_LOST &&
	    !strcmp(reason, "rejected"))
		return true;
	if (causes & PER_IO_ON_RXE && causes & (PACKETS_LOST | HASTY) &&
	    (!strcmp(reason, "completion") || !strcmp(reason, "peer_gone")))
		return true;

	for (size_t i = 0; i < ARRAY_SIZE(excuses); i++)
		if (!strcmp(reason, excuses[i].reason))
			return causes & (excuses[i].causes |
					 (actor->transport == IWARP ? excuses[i].on_iwarp : 0));
	return false;
}

static void check_reason(const struct actor *actor, const struct page *record, unsigned int causes)
{
	struct word reason = record_word(record, "error.reason");
	struct word phase = record_word(record, "error.phase");
	bool cancelled = !strcmp(reason.text, "cancelled") || !strcmp(reason.text, "lease_expired");
	const char *state = cancelled ? "cancelled" : *reason.text ? "failed" : "passed";

	if (!record_has(record, "state", state))
		tally_fault(actor, "the reason '%s' goes with the state %s", reason.text,
			    record_word(record, "state").text);
	/* A server repeats its client's verdict, which is judged with that client. */
	if (actor->role == SERVER && record_has(record, "error.side", "peer") &&
	    strcmp(reason.text, "corrupt"))
		return;
	if (*reason.text && !is_excused(actor, reason.text, phase.text, causes))
		tally_fault(actor, "causes %#x do not explain %s in the %s phase of a %s: %s",
			    causes, reason.text, phase.text, record_word(record, "workload").text,
			    record_word(record, "error.message").text);
}

static void check_counts(const struct actor *actor, const struct page *snapshot,
			 unsigned long long ops_before)
{
	unsigned long long ops = record_number(snapshot, "ops");

	if (!*record_word(snapshot, "ops").text || ops < ops_before)
		tally_fault(actor, "its ops went from %llu to %llu", ops_before, ops);
	if (record_number(snapshot, "bytes") !=
	    record_number(snapshot, "tx_bytes") + record_number(snapshot, "rx_bytes"))
		tally_fault(actor, "its bytes do not add up");
	if (actor->role == CLIENT && record_has(snapshot, "state", "passed") &&
	    (!actor->ops || ops != actor->ops))
		tally_fault(actor, "it passed after %llu of %lu operations", ops, actor->ops);
}

/* A server's clients do as they please, and each of them leaves a record. */
static void check_clients(const struct actor *server, const struct page *snapshot,
			  unsigned int causes)
{
	unsigned long long finished = record_number(snapshot, "clients.finished");
	struct job cursor = server->job;
	struct page record;

	if (record_number(snapshot, "clients.active"))
		tally_fault(server, "it has ended, and still has a client");

	/* What ended the server has cancelled its clients. */
	for (unsigned long long i = 0; i < finished && i < 2 * MAX_CLIENTS; i++) {
		job_set(&cursor, "result/client=%llu", i);
		job_read(&cursor, "result/client", &record);
		check_reason(server, &record,
			     causes | (record_has(snapshot, "state", "passed") ? 0 : STOPPED));
	}
}

void judge(const struct actor *actor, unsigned int causes, unsigned long long ops_before)
{
	static const char *const lists[] = {
		"result/settings", "result/path", "result/phases", "result/histogram",
		"result/samples", "result/timeline", "result/clients",
	};
	unsigned int by_clients = NO_CLIENT | HASTY | REFUSED;
	struct page snapshot, list;
	struct word reason;

	job_read(&actor->job, "result/snapshot", &snapshot);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		job_read(&actor->job, lists[i], &list);
	check_counts(actor, &snapshot, ops_before);

	/* A server with "once" has its client's verdict. */
	if (actor->role == SERVER) {
		check_clients(actor, &snapshot, causes | by_clients);
		causes = causes & CROWDED ? causes | by_clients : causes & ~(HASTY | PACKETS_LOST);
	}
	check_reason(actor, &snapshot, causes);

	reason = record_word(&snapshot, "error.reason");
	tally_verdict(*reason.text ? reason.text : "passed");
}
