/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SOAK_SOAK_H
#define SOAK_SOAK_H

/* Shared by the files of random-jobs. */

#include "../lib/dice.h"
#include "../lib/net.h"

#define MAX_CLIENTS 3

/* What was done to a job or around it. Each excuses some failures, and nothing else does. */
enum cause {
	STOPPED		= 1 << 0,
	LEASED		= 1 << 1,
	HASTY		= 1 << 2,	/* its timeouts are short enough to run out */
	REFUSED		= 1 << 3,	/* it asked to be */
	CROWDED		= 1 << 4,	/* its server takes one client */
	NO_SERVER	= 1 << 5,	/* it has ended, or may have */
	NO_CLIENT	= 1 << 6,
	PACKETS_LOST	= 1 << 7,
	DEVICE_REMOVED	= 1 << 8,
	PER_IO_ON_RXE	= 1 << 9,	/* see ../kernel-faults/rxe-replay.c */
};

struct actor {
	const struct round *round;
	struct job job;
	enum role role;
	enum transport transport;
	const char *workload;
	unsigned long ops;		/* of a complete run; 0 if it has no end */
	enum phase last_phase;		/* the furthest that it can get */
	unsigned int causes;
};

/* The upsets that were over at some moment. */
struct epoch {
	unsigned int losses;
	unsigned int removals[NR_DEVICES];
};

/* A server and its clients, from mkdir to rmdir. */
struct round {
	unsigned int number;		/* seeds the dice */
	struct dice dice;
	unsigned int lane;
	struct epoch epoch;
	bool iwarp;
	int mute;			/* a socket, or -1 */
	struct actor server;
	struct actor clients[MAX_CLIENTS];
	unsigned int nr_clients;
};

/* plan.c */
void plan_round(struct round *round);

/* round.c */
void play_round(unsigned int lane, unsigned int number);

/* verdict.c */
void judge(const struct actor *actor, unsigned int causes, unsigned long long ops_before);

/* upset.c */
struct epoch upsets_enter(void);
unsigned int upsets_since(const struct epoch *epoch, bool iwarp);
void upsets_leave(void);
void upset(unsigned int number, struct dice *dice, const char *module);
void check_nothing_is_left(void);

/* tally.c */
enum deed { CANCELLATION, REMOVAL, RELOAD, LOSS, NR_DEEDS };

void tally_deed(enum deed deed, double seconds);
void tally_landing(const struct actor *actor, enum how how, enum phase phase);
void tally_verdict(const char *verdict);
__printf(2, 3) void tally_fault(const struct actor *actor, const char *format, ...);
unsigned long tally_of(enum deed deed);
bool tally_print(void);

#endif
