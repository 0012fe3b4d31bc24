// SPDX-License-Identifier: GPL-2.0-only
/* The line in which flows wait when their link has no room for a message from each. */

#include <linux/list.h>
#include <linux/spinlock.h>

#include "workload/turns.h"

/* Covers every link's max_senders, senders and line. Only slow links take it more than once a flow. */
static DEFINE_SPINLOCK(turns_lock);

static void admit(struct kcmping_bottleneck *shared)
{
	struct kcmping_turn *turn;

	lockdep_assert_held(&turns_lock);

	while (!hlist_empty(&shared->line) && shared->senders < max(shared->max_senders, 1U)) {
		turn = hlist_entry(shared->line.first, struct kcmping_turn, node);
		hlist_del(&turn->node);
		WRITE_ONCE(turn->place, ++shared->senders);
		kcmping_waiter_wake(turn->waiter);
	}
}

static struct hlist_node *last_in(const struct hlist_head *line)
{
	struct hlist_node *node = line->first;

	while (node->next)
		node = node->next;
	return node;
}

/* Join the end of the line. kcmping_turn_end() must follow, whether the turn comes or not. */
void kcmping_turn_ask(struct kcmping_bottleneck *shared, struct kcmping_turn *turn)
{
	spin_lock(&turns_lock);
	if (hlist_empty(&shared->line))
		hlist_add_head(&turn->node, &shared->line);
	else
		hlist_add_behind(&turn->node, last_in(&shared->line));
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
