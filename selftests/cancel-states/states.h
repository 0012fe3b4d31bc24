/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CANCEL_STATES_H
#define CANCEL_STATES_H

#include "../lib/net.h"

/* A state that a client and its server reach and then stay in. */
struct state {
	const char *name[NR_ROLES];	/* NULL: that role has no job */
	const char *settings[NR_ROLES];
	enum { EITHER, ONLY_ROCE, ONLY_IWARP } needs;
	enum peer peer;
	enum loss loss;
	bool busy;			/* it takes all the CPU that it can get */

	/* It is reached when the client is in this phase, with so many connections open. */
	enum phase phase;
	unsigned int connections;	/* at both ends together */
	bool progressed;		/* and an operation done */
};

/* The jobs that are held in a state, on one transport. */
struct pair {
	const struct state *state;
	enum transport transport;
	struct job jobs[NR_ROLES];
	int mute;			/* a socket, or -1 */
};

extern const struct state states[];
extern const size_t nr_states;

bool state_applies(const struct state *state, enum transport transport, enum role role);

void pair_start(struct pair *pair, const struct state *state, enum transport transport, int port);
void pair_check(const struct pair *pair, enum role role, const char *reason);
void pair_remove(struct pair *pair);

#endif
