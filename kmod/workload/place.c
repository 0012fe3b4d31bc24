// SPDX-License-Identifier: GPL-2.0-only
/* Which CPU a connection's thread and completion vector are on. */

#include "base/thread.h"
#include "workload/workload.h"

/* A driver's thread completes an empty WRITE at once, unless the host is very busy. */
#define SENDER_WAIT_NS (20 * NSEC_PER_MSEC)

/*
 * A run stays on the device's node unless it has more threads than that has CPUs. A server
 * takes CPUs in turn for all its clients, but avoids those of a client on the same host,
 * since a thread that spins for a card does not yield.
 */
static u32 choose_rank(const struct kcmping_worker *worker, u32 threads, int node)
{
	const struct kcmping_link *link = worker->link;
	u32 rank = worker->index, cpus = kcmping_node_cpus(node);

	if (kcmping_link_is_server(link) && kcmping_addr_ifindex(&link->id->peer)) {
		rank = threads + link->test.index;
		threads *= 2;
	}
	return threads > cpus ? rank : rank % cpus;
}

/*
 * Move the calling thread, one of @threads in its run, near the device. Call this before
 * worker->link has its queues, so that they are near too.
 */
void kcmping_worker_place(struct kcmping_worker *worker, u32 threads)
{
	const struct cpumask *cpus = &worker->settings->cpus;
	struct kcmping_link *link = worker->link;
	int node = ibdev_to_node(link->id->dev.ibdev);

	link->rank = choose_rank(worker, threads, node);
	if (worker->placed)
		return;

	worker->placed = true;
	if (cpumask_empty(cpus))
		kcmping_thread_place(node, link->rank, threads == 1);
	else
		kcmping_thread_pin(cpus, worker->index);
}

static bool gains_by_sender(const struct kcmping_worker *worker)
{
	const struct kcmping_link *link = worker->link;

	return kcmping_link_port(link)->sends_on_thread && link->test.wait <= KCMPING_WAIT_POLL &&
	       link->test.connections == 1 && cpumask_empty(&worker->settings->cpus);
}

/*
 * If a driver's thread sends for worker->link, move to its CPU, where handing over a message
 * takes no interrupt. That thread also completes an empty WRITE, and so shows where it is.
 * The peer must be waiting for this end.
 */
int kcmping_worker_join_sender(struct kcmping_worker *worker)
{
	ktime_t deadline = kcmping_deadline(SENDER_WAIT_NS);
	struct kcmping_link *link = worker->link;
	struct kcmping_cq *cq = &link->ep->cq;
	int ret;

	if (!gains_by_sender(worker) || !kcmping_sq_has_room(&link->qp.sq, 1))
		return 0;

	kcmping_cq_arm(cq);
	kcmping_sq_empty(&link->qp.sq, false);
	kcmping_sq_signal(&link->qp.sq, KCMPING_COUNT_NONE, 0);
	ret = kcmping_link_post(link);
	if (ret)
		return ret;

	/* This pairs with the store in the CQ's handler. */
	while (smp_load_acquire(&cq->armed))
		if (kcmping_wait(link->waiter, deadline))
			return 0;
	if (cq->notifier_cpu >= 0)
		kcmping_thread_pin(cpumask_of(cq->notifier_cpu), 0);
	return 0;
}
