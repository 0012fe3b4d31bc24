// SPDX-License-Identifier: GPL-2.0-only
/* The CM's event channel, the wait behind it, and a listener's queue. */

#include "base/timeline.c"
#include "base/wait.c"
#include "cm/cm.c"
#include "cm/listener.c"
#include "cm/retries.c"
#include "unit.h"

/* Only a failing case waits this long. */
#define PATIENCE_NS (20ULL * NSEC_PER_SEC)

/* All that a back end, a QP or a device ever posts. Only the first two can come again. */
static const enum kcmping_event postable[] = {
	KCMPING_EV_ADDR_ERROR, KCMPING_EV_ROUTE_ERROR, KCMPING_EV_ADDR_RESOLVED,
	KCMPING_EV_ROUTE_RESOLVED, KCMPING_EV_REQ_RECEIVED, KCMPING_EV_MRA_RECEIVED,
	KCMPING_EV_REP_RECEIVED, KCMPING_EV_REJ_RECEIVED, KCMPING_EV_UNREACHABLE,
	KCMPING_EV_CONNECT_ERROR, KCMPING_EV_COMM_EST, KCMPING_EV_ESTABLISHED,
	KCMPING_EV_DISCONNECTED, KCMPING_EV_QP_ERROR, KCMPING_EV_PORT_DOWN,
	KCMPING_EV_DEVICE_REMOVED, KCMPING_EV_DEVICE_FATAL,
};

struct fixture {
	struct kcmping_cm_params params;
	struct kcmping_timeline timeline;
	struct kcmping_error err;
	struct kcmping_cm_owner owner;
	struct kcmping_cm_id *id;
	struct work_struct poster;
};

static void post_everything(struct work_struct *work)
{
	struct fixture *f = container_of(work, struct fixture, poster);
	int i;

	for (i = 0; i < ARRAY_SIZE(postable); i++) {
		kcmping_cm_post(f->id, postable[i], i, NULL);
		cond_resched();
	}
}

static void renew_id(struct kunit *test, struct fixture *f)
{
	flush_work(&f->poster);
	if (f->id)
		kcmping_cm_free(f->id);
	f->id = kcmping_cm_create(&f->owner);
	KUNIT_ASSERT_NOT_NULL(test, f->id);
}

static void tear_down(void *data)
{
	struct fixture *f = data;

	flush_work(&f->poster);
	if (f->id)
		kcmping_cm_free(f->id);
	kcmping_waiter_put(f->owner.waiter);
}

static struct fixture *set_up(struct kunit *test)
{
	struct fixture *f = unit_alloc(test, sizeof(*f));

	f->owner = (struct kcmping_cm_owner) { NULL, &f->params, &f->timeline, &f->err };
	f->owner.waiter = kcmping_waiter_create();
	KUNIT_ASSERT_NOT_NULL(test, f->owner.waiter);
	INIT_WORK(&f->poster, post_everything);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, tear_down, f), 0);
	renew_id(test, f);
	return f;
}

static void expect_event(struct kunit *test, struct fixture *f, enum kcmping_event type, int status)
{
	ktime_t deadline = kcmping_deadline(PATIENCE_NS);
	struct kcmping_cm_event event;

	KUNIT_ASSERT_EQ(test, kcmping_cm_get_event(f->id, &event, deadline), 0);
	KUNIT_ASSERT_EQ(test, event.type, type);
	KUNIT_ASSERT_EQ(test, event.status, status);
}

static void a_flood_loses_no_kind_of_event(struct kunit *test)
{
	struct fixture *f = set_up(test);
	int i;

	KUNIT_ASSERT_EQ(test, ARRAY_SIZE(postable), KCMPING_CM_CHANNEL_SIZE);
	for (i = 0; i < 100; i++)
		post_everything(&f->poster);
	for (i = 0; i < ARRAY_SIZE(postable); i++)
		expect_event(test, f, postable[i], i);
	KUNIT_EXPECT_FALSE(test, kcmping_cm_has_event(f->id));
}

