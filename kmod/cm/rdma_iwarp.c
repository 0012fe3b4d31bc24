// SPDX-License-Identifier: GPL-2.0-only
/* An iWARP connect. It is a TCP connect, which only a signal cuts short, so it has a thread. */

#include <linux/kthread.h>

#include "base/compat.h"
#include "cm/rdma_cm.h"

/* TCP repeats its SYN after a second. No handshake should take half of that. */
#define SYN_RETRY_JIFFIES	HZ
#define HANDSHAKE_JIFFIES	(HZ / 2)

/* If the source address is unusable then every port fails, so limit how many are tried. */
#define MAX_SPARE_PORTS		1024

static int ignore_event(struct rdma_cm_id *cm, struct rdma_cm_event *event)
{
	return 0;
}

/* Spare ids are chained through their contexts, the newest first. */
static void release_spares(struct rdma_cm_id *spare)
{
	struct rdma_cm_id *older;

	for (; spare; spare = older) {
		older = spare->context;
		kcmping_cma_destroy_id(spare);
	}
}

/*
 * An id cannot be bound again, and its QP cannot move to another. So a spare id
 * reserves a port, and this one connects from it. rdma_cm itself rewrites an iWARP
 * id's source in this way, as a port mapper may have changed it.
 */
static int take_another_port(struct cma_id *cma)
{
	union kcmping_addr *source = (union kcmping_addr *)&cma->cm->route.addr.src_addr;
	union kcmping_addr any = { .sa.sa_family = source->sa.sa_family };
	struct rdma_cm_id *spare = kcmping_cma_create_id(ignore_event, cma->connector.spare);
	int ret;

	if (IS_ERR(spare))
		return PTR_ERR(spare);

	cma->connector.spare = spare;
	ret = rdma_bind_addr(spare, &any.sa);
	if (!ret)
		kcmping_addr_set_port(source, kcmping_cma_port(spare));
	return ret;
}

static int try_connect(struct cma_id *cma)
{
	WRITE_ONCE(cma->connector.started, jiffies);
	WRITE_ONCE(cma->id.asked_at, ktime_get());
	return rdma_connect(cma->cm, &cma->connector.param);
}

/*
 * rdma_cm picks a source port without checking that it is free in TCP. Retry with other
 * ports, and keep each one that failed bound meanwhile, so that rdma_cm does not pick it
 * again.
 */
static int connect_from_free_port(struct cma_id *cma)
{
	int spares = 0, ret = try_connect(cma);

	while ((ret == -EADDRINUSE || ret == -EADDRNOTAVAIL) && spares++ < MAX_SPARE_PORTS &&
	       !kthread_should_stop() && !take_another_port(cma)) {
		cond_resched();
		ret = try_connect(cma);
	}

	if (cma->connector.spare) {
		release_spares(cma->connector.spare->context);
		cma->connector.spare->context = NULL;
	}
	return ret;
}

static void connector_main(struct kcmping_thread *thread)
{
	struct cma_id *cma = container_of(thread, struct cma_id, connector.thread);
	int ret = connect_from_free_port(cma);

	if (ret)
		kcmping_cm_post(&cma->id, ret == -ECONNREFUSED ? KCMPING_EV_REJ_RECEIVED :
				KCMPING_EV_CONNECT_ERROR, ret, NULL);
}

int kcmping_cma_start_connector(struct cma_id *cma, const struct rdma_conn_param *param)
{
	struct cma_connector *connector = &cma->connector;
	int ret;

	connector->param = *param;
	connector->param.private_data = memcpy(connector->request, param->private_data,
					       param->private_data_len);
	ret = kcmping_thread_create(&connector->thread, connector_main, "connect");
	if (!ret)
		kcmping_thread_start(&connector->thread);
	return ret;
}

/*
 * A signal fails even a TCP connect that has just succeeded, and closes it at
 * once. A siw server takes a close that precedes its accept for the close of its
 * listener, which it then frees twice. So signal only a thread that is asleep, and
 * not while the answer to its first or second SYN could be on the way.
 */
static unsigned long time_until_safe(const struct cma_connector *connector)
{
	unsigned long age, safe_age = HANDSHAKE_JIFFIES;

	if (task_state_to_char(connector->thread.task) != 'S')
		return HANDSHAKE_JIFFIES / 10;

	/* This pairs with the barrier in set_current_state(), as the thread goes to sleep. */
	smp_rmb();
	age = jiffies - READ_ONCE(connector->started);
	if (age > SYN_RETRY_JIFFIES - HANDSHAKE_JIFFIES / 2)
		safe_age += SYN_RETRY_JIFFIES;
	return safe_age - min(age, safe_age);
}

/* Does nothing if it was never started. */
void kcmping_cma_stop_connector(struct cma_id *cma)
{
	struct cma_connector *connector = &cma->connector;
	unsigned long delay;

	if (!connector->thread.task)
		return;

	do
		delay = time_until_safe(connector);
	while (delay && !wait_for_completion_timeout(&connector->thread.done, delay));
	kcmping_mark_interrupted(connector->thread.task);
	kcmping_thread_interrupt(&connector->thread);
	release_spares(connector->spare);
}
