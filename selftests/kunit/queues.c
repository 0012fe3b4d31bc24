// SPDX-License-Identifier: GPL-2.0-only
/* Several QPs on one CQ, over a device that completes what it is told to. */

#include "verbs/buf.c"
#include "verbs/cq.c"
#include "verbs/dma.c"
#include "verbs/msg_bufs.c"
#include "verbs/rq.c"
#include "unit.h"

#define NR_QPS 2

struct fixture {
	struct ib_device ibdev;
	struct ib_pd pd;
	struct ib_cq ibcq;
	struct kcmping_cq cq;
	struct fake_qp {
		struct ib_qp ibqp;
		struct kcmping_rq rq;
		struct kcmping_failed_wc failed;
		struct ib_cqe *posted[KCMPING_POLL_BATCH];
		int nr_posted, nr_completed;
	} qps[NR_QPS];
	struct ib_wc wcs[KCMPING_POLL_BATCH];
	int nr_wcs;
};

static int fake_post_recv(struct ib_qp *ibqp, const struct ib_recv_wr *wr,
			  const struct ib_recv_wr **bad)
{
	struct fake_qp *qp = container_of(ibqp, struct fake_qp, ibqp);

	for (; wr; wr = wr->next)
		qp->posted[qp->nr_posted++] = wr->wr_cqe;
	return 0;
}

static int fake_poll_cq(struct ib_cq *ibcq, int max, struct ib_wc *wcs)
{
	struct fixture *f = container_of(ibcq, struct fixture, ibcq);

	memcpy(wcs, f->wcs, f->nr_wcs * sizeof(*wcs));
	return f->nr_wcs;
}

static void tear_down(void *data)
{
	struct fixture *f = data;
	int i;

	for (i = 0; i < NR_QPS; i++)
		kcmping_rq_destroy(&f->qps[i].rq);
}

static struct fixture *set_up(struct kunit *test)
{
	struct fixture *f = unit_alloc(test, sizeof(*f));
	struct fake_qp *qp;

	f->ibdev.ops.post_recv = fake_post_recv;
	f->ibdev.ops.poll_cq = fake_poll_cq;
	f->ibcq.device = &f->ibdev;
	f->cq.cq = &f->ibcq;
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, tear_down, f), 0);

	for (qp = f->qps; qp < f->qps + NR_QPS; qp++) {
		qp->ibqp.device = &f->ibdev;
		qp->ibqp.pd = &f->pd;
		qp->rq.qp = &qp->ibqp;
		qp->rq.failed = &qp->failed;
		KUNIT_ASSERT_EQ(test, kcmping_rq_init(&qp->rq, &f->ibdev, 2), 0);
		KUNIT_ASSERT_EQ(test, kcmping_rq_refill(&qp->rq), 0);
	}
	return f;
}

static void complete_receive(struct fixture *f, struct fake_qp *qp, enum ib_wc_status status,
			     u32 len)
{
	f->wcs[f->nr_wcs++] = (struct ib_wc) {
		.wr_cqe = qp->posted[qp->nr_completed++],
		.status = status,
		.opcode = IB_WC_RECV,
		.byte_len = len,
	};
}

static void each_completion_finds_its_own_qp(struct kunit *test)
{
	struct fixture *f = set_up(test);
	struct fake_qp *a = &f->qps[0], *b = &f->qps[1];

	complete_receive(f, b, IB_WC_SUCCESS, 10);
	complete_receive(f, a, IB_WC_SUCCESS, 20);
	complete_receive(f, b, IB_WC_SUCCESS, 30);
	KUNIT_ASSERT_EQ(test, kcmping_cq_poll(&f->cq), 3);

	KUNIT_ASSERT_TRUE(test, a->rq.waiting == 1 && b->rq.waiting == 2);
	KUNIT_EXPECT_EQ(test, kcmping_rq_peek(&a->rq)->len, 20);
	KUNIT_EXPECT_EQ(test, kcmping_rq_peek(&b->rq)->len, 10);
	kcmping_rq_pop(&b->rq);
	KUNIT_EXPECT_EQ(test, kcmping_rq_peek(&b->rq)->len, 30);
}

static void a_failure_stops_only_its_own_qp_and_outranks_a_flush(struct kunit *test)
{
	struct fixture *f = set_up(test);
	struct fake_qp *a = &f->qps[0], *b = &f->qps[1];
	int posted = a->nr_posted;

	complete_receive(f, a, IB_WC_WR_FLUSH_ERR, 0);
	complete_receive(f, b, IB_WC_SUCCESS, 10);
	complete_receive(f, a, IB_WC_LOC_LEN_ERR, 0);
	complete_receive(f, a, IB_WC_WR_FLUSH_ERR, 0);
	kcmping_cq_poll(&f->cq);
	KUNIT_EXPECT_EQ(test, a->failed.status, IB_WC_LOC_LEN_ERR);
	KUNIT_EXPECT_EQ(test, b->failed.status, IB_WC_SUCCESS);

	kcmping_rq_pop(&b->rq);
	kcmping_rq_refill(&a->rq);
	kcmping_rq_refill(&b->rq);
	KUNIT_EXPECT_EQ(test, a->nr_posted, posted);
	KUNIT_EXPECT_EQ(test, b->nr_posted, posted + 1);
}

static struct kunit_case queues_cases[] = {
	KUNIT_CASE(each_completion_finds_its_own_qp),
	KUNIT_CASE(a_failure_stops_only_its_own_qp_and_outranks_a_flush),
	{}
};

static struct kunit_suite queues_suite = {
	.name = "kcmping-queues",
	.init = unit_init,
	.test_cases = queues_cases,
};

kunit_test_suite(queues_suite);
