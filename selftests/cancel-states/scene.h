/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SOAK_SCENE_H
#define SOAK_SCENE_H

#include "../lib/net.h"

/* A state that a client and its server reach and then stay in. */
struct scene {
	const char *state[NR_ROLES];	/* NULL: that role has no job */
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

/* A scene on one transport. */
struct stage {
	const struct scene *scene;
	enum transport transport;
	struct job jobs[NR_ROLES];
	int mute;			/* a socket, or -1 */
};

extern const struct scene scenes[];
extern const size_t nr_scenes;

bool scene_applies(const struct scene *scene, enum transport transport, enum role role);

void stage_set(struct stage *stage, const struct scene *scene, enum transport transport, int port);
void stage_check(const struct stage *stage, enum role role, const char *reason);
void stage_clear(struct stage *stage);

#endif
