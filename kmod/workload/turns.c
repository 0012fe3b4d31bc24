// SPDX-License-Identifier: GPL-2.0-only
/* The queue in which flows wait when their link is too slow for a message from each at once. */

#include <linux/list.h>
#include <linux/spinlock.h>

#include "workload/turns.h"

/*
 * This lock covers max_senders, senders and waiting in every struct kcmping_bottleneck.
 * One lock is enough, since a flow on a fast link takes only one turn.
 */
static DEFINE_SPINLOCK(turns_lock);

static void admit(struct kcmping_bottleneck *shared)
{
	struct kcmping_turn *turn;

	lockdep_assert_held(&turns_lock);

	while (!hlist_empty(&shared->waiting) && shared->senders < max(shared->max_senders, 1U)) {
		turn = hlist_entry(shared->waiting.first, struct kcmping_turn, node);
		hlist_del(&turn->node);
		WRITE_ONCE(turn->place, ++shared->senders);
		kcmping_waiter_wake(turn->waiter);
	}
}

static struct hlist_node *last_in(const struct hlist_head *list)
{
	struct hlist_node *node = list->first;

	while (node->next)
		node = node->next;
	return node;
}

/* Join the queue. kcmping_turn_end() must follow, whether the turn comes or not. */
void kcmping_turn_ask(struct kcmping_bottleneck *shared, struct kcmping_turn *turn)
{
	spin_lock(&turns_lock);
	if (hlist_empty(&shared->waiting))
		hlist_add_head(&turn->node, &shared->waiting);
	else
		hlist_add_behind(&turn->node, last_in(&shared->waiting));
	admit(shared);
	spin_unlock(&turns_lock);
}

/* @max_senders is how many may have their turn at once from now on, or 0 for as before. */
void kcmping_turn_end(struct kcmping_bottleneck *shared, struct kcmping_turn *turn, u32 max_senders)
{
	spin_lock(&turns_lock);
	if (turn->place)
		shared->senders--;
	else
		hlist_del(&turn->node);
	if (max_senders && shared->max_senders != KCMPING_PACE_ALL_FLOWS)
		WRITE_ONCE(shared->max_senders, max_senders);
	admit(shared);
	spin_unlock(&turns_lock);
}
