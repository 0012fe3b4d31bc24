// SPDX-License-Identifier: GPL-2.0-only
/*
 * ib_destroy_cm_id() does not wait for the callback that reports a message's last
 * retry. On a real CM that race is a few instructions wide, so it is staged here.
 */

#define kcmping_ib_cm_ops unit_raw_ops

#include "base/compat_rdma.h"
#include "cm/ib_cm.h"
#include "unit.h"

/* Only the events and the close are under test. */
#define kcmping_ib_resolve_addr		NULL
#define kcmping_ib_bind			NULL
#define kcmping_ib_resolve_route	NULL
#define kcmping_ib_listen		NULL
#define kcmping_ib_refresh		NULL
#define kcmping_ib_unlisten		NULL
#define kcmping_ib_release_path(ib)	((void)(ib))
#define ib_destroy_cm_id(cm)		((void)(cm))
#undef kcmping_send_mra
#define kcmping_send_mra(cm)		((void)(cm), 0)

#include "cm/ib_cm.c"

static void a_callback_after_the_close_touches_nothing(struct kunit *test)
{
	struct ib_cm_event mra = { .event = IB_CM_MRA_RECEIVED };
	struct ib_cm_event late = { .event = IB_CM_REQ_ERROR };
	struct ib_cm_id *cm = unit_alloc(test, sizeof(*cm));
	struct kcmping_ib_id *ib = unit_alloc(test, sizeof(*ib));

	spin_lock_init(&ib->id.lock);
	kcmping_ib_attach(ib, cm);
	KUNIT_EXPECT_EQ(test, cm->cm_handler(cm, &mra), 0);
	KUNIT_EXPECT_EQ(test, ib->id.nr_events, 1);

	unit_raw_ops.close(&ib->id);
	KUNIT_EXPECT_EQ(test, cm->cm_handler(cm, &late), 0);
	KUNIT_EXPECT_EQ(test, ib->id.nr_events, 1);
}

static struct kunit_case fence_cases[] = {
	KUNIT_CASE(a_callback_after_the_close_touches_nothing),
	{}
};

static struct kunit_suite fence_suite = {
	.name = "kcmping-fence",
	.init = unit_init,
	.test_cases = fence_cases,
};

kunit_test_suite(fence_suite);
