// SPDX-License-Identifier: GPL-2.0-only
/*
 * A REJ can end a connection while rdma_cm is still confirming its REP. That takes
 * two CPUs and a few microseconds, so what rdma_cm then reports is staged here.
 */

#define kcmping_rdma_cm_ops unit_cma_ops

#include "cm/origin.h"
#include "cm/rdma_cm.h"
#include "unit.h"

/* Only the events are under test. */
#define kcmping_cma_start_connector(cma, param)	((void)(cma), (void)(param), 0)
#define kcmping_cma_stop_connector(cma)		((void)(cma))
#define kcmping_origin_check(id, ifindex, gid)	((void)(id), (void)(ifindex), (void)(gid), 0)

#include "cm/rdma_cm.c"

static void a_reply_that_cannot_be_confirmed_is_still_a_reply(struct kunit *test)
{
	struct rdma_cm_event event = { .event = RDMA_CM_EVENT_CONNECT_ERROR, .status = -EINVAL };
	struct rdma_cm_id *cm = unit_alloc(test, sizeof(*cm));
	struct cma_id *cma = unit_alloc(test, sizeof(*cma));

	spin_lock_init(&cma->id.lock);
	cm->context = cma;
	KUNIT_EXPECT_EQ(test, kcmping_cma_event(cm, &event), 0);
	KUNIT_EXPECT_EQ(test, cma->id.posted, BIT_ULL(KCMPING_EV_REP_RECEIVED));
	KUNIT_EXPECT_EQ(test, unit_cma_ops.ready(&cma->id), -EINVAL);
}

static struct kunit_case reply_cases[] = {
	KUNIT_CASE(a_reply_that_cannot_be_confirmed_is_still_a_reply),
	{}
};

static struct kunit_suite reply_suite = {
	.name = "kcmping-reply",
	.init = unit_init,
	.test_cases = reply_cases,
};

kunit_test_suite(reply_suite);
