/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SOAK_H
#define SOAK_H

/* Shared by the files of random-jobs. */

#include "../lib/dice.h"
#include "../lib/net.h"

#define MAX_CLIENTS 3

/* Each client may be started a second time. */
#define MAX_RUNS (2 * MAX_CLIENTS)

/* What was done to a job or around it. Each excuses some failures, and nothing else does. */
enum cause {
	STOPPED		= 1 << 0,
	LEASED		= 1 << 1,
	SHORT_TIMEOUT	= 1 << 2,	/* its timeouts, or its peer's, may have run out */
	REFUSED		= 1 << 3,	/* it asked to be */
	ONE_CLIENT	= 1 << 4,	/* its server takes no more */
	NO_SERVER	= 1 << 5,	/* it has ended, or may have */
	PACKETS_LOST	= 1 << 6,
	DEVICE_REMOVED	= 1 << 7,
};

static inline bool has_reason(const struct page *record, const char *reason)
{
	return record_has(record, "error.reason", reason);
}

/* A job, and what the soak knows of it without asking the module. */
struct soak_job {
	const struct round *round;
	struct job job;
	enum role role;
	enum transport transport;
	unsigned int causes;
	bool judged;			/* its latest run has been */

	/* The rest is a client's. */
	bool served;			/* it is pointed at the round's server */
	enum phase last_phase;		/* the furthest that it can get */
	const char *workload;
	const char *op;			/* NULL but for lat and bw */
	unsigned int size;
	bool bidir;
	unsigned int queues;		/* 0 but for io */
	unsigned int read;		/* in percent of its I/Os */
	unsigned int bytes_up;		/* of one operation, to the server */
	unsigned int bytes_down;
	unsigned long ops;		/* of a complete run; 0 if it has no end */
};

/* One run of a client, from its start to its end. */
struct run {
	const struct soak_job *client;
	unsigned int causes;
	struct page result;		/* empty if the job was removed while it ran */
};

/* What a server recorded of a client. */
struct client_record {
	struct page page;
	unsigned int causes;		/* the server's */
};

/* How many disruptions were over at some moment. */
struct epoch {
	unsigned int losses;
	unsigned int removals[NR_DEVICES];
};

/* A server and its clients, from mkdir to rmdir. */
struct round {
	unsigned int number;		/* seeds the dice */
	struct dice dice;
	unsigned int lane;		/* the thread that plays it */
	int port;			/* the server's; no kcmping listens on the next */
	double began;
	struct epoch epoch;
	bool iwarp;
	bool once;			/* the server's setting */
	int mute;			/* a socket, or -1 */
	struct soak_job server;
	struct soak_job clients[MAX_CLIENTS];
	unsigned int nr_clients;

	struct run runs[MAX_RUNS];
	unsigned int nr_runs;
	struct client_record *records;
	unsigned int nr_records;
	bool records_lost;		/* some were gone before they could be read */
};

/* plan.c */
void plan_round(struct round *round);

/* round.c */
void play_round(unsigned int lane, unsigned int turn, unsigned int number);

/* verdict.c */
bool is_excused(const struct soak_job *client, const struct page *record, unsigned int causes);
bool counts_fit(const struct soak_job *client, enum role role, const struct page *record);
void check_state(const struct soak_job *self, const struct page *record);
void judge(const struct soak_job *self, unsigned int causes, unsigned long long ops_before,
	   struct page *snapshot);

/* records.c */
void collect_records(struct round *round, const struct page *snapshot, unsigned int causes);
void judge_records(const struct round *round);

/* disrupt.c */
struct epoch disruptions_enter(void);
unsigned int disruptions_since(const struct epoch *epoch, bool iwarp);
void disruptions_leave(void);
void disrupt(unsigned int number, struct dice *dice, const char *module);
void check_nothing_is_left(void);

/* tally.c */
enum action { CANCELLATION, REMOVAL, RELOAD, LOSS, NR_ACTIONS };

void tally_action(enum action action, double seconds);
void tally_cancellation(const struct soak_job *self, enum how how, enum phase phase);
void tally_verdict(enum role role, const char *verdict);
void tally_record(const char *verdict);
__printf(3, 4) void tally_fault(const struct soak_job *self, const struct page *record,
				const char *format, ...);
unsigned long tally_of(enum action action);
bool tally_print(void);

#endif
