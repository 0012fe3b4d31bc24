// SPDX-License-Identifier: GPL-2.0-only
/* The errors that take more than one QP with them. */

#include "softib.h"

#define REPORT_DELAY (HZ / 20)

/*
 * It neither sends nor answers from now on. Drivers that flush in software do so
 * before they send the event: hw/mlx5/main.c, mlx5_ib_handle_sys_error_event().
 */
void softib_adapter_kill(struct softib_adapter *adapter)
{
	struct softib_qp *qp;
	unsigned long number;

	spin_lock_irq(&softib_lock);
	WRITE_ONCE(adapter->dead, true);
	xa_for_each(&adapter->qps, number, qp)
		if (qp->ibqp.qp_type == IB_QPT_RC && adapter->card->flushes_when_dead)
			softib_qp_fail(qp);
	softib_port_event(adapter, IB_EVENT_DEVICE_FATAL);
	spin_unlock_irq(&softib_lock);
}

void softib_adapter_report_death(struct work_struct *work)
{
	softib_adapter_kill(container_of(work, struct softib_adapter, health.work));
}

void softib_adapter_doom(struct softib_adapter *adapter)
{
	WRITE_ONCE(adapter->doomed, true);
}

/* mlx5 refuses commands from when it finds an error, and leaves the event to a work item. */
int softib_adapter_command(struct softib_adapter *adapter)
{
	bool dead;

	spin_lock_irq(&softib_lock);
	if (READ_ONCE(adapter->doomed) && !adapter->dead) {
		WRITE_ONCE(adapter->dead, true);
		schedule_delayed_work(&adapter->health, REPORT_DELAY);
	}
	dead = adapter->dead;
	spin_unlock_irq(&softib_lock);
	return dead ? -EIO : 0;
}

/* A QP whose CQ has failed goes to ERR with an event of its own. Its flushes are lost. */
void softib_adapter_break_cqs(struct softib_adapter *adapter)
{
	struct softib_qp *qp;
	unsigned long number;

	spin_lock_irq(&softib_lock);
	xa_for_each(&adapter->qps, number, qp) {
		if (qp->ibqp.qp_type != IB_QPT_RC)
			continue;
		softib_cq_break(qp->ibqp.send_cq);
		softib_cq_break(qp->ibqp.recv_cq);
		softib_qp_fail(qp);
		softib_qp_event(qp, IB_EVENT_QP_FATAL);
	}
	spin_unlock_irq(&softib_lock);
}