static void each_kind_comes_once_in_order_of_arrival(struct kunit *test)
{
	struct kcmping_cm_event expected[ARRAY_SIZE(postable)];
	struct fixture *f = set_up(test);
	int round, step;

	for (round = 0; round < 100; round++) {
		int posted = 0, taken = 0;
		u64 seen = 0;

		renew_id(test, f);
		for (step = 0; step < 60; step++) {
			u32 choice = unit_between(test, 2, ARRAY_SIZE(postable) - 1);
			enum kcmping_event type = postable[choice];

			kcmping_cm_post(f->id, type, step, NULL);
			if (!(seen & BIT_ULL(type)))
				expected[posted++] = (struct kcmping_cm_event) { type, step };
			seen |= BIT_ULL(type);

			for (; taken < posted && !unit_between(test, 0, 2); taken++)
				expect_event(test, f, expected[taken].type, expected[taken].status);
			KUNIT_ASSERT_EQ(test, kcmping_cm_has_event(f->id), taken < posted);
		}
	}
}

static void a_lookup_can_time_out_again_and_again(struct kunit *test)
{
	struct fixture *f = set_up(test);
	int i;

	for (i = 0; i < 100; i++) {
		kcmping_cm_post(f->id, postable[i % 2], -ETIMEDOUT, NULL);
		expect_event(test, f, postable[i % 2], -ETIMEDOUT);
	}
	KUNIT_EXPECT_EQ(test, f->timeline.count, 0);
}

static void events_from_another_thread_wake_the_owner(struct kunit *test)
{
	struct fixture *f = set_up(test);
	int round, i;

	for (round = 0; round < 50; round++) {
		renew_id(test, f);
		queue_work(system_unbound_wq, &f->poster);
		for (i = 0; i < ARRAY_SIZE(postable); i++)
			expect_event(test, f, postable[i], i);
	}
}

static void a_wait_ends_at_its_deadline_or_at_a_stop(struct kunit *test)
{
	ktime_t deadline = kcmping_deadline(10 * NSEC_PER_MSEC);
	struct fixture *f = set_up(test);
	struct kcmping_cm_event event;

	KUNIT_EXPECT_EQ(test, kcmping_cm_get_event(f->id, &event, deadline), -ETIMEDOUT);
	KUNIT_EXPECT_GE(test, ktime_get(), deadline);

	/* A stop comes before an event, which teardown can still have. */
	kcmping_cm_post(f->id, KCMPING_EV_DISCONNECTED, 0, NULL);
	kcmping_waiter_stop(f->owner.waiter);
	KUNIT_EXPECT_EQ(test, kcmping_cm_get_event(f->id, &event, KCMPING_FOREVER), -ECANCELED);
	KUNIT_EXPECT_TRUE(test, kcmping_cm_poll_event(f->id, &event));
	KUNIT_EXPECT_TRUE(test, f->id->disconnected);
}

static void the_first_private_data_is_copied_and_bounded(struct kunit *test)
{
	struct kcmping_conn_param conn_param = { .len = U8_MAX };
	struct fixture *f = set_up(test);
	u8 *data = unit_alloc(test, U8_MAX);

	conn_param.data = memset(data, 1, U8_MAX);
	kcmping_cm_post(f->id, KCMPING_EV_REP_RECEIVED, 0, &conn_param);
	memset(data, 2, U8_MAX);
	kcmping_cm_post(f->id, KCMPING_EV_REJ_RECEIVED, 0, &conn_param);

	KUNIT_ASSERT_EQ(test, f->id->peer_param.len, KCMPING_CM_DATA_MAX);
	KUNIT_EXPECT_NULL(test, memchr_inv(f->id->peer_param.data, 1, f->id->peer_param.len));
}

static void an_id_lingers_from_a_notify_until_it_is_established(struct kunit *test)
{
	struct fixture *f = set_up(test);

	KUNIT_EXPECT_FALSE(test, kcmping_cm_lingers(f->id));
	kcmping_cm_notify(f->id);
	kcmping_cm_post(f->id, KCMPING_EV_DISCONNECTED, 0, NULL);
	expect_event(test, f, KCMPING_EV_DISCONNECTED, 0);
	KUNIT_EXPECT_TRUE(test, kcmping_cm_lingers(f->id));

	kcmping_cm_post(f->id, KCMPING_EV_ESTABLISHED, 0, NULL);
	expect_event(test, f, KCMPING_EV_ESTABLISHED, 0);
	KUNIT_EXPECT_FALSE(test, kcmping_cm_lingers(f->id));
}

