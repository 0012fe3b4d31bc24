// SPDX-License-Identifier: GPL-2.0-only
/* An io server's steps: the control link counts for its client's queues, and ends them. */

#include "base/compat.h"
#include "workload/io_target.h"

/* How often the control link adds up its queues' counts. */
#define COUNT_NS	(100 * NSEC_PER_MSEC)

/* Once the run is over, a queue gives the client this long to disconnect it. */
#define LINGER_NS	(2ULL * NSEC_PER_SEC)

/* The client sends one START as it connects, and another after its warm-up. */
#define MEASURING_STARTS 2

static struct kcmping_io_group *group_of(const struct kcmping_worker *worker)
{
	return &worker->meter.result->io_group;
}

static struct kcmping_io_target *target_of(const struct kcmping_link *link)
{
	return container_of(link->own_queues, struct kcmping_io_target, queue.own);
}

static int find_pool(struct kcmping_io_group *group, struct kcmping_io_queue *queue)
{
	struct kcmping_io_target *other;

	list_for_each_entry(other, &group->targets, node)
		if (kcmping_io_pool_share(queue, &other->queue))
			return 0;
	return kcmping_io_pool_create(queue);
}

static int join_group(struct kcmping_io_group *group, struct kcmping_io_target *target)
{
	int ret;

	guard(mutex)(&group->lock);

	ret = target->queue.shape.pool_size ? find_pool(group, &target->queue) : 0;
	if (!ret) {
		target->group = group;
		list_add(&target->node, &group->targets);
	}
	return ret;
}

int kcmping_io_attach(struct kcmping_worker *worker)
{
	struct kcmping_link *link = worker->link;
	struct kcmping_io_target *target;
	int ret;

	if (!link->test.is_queue)
		return 0;

	target = kcmping_io_target_create(link);
	ret = target ? join_group(group_of(worker), target) : -ENOMEM;
	return ret ? kcmping_link_fail_call(link, ret, "create the queues") : 0;
}

static void add_served(struct kcmping_io_served *sum, struct kcmping_io_target *target)
{
	spin_lock_bh(&target->queue.lock);
	sum->counts.ops += target->served.counts.ops;
	sum->counts.tx_bytes += target->served.counts.tx_bytes;
	sum->counts.rx_bytes += target->served.counts.rx_bytes;
	sum->warmup_ops += target->served.warmup_ops;
	spin_unlock_bh(&target->queue.lock);
}

/*
 * For a queue that has stopped, and need not have joined. Its run cannot go on. The rest of its
 * pool stops too, or the client could keep their CQ busy while this one waits for that.
 */
void kcmping_io_group_leave(struct kcmping_io_target *target)
{
	struct kcmping_io_group *group = target->group;
	struct kcmping_io_target *other;

	if (!group)
		return;

	mutex_lock(&group->lock);
	add_served(&group->left, target);
	list_del(&target->node);
	list_for_each_entry(other, &group->targets, node)
		if (target->queue.pool && other->queue.pool == target->queue.pool)
			kcmping_io_queue_halt(&other->queue,
					      container_of(group, struct kcmping_result, io_group));
	mutex_unlock(&group->lock);
	target->group = NULL;
}

static void count(struct kcmping_worker *worker)
{
	struct kcmping_io_group *group = group_of(worker);
	struct kcmping_meter *meter = &worker->meter;
	struct kcmping_io_target *target;
	struct kcmping_io_served sum;

	mutex_lock(&group->lock);
	sum = group->left;
	list_for_each_entry(target, &group->targets, node)
		add_served(&sum, target);
	mutex_unlock(&group->lock);

	if (!meter->running)
		kcmping_meter_start(meter, sum.warmup_ops);
	meter->total = sum.counts;
	kcmping_meter_tick(meter, ktime_get());
}

static bool claim_group(struct kcmping_worker *worker)
{
	struct kcmping_io_group *group = group_of(worker);

	guard(mutex)(&group->lock);

	if (!group->control)
		group->control = worker;
	return group->control == worker && !group->ended;
}

static void end_group(struct kcmping_worker *worker, bool passed)
{
	struct kcmping_io_group *group = group_of(worker);
	struct kcmping_io_target *target;

	guard(mutex)(&group->lock);

	group->ended = ktime_get();
	group->passed = passed;
	list_for_each_entry(target, &group->targets, node) {
		kcmping_io_queue_halt(&target->queue, worker->meter.result);
		kcmping_waiter_wake(target->queue.link->waiter);
	}
}

static int serve_control(struct kcmping_worker *worker)
{
	int ret;

	if (!claim_group(worker))
		return kcmping_fail(&worker->link->err, KCMPING_PROTOCOL,
				    "the client opened a second control connection");

	ret = kcmping_worker_await_finish(worker);
	if (ret != -EAGAIN)
		end_group(worker, !ret);
	if (worker->starts < MEASURING_STARTS)
		return ret;

	if (worker->link->phase == KCMPING_PHASE_START)
		kcmping_link_enter(worker->link, KCMPING_PHASE_TRANSFER);
	count(worker);
	worker->again_at = min(worker->again_at, kcmping_deadline(COUNT_NS));
	return ret;
}

/* The control link has given the verdict, so nothing that happens to the queue changes that. */
static int linger(struct kcmping_worker *worker, ktime_t ended, bool passed)
{
	struct kcmping_link *link = worker->link;

	worker->again_at = ended + LINGER_NS;
	if (!kcmping_link_take_events(link) && !kcmping_waiter_stopped(worker->waiter) &&
	    ktime_before(ktime_get(), worker->again_at))
		return -EAGAIN;
	return passed ? 0 : kcmping_fail_cancelled(&link->err);
}

static int serve_queue(struct kcmping_worker *worker)
{
	struct kcmping_io_group *group = group_of(worker);
	struct kcmping_link *link = worker->link;
	bool has_control, passed;
	ktime_t ended;
	int ret;

	mutex_lock(&group->lock);
	has_control = group->control;
	ended = group->ended;
	passed = group->passed;
	mutex_unlock(&group->lock);
	if (ended)
		return linger(worker, ended, passed);

	if (link->phase == KCMPING_PHASE_START) {
		kcmping_link_enter(link, KCMPING_PHASE_TRANSFER);
		kcmping_io_target_go_live(target_of(link));
	}

	ret = kcmping_io_queue_check(&target_of(link)->queue);
	if (ret)
		return ret;
	if (!has_control && !ktime_before(ktime_get(), link->start_by))
		return kcmping_link_fail(link, KCMPING_CAUSE_NEVER_STARTED, -ETIMEDOUT);

	worker->again_at = has_control ? kcmping_deadline(link->settings->timeout) : link->start_by;
	return -EAGAIN;
}

int kcmping_io_server(struct kcmping_worker *worker)
{
	return worker->link->test.is_queue ? serve_queue(worker) : serve_control(worker);
}
