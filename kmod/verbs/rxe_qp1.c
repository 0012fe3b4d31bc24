// SPDX-License-Identifier: GPL-2.0-only
/* QP1 carries all of a port's CM messages, and rxe's does not recover from a failed send. */

#include <rdma/ib_mad.h>

#include "verbs/port.h"
#include "verbs/rxe_qp1.h"

/* The MAD layer asks for 128 sends, which rxe rounds up to this. */
#define SEND_QUEUE_SLOTS 256

static void never_sends(struct ib_mad_agent *agent, struct ib_mad_send_wc *wc)
{
}

/*
 * Return an rxe device's QP1, or NULL for another driver. The QP belongs to the MAD
 * layer, which is removed from a device after this module is, so the pointer stays valid
 * without the agent.
 */
struct ib_qp *kcmping_rxe_qp1(struct ib_device *ibdev)
{
	struct ib_mad_agent *agent;
	struct ib_qp *qp1;

	if (!(kcmping_driver_quirks(ibdev) & KCMPING_QUIRK_QP1_STALLS))
		return NULL;

	agent = ib_register_mad_agent(ibdev, 1, IB_QPT_GSI, NULL, 0, never_sends, NULL, NULL, 0);
	if (IS_ERR(agent))
		return ERR_CAST(agent);
	qp1 = agent->qp;
	ib_unregister_mad_agent(agent);
	return qp1;
}

/*
 * On 6.1, when several sends fail together, rxe flushes them without advancing its
 * requester. Each later post advances it by only one slot, so later MADs never complete,
 * and destroying their CM ids hangs. Posting an empty list advances it too, so do that
 * once for each slot. This works without a link, and has no effect on a healthy QP.
 */
void kcmping_rxe_qp1_restart(struct ib_qp *qp1)
{
	int i;

	for (i = 0; qp1 && i < SEND_QUEUE_SLOTS; i++) {
		/* The requester is a tasklet, which then runs before the next post. */
		local_bh_disable();
		ib_post_send(qp1, NULL, NULL);
		local_bh_enable();
		cond_resched();
	}
}

/* A failed QP1 has flushed its receives, and only a new device gets them posted again. */
bool kcmping_rxe_qp1_has_failed(struct ib_qp *qp1)
{
	struct ib_qp_init_attr init;
	struct ib_qp_attr attr;

	return qp1 && !ib_query_qp(qp1, &attr, IB_QP_STATE, &init) && attr.qp_state == IB_QPS_ERR;
}

/*
 * On 5.10 a send that has no route takes QP1's receives with it, and no later send completes.
 * In the error state they all do, and the QP reads as failed. This ruins a healthy QP1.
 */
void kcmping_rxe_qp1_flush(struct ib_qp *qp1)
{
	struct ib_qp_attr attr = { .qp_state = IB_QPS_ERR };

	if (qp1 && !kcmping_rxe_qp1_has_failed(qp1))
		ib_modify_qp(qp1, &attr, IB_QP_STATE);
}