static bool may_time_out_after(struct kcmping_cm_id *id, u64 ms)
{
	id->sent_at = ktime_sub_ms(ktime_get(), ms);
	return kcmping_cm_may_time_out(id);
}

static void a_message_may_time_out_only_near_the_end_of_its_retries(struct kunit *test)
{
	struct kcmping_cm_id *id = set_up(test)->id;

	id->retries_ms = 655360;
	KUNIT_EXPECT_FALSE(test, may_time_out_after(id, 655360));

	kcmping_cm_expect(id, BIT_ULL(KCMPING_EV_ESTABLISHED));
	KUNIT_EXPECT_FALSE(test, may_time_out_after(id, 300000));
	KUNIT_EXPECT_TRUE(test, may_time_out_after(id, 655000));
	KUNIT_EXPECT_TRUE(test, may_time_out_after(id, 700000));
	KUNIT_EXPECT_FALSE(test, may_time_out_after(id, 740000));

	kcmping_cm_post(id, KCMPING_EV_ESTABLISHED, 0, NULL);
	KUNIT_EXPECT_FALSE(test, may_time_out_after(id, 655360));
}

/* The report is on its way as the close begins, and it may take over a minute. */
static void a_close_waits_for_a_timeout_that_is_due(struct kunit *test)
{
	struct fixture *f = set_up(test);

	f->id->retries_ms = 655360;
	kcmping_cm_expect(f->id, BIT_ULL(KCMPING_EV_DEVICE_REMOVED));
	f->id->sent_at = ktime_sub_ms(f->id->sent_at, f->id->retries_ms);
	queue_work(system_unbound_wq, &f->poster);
	kcmping_cm_close(f->id);
	KUNIT_EXPECT_TRUE(test, READ_ONCE(f->id->posted) & f->id->answers);
	KUNIT_EXPECT_EQ(test, unit_world.closes, 1);
}

static void a_listener_answers_every_request_that_it_cannot_hand_out(struct kunit *test)
{
	struct fixture *f = set_up(test);
	struct kcmping_cm_listener *listener;
	struct kcmping_cm_id *id;
	int i;

	f->params.device_port = KCMPING_AUTO;
	listener = kcmping_cm_listen(&f->params, 3, f->owner.waiter, &f->err);
	KUNIT_ASSERT_NOT_NULL(test, listener);
	KUNIT_EXPECT_TRUE(test, kcmping_cm_queue_request(listener, f->id));
	for (i = 0; i < 4; i++) {
		id = kcmping_cm_alloc(listener->ops);
		if (id && !kcmping_cm_queue_request(listener, id))
			kcmping_cm_free(id);
	}
	KUNIT_EXPECT_EQ(test, unit_world.rejects, 2);
	KUNIT_EXPECT_EQ(test, unit_world.reject_reason, KCMPING_BUSY);

	KUNIT_EXPECT_PTR_EQ(test, kcmping_cm_next_request(listener), f->id);
	kcmping_cm_unlisten(listener);
	KUNIT_EXPECT_EQ(test, unit_world.rejects, 4);
	KUNIT_EXPECT_EQ(test, unit_world.reject_reason, KCMPING_NO_LISTENER);
	KUNIT_EXPECT_EQ(test, unit_world.closes, 2);
}

static struct kunit_case channel_cases[] = {
	KUNIT_CASE(a_flood_loses_no_kind_of_event),
	KUNIT_CASE(each_kind_comes_once_in_order_of_arrival),
	KUNIT_CASE(a_lookup_can_time_out_again_and_again),
	KUNIT_CASE(events_from_another_thread_wake_the_owner),
	KUNIT_CASE(a_wait_ends_at_its_deadline_or_at_a_stop),
	KUNIT_CASE(the_first_private_data_is_copied_and_bounded),
	KUNIT_CASE(an_id_lingers_from_a_notify_until_it_is_established),
	KUNIT_CASE(a_message_may_time_out_only_near_the_end_of_its_retries),
	KUNIT_CASE(a_close_waits_for_a_timeout_that_is_due),
	KUNIT_CASE(a_listener_answers_every_request_that_it_cannot_hand_out),
	{}
};

static struct kunit_suite channel_suite = {
	.name = "kcmping-channel",
	.init = unit_init,
	.test_cases = channel_cases,
};

kunit_test_suite(channel_suite);
