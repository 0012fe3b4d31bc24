// SPDX-License-Identifier: GPL-2.0-only
/* An io client's one thread: it connects the queues, starts them, watches them and counts. */

#include "base/compat.h"
#include "workload/ending.h"
#include "workload/io_initiator.h"

/* How often the warm-up looks at the queues. The measurement does so as its meter is due. */
#define WATCH_NS	(10 * NSEC_PER_MSEC)

/* An I/O that falls due near the end may still be submitted for this long, or an eighth. */
#define GRACE_NS	(100 * NSEC_PER_MSEC)

struct watched_queue {
	struct kcmping_link *link;
	struct kcmping_io_queue *queue;
	struct kcmping_silence silence;
	u64 completed;
};

struct io_client {
	struct kcmping_worker *worker;
	struct kcmping_link *control;
	struct kcmping_io_stage stage;
	struct kcmping_io_tally *tallies;
	u32 nr_tallies;
	u64 submitted;		/* in this stage, as last seen */
	u64 completed;
	u32 nr_links;
	struct watched_queue queues[];
};

/* The control link speaks for the run, so a queue's failure becomes its own. */
static int fail_with(struct io_client *client, const struct kcmping_link *link)
{
	if (!client->control->err.reason)
		client->control->err = link->err;
	client->control->owed_reason = link->id->disconnected;
	return -EIO;
}

static int connect_queue(struct io_client *client)
{
	u32 index = client->nr_links;
	struct kcmping_io_tally *tally = &client->tallies[index % client->nr_tallies];
	struct watched_queue *new = &client->queues[index];
	struct kcmping_link *link = kcmping_worker_add_link(client->worker, index);
	int ret;

	if (!link)
		return kcmping_fail_call(&client->control->err, -ENOMEM, "allocate a connection");
	new->link = link;
	client->nr_links++;

	link->test.is_queue = true;
	ret = kcmping_worker_plan_link(client->worker, link);
	if (!ret) {
		new->queue = kcmping_io_initiator_create(link, &client->stage, tally);
		ret = new->queue ? kcmping_link_connect(link) :
		      kcmping_link_fail_local(link, -ENOMEM, "allocate a connection");
	}
	if (!ret && link->info.peer.foreign)
		ret = kcmping_fail(&link->err, KCMPING_PROTOCOL, "the server has changed");
	if (ret)
		return fail_with(client, link);

	kcmping_link_enter(link, KCMPING_PHASE_TRANSFER);
	return 0;
}

/* The server says nothing on the control link unless it gives up. */
static int check_control(struct kcmping_link *control)
{
	const struct kcmping_recv_ctx *recv;
	int ret = kcmping_link_look(control, &recv);

	return ret || !recv ? ret : kcmping_link_out_of_turn(control, recv);
}

static int time_silence(struct watched_queue *watched, struct kcmping_io_progress progress,
			ktime_t now)
{
	if (progress.completed != watched->completed || progress.completed == progress.submitted) {
		watched->completed = progress.completed;
		watched->silence.start = 0;
		return 0;
	}

	switch (kcmping_silence_step(watched->link, &watched->silence, now)) {
	case KCMPING_SILENCE_PROBE:
		kcmping_io_queue_kick(watched->queue);
		return 0;
	case KCMPING_SILENCE_GIVE_UP:
		return kcmping_link_fail_silence(watched->link);
	default:
		return 0;
	}
}

static int check_queues(struct io_client *client, ktime_t now)
{
	struct kcmping_io_progress progress;
	struct watched_queue *watched;

	client->submitted = 0;
	client->completed = 0;
	for (watched = client->queues; watched < client->queues + client->nr_links; watched++) {
		progress = kcmping_io_initiator_progress(watched->queue);
		client->submitted += progress.submitted;
		client->completed += progress.completed;
		if (kcmping_io_queue_check(watched->queue) || time_silence(watched, progress, now))
			return fail_with(client, watched->link);
	}
	return 0;
}

/* How many I/Os were due by @time, and have not been submitted. */
static u64 unsent_by(const struct io_client *client, ktime_t time)
{
	const struct kcmping_io_stage *stage = &client->stage;
	u64 ns = clamp(time, stage->start, stage->end) - stage->start;
	u64 due = min(mul_u64_u32_div(ns, client->control->test.rate, NSEC_PER_SEC),
		      stage->count ?: U64_MAX);

	return due - min(due, client->submitted);
}

/* Move what the handlers have counted to the result. */
static void count(struct io_client *client, u64 unsent)
{
	struct kcmping_meter *meter = &client->worker->meter;
	struct kcmping_result *result = meter->result;
	u32 size = client->control->test.size;
	struct kcmping_io_tally *tally;
	int write;

	guard(mutex)(&result->lock);

	if (kcmping_result_has_verdict(result))
		return;

	for (tally = client->tallies; tally < client->tallies + client->nr_tallies; tally++) {
		spin_lock_bh(&tally->lock);
		for (write = 0; write < ARRAY_SIZE(tally->rtt); write++) {
			kcmping_hist_merge(result->rtt, &tally->rtt[write]);
			kcmping_hist_merge(&result->io_rtt[write], &tally->rtt[write]);
			kcmping_hist_clear(&tally->rtt[write]);
		}
		spin_unlock_bh(&tally->lock);
	}
	result->unsent_ops = unsent;
	meter->total = (struct kcmping_counts) {
		.ops = result->rtt->count,
		.rx_bytes = result->io_rtt[0].count * size,
		.tx_bytes = result->io_rtt[1].count * size,
	};
}

static bool is_idle(const struct io_client *client)
{
	return !atomic_read_acquire(&client->stage.busy);
}

