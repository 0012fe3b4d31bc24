// SPDX-License-Identifier: GPL-2.0-only
/* Which CPU a connection's thread and completion vector are on. */

#include "base/thread.h"
#include "workload/workload.h"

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
