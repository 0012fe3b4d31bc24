/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_TURNS_H
#define KCMPING_WORKLOAD_TURNS_H

#include "base/wait.h"
#include "workload/pace.h"

/* A flow's request to send one message. */
struct kcmping_turn {
	struct hlist_node node;
	struct kcmping_waiter *waiter;
	u32 place;		/* 0 while waiting; then how many send, including this one */
};

void kcmping_turn_ask(struct kcmping_bottleneck *shared, struct kcmping_turn *turn);
void kcmping_turn_end(struct kcmping_bottleneck *shared, struct kcmping_turn *turn,
		      u32 max_senders);

static inline bool kcmping_turn_has_come(const struct kcmping_turn *turn)
{
	return READ_ONCE(turn->place);
}

#endif
