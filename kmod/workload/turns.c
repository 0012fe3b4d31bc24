// SPDX-License-Identifier: GPL-2.0-only
/* The line in which flows wait when their link has no room for a message from each. */

#include <linux/list.h>
#include <linux/spinlock.h>

#include "workload/turns.h"

/* Covers every link's seats, seated and line. Only slow links take it more than once a flow. */
static DEFINE_SPINLOCK(turns_lock);

static void admit(struct kcmping_pace_link *link)
{
	struct kcmping_turn *turn;

	lockdep_assert_held(&turns_lock);

	while (!hlist_empty(&link->line) && link->seated < max(link->seats, 1U)) {
		turn = hlist_entry(link->line.first, struct kcmping_turn, node);
		hlist_del(&turn->node);
		WRITE_ONCE(turn->place, ++link->seated);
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
void kcmping_turn_ask(struct kcmping_pace_link *link, struct kcmping_turn *turn)
{
	spin_lock(&turns_lock);
	if (hlist_empty(&link->line))
		hlist_add_head(&turn->node, &link->line);
	else
		hlist_add_behind(&turn->node, last_in(&link->line));
	admit(link);
	spin_unlock(&turns_lock);
}

/* @seats is how many may have their turn at once from now on, or 0 for as before. */
void kcmping_turn_end(struct kcmping_pace_link *link, struct kcmping_turn *turn, u32 seats)
{
	spin_lock(&turns_lock);
	if (turn->place)
		link->seated--;
	else
		hlist_del(&turn->node);
	if (seats && link->seats != KCMPING_PACE_ALL_SEATS)
		WRITE_ONCE(link->seats, seats);
	admit(link);
	spin_unlock(&turns_lock);
}