/* This is how NVMe's poll queues work. It returns sooner after a stop. */
static void poll_until(struct io_client *client, ktime_t until)
{
	struct kcmping_link *control = client->control;
	bool found;
	u32 i;

	do {
		for (i = 0, found = false; i < client->nr_links; i++) {
			found |= kcmping_io_queue_poll(client->queues[i].queue);
			cond_resched();
		}
		if (!found)
			kcmping_link_spin(control);
	} while (!is_idle(client) && !kcmping_waiter_stopped(control->waiter) &&
		 ktime_before(ktime_get(), until));
}

static void begin_stage(struct io_client *client, bool warmup, ktime_t start, u64 duration)
{
	const struct kcmping_test *test = &client->control->test;
	struct kcmping_io_stage *stage = &client->stage;
	u32 i;

	stage->warmup = warmup;
	stage->queues = client->nr_links;
	stage->count = test->count;
	stage->start = start;
	stage->end = duration ? start + duration : KCMPING_FOREVER;
	stage->last_start = stage->end;
	if (duration && test->rate)
		stage->last_start += min_t(u64, GRACE_NS, duration / 8);
	atomic_set(&stage->busy, stage->queues);

	for (i = 0; i < client->nr_links; i++) {
		client->queues[i].silence.start = 0;
		kcmping_io_initiator_begin(client->queues[i].queue);
		cond_resched();
	}
}

/* Wait until every I/O of the stage has completed. */
static int await_stage(struct io_client *client)
{
	struct kcmping_meter *meter = &client->worker->meter;
	struct kcmping_link *control = client->control;
	ktime_t now, until;
	bool idle;
	int ret;

	for (;;) {
		idle = is_idle(client);
		now = ktime_get();
		ret = check_control(control) ?: check_queues(client, now);
		if (ret || idle)
			return ret;

		if (meter->running && now >= meter->flush_at) {
			count(client, unsent_by(client, now - GRACE_NS));
			kcmping_meter_flush(meter, now);
		}
		until = meter->running ? meter->flush_at : now + WATCH_NS;
		if (control->test.wait == KCMPING_WAIT_POLL)
			poll_until(client, until);
		else
			kcmping_wait(control->waiter, until);
	}
}

static int warm_up(struct io_client *client)
{
	u64 warmup = client->control->test.warmup;

	if (!warmup)
		return 0;
	begin_stage(client, true, ktime_get(), warmup);
	return await_stage(client);
}

/* At a fixed rate the last I/O has its whole period, or the rate would come out too high. */
static int await_last_period(struct io_client *client)
{
	const struct kcmping_io_stage *stage = &client->stage;
	u32 rate = client->control->test.rate;
	ktime_t end;

	if (!rate)
		return 0;
	end = stage->start + mul_u64_u32_div(client->submitted, NSEC_PER_SEC, rate);
	return kcmping_link_sleep(client->control, min(end, stage->end));
}

static void halt_queues(struct io_client *client)
{
	u32 i;

	for (i = 0; i < client->nr_links; i++)
		if (client->queues[i].queue)
			kcmping_io_queue_halt(client->queues[i].queue,
					      client->worker->meter.result);
}

static int measure(struct io_client *client)
{
	struct kcmping_meter *meter = &client->worker->meter;
	struct kcmping_link *control = client->control;
	int ret = kcmping_link_tell(control, KCMPING_MSG_START);

	if (ret)
		return ret;

	kcmping_meter_start(meter, client->completed);
	begin_stage(client, false, meter->begin, control->test.duration);
	ret = await_stage(client) ?: await_last_period(client);
	halt_queues(client);
	count(client, ret ? meter->result->unsent_ops : unsent_by(client, client->stage.end));
	kcmping_meter_stop(meter);
	return ret;
}

static int run(struct io_client *client)
{
	struct kcmping_link *control = client->control;
	int ret = kcmping_link_announce(control);

	while (!ret && client->nr_links < client->worker->settings->qps)
		ret = connect_queue(client);
	if (ret)
		return ret;

	kcmping_link_enter(control, KCMPING_PHASE_TRANSFER);
	return warm_up(client) ?: measure(client);
}

/* The queues of a run that has failed may have packets on their way, and await no DREP. */
static void close_queues(struct io_client *client)
{
	struct kcmping_link *link;
	u32 i;

	for (i = 0; i < client->nr_links; i++) {
		link = client->queues[i].link;
		if (client->control->err.reason)
			link->err = client->control->err;
		kcmping_worker_close(client->worker, link, false, !client->worker->lost_drep);
		cond_resched();
	}
}

static int run_and_close(struct io_client *client)
{
	int ret = run(client);

	/* The server hears how the run has ended before it sees the queues go. */
	halt_queues(client);
	ret = kcmping_worker_conclude(client->worker, ret);
	close_queues(client);
	return ret;
}

int kcmping_io_client(struct kcmping_worker *worker)
{
	u32 i, qps = worker->settings->qps;
	u32 nr_tallies = kcmping_io_nr_tallies(&worker->link->test);
	struct io_client *client = kvzalloc(struct_size(client, queues, qps), GFP_KERNEL);
	struct kcmping_io_tally *tallies = kvcalloc(nr_tallies, sizeof(*tallies), GFP_KERNEL);
	int ret;

	if (client && tallies) {
		for (i = 0; i < nr_tallies; i++)
			spin_lock_init(&tallies[i].lock);
		client->worker = worker;
		client->control = worker->link;
		client->tallies = tallies;
		client->nr_tallies = nr_tallies;
		ret = run_and_close(client);
	} else {
		ret = kcmping_link_fail_local(worker->link, -ENOMEM, "allocate a buffer");
	}
	kvfree(tallies);
	kvfree(client);
	return ret;
}
