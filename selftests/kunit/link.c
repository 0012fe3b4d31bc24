// SPDX-License-Identifier: GPL-2.0-only
/* A link's states, and what events do to them. */

#include "conn/link.c"
#include "unit.h"

static void free_link(void *data)
{
	struct kcmping_link *link = data;

	kcmping_cm_free(link->id);
	kcmping_waiter_put(link->waiter);
	kvfree(link);
}

static struct kcmping_link *link_in(struct kunit *test, enum kcmping_link_state state)
{
	struct kcmping_settings *settings = unit_alloc(test, sizeof(*settings));
	struct kcmping_waiter *waiter = kcmping_waiter_create();
	struct kcmping_link *link;

	KUNIT_ASSERT_NOT_NULL(test, waiter);
	link = kcmping_link_create(settings, waiter, NULL);
	kcmping_waiter_put(waiter);
	KUNIT_ASSERT_NOT_NULL(test, link);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_link, link), 0);
	link->state = state;
	return link;
}

static void a_link_never_moves_back_and_can_always_be_closed(struct kunit *test)
{
	struct kcmping_link *link = link_in(test, KCMPING_LINK_RESOLVING);
	enum kcmping_link_state from, to;

	for (from = 0; from < KCMPING_NR_LINK_STATES; from++) {
		for (to = 0; to < KCMPING_NR_LINK_STATES; to++) {
			bool moved;

			link->state = from;
			moved = kcmping_link_move(link, to);
			KUNIT_ASSERT_EQ(test, link->state, moved ? to : from);
			if (to <= from || to >= KCMPING_LINK_LINGERING)
				KUNIT_ASSERT_EQ_MSG(test, moved, to > from, "%d to %d", from, to);
		}
	}
}

static void a_link_cannot_skip_its_handshake(struct kunit *test)
{
	static const enum kcmping_link_state early[] = {
		KCMPING_LINK_RESOLVING, KCMPING_LINK_REQ_RECEIVED, KCMPING_LINK_MRA_SENT,
		KCMPING_LINK_REP_SENT,
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(early); i++)
		KUNIT_EXPECT_FALSE(test, kcmping_link_move(link_in(test, early[i]),
							   KCMPING_LINK_CONNECTED));
}

static void an_event_moves_a_link_according_to_its_state(struct kunit *test)
{
	static const struct {
		enum kcmping_link_state from;
		enum kcmping_event event;
		enum kcmping_link_state to;
	} examples[] = {
		{ KCMPING_LINK_RESOLVING, KCMPING_EV_DEVICE_REMOVED, KCMPING_LINK_ABORTED },
		{ KCMPING_LINK_REQ_SENT, KCMPING_EV_UNREACHABLE, KCMPING_LINK_ABORTED },
		{ KCMPING_LINK_REQ_SENT, KCMPING_EV_ESTABLISHED, KCMPING_LINK_REQ_SENT },
		{ KCMPING_LINK_REQ_RECEIVED, KCMPING_EV_PORT_DOWN, KCMPING_LINK_REQ_ABORTED },
		{ KCMPING_LINK_MRA_SENT, KCMPING_EV_REJ_RECEIVED, KCMPING_LINK_REQ_ABORTED },
		{ KCMPING_LINK_REP_SENT, KCMPING_EV_COMM_EST, KCMPING_LINK_REP_SENT },
		{ KCMPING_LINK_REP_SENT, KCMPING_EV_ESTABLISHED, KCMPING_LINK_ESTABLISHED },
		{ KCMPING_LINK_REP_SENT, KCMPING_EV_DISCONNECTED, KCMPING_LINK_ABORTED },
		{ KCMPING_LINK_ESTABLISHED, KCMPING_EV_UNREACHABLE, KCMPING_LINK_ESTABLISHED },
		{ KCMPING_LINK_CONNECTED, KCMPING_EV_UNREACHABLE, KCMPING_LINK_CONNECTED },
		{ KCMPING_LINK_CONNECTED, KCMPING_EV_QP_ERROR, KCMPING_LINK_DISCONNECTED },
		{ KCMPING_LINK_DREQ_SENT, KCMPING_EV_DISCONNECTED, KCMPING_LINK_DISCONNECTED },
		{ KCMPING_LINK_ABORTED, KCMPING_EV_ESTABLISHED, KCMPING_LINK_ABORTED },
	};
	int i;

	for (i = 0; i < ARRAY_SIZE(examples); i++) {
		struct kcmping_link *link = link_in(test, examples[i].from);

		kcmping_cm_post(link->id, examples[i].event, 0, NULL);
		kcmping_link_take_events(link);
		KUNIT_EXPECT_EQ_MSG(test, link->state, examples[i].to, "example %d", i);
	}
}

static void the_first_event_that_ends_a_link_is_kept(struct kunit *test)
{
	struct kcmping_link *link = link_in(test, KCMPING_LINK_CONNECTED);

	kcmping_cm_post(link->id, KCMPING_EV_PORT_DOWN, 0, NULL);
	kcmping_cm_post(link->id, KCMPING_EV_DISCONNECTED, 0, NULL);
	KUNIT_EXPECT_TRUE(test, kcmping_link_take_events(link));
	KUNIT_EXPECT_EQ(test, link->end.type, KCMPING_EV_PORT_DOWN);
}

static void the_first_failure_is_kept_with_its_status(struct kunit *test)
{
	struct kcmping_link *link = link_in(test, KCMPING_LINK_CONNECTED);

	KUNIT_EXPECT_EQ(test, kcmping_link_fail(link, KCMPING_CAUSE_CLOSED_BY_PEER, -EPIPE), -EIO);
	KUNIT_EXPECT_EQ(test, kcmping_link_fail(link, KCMPING_CAUSE_NO_SM, -EAGAIN), -EIO);
	KUNIT_EXPECT_STREQ(test, &link->err.message[0], "the server closed the connection");
	KUNIT_EXPECT_EQ(test, link->err.status, -EPIPE);
}

static struct kunit_case link_cases[] = {
	KUNIT_CASE(a_link_never_moves_back_and_can_always_be_closed),
	KUNIT_CASE(a_link_cannot_skip_its_handshake),
	KUNIT_CASE(an_event_moves_a_link_according_to_its_state),
	KUNIT_CASE(the_first_event_that_ends_a_link_is_kept),
	KUNIT_CASE(the_first_failure_is_kept_with_its_status),
	{}
};

static struct kunit_suite link_suite = {
	.name = "kcmping-link",
	.init = unit_init,
	.test_cases = link_cases,
};

kunit_test_suite(link_suite);
