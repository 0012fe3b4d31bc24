// SPDX-License-Identifier: GPL-2.0-only
/* Random settings for a round's jobs. Every one of them is valid. */

#include <string.h>

#include "soak.h"

static int port_of(const struct round *round, bool server)
{
	return round->port + !server;
}

static enum transport plan_transport(struct round *round)
{
	return round->iwarp ? IWARP : one_in(&round->dice, 2) ? RDMA_CM : IB_CM;
}

static void plan_lease(struct dice *dice, struct soak_job *self)
{
	if (one_in(dice, 20)) {
		job_set(&self->job, "lease=%.4f", roll_log(dice, 11) / 1e4);
		self->causes |= LEASED;
	}
}

static void plan_server(struct round *round)
{
	struct soak_job *server = &round->server;
	struct dice *dice = &round->dice;

	*server = (struct soak_job) { .round = round, .role = SERVER };
	server->transport = plan_transport(round);
	job_create(&server->job, "soak%u", round->lane);
	net_point_server(&server->job, server->transport, one_in(dice, 3), port_of(round, true));
	plan_lease(dice, server);
	if (one_in(dice, 8))
		job_set(&server->job, "notify=off");
	if (one_in(dice, 10)) {
		round->once = one_in(dice, 2);
		job_set(&server->job, round->once ? "once=1" : "max_clients=1");
		server->causes |= ONE_CLIENT;
	}
	if (one_in(dice, 12)) {
		job_set(&server->job, "timeout=0.01 idle_timeout=0.01");
		server->causes |= SHORT_TIMEOUT;
	}
}

static void plan_peer(struct round *round, struct soak_job *client)
{
	struct dice *dice = &round->dice;
	enum peer peer = LISTENER;
	bool served = !one_in(dice, 6);

	if (!served && one_in(dice, 4))
		client->causes |= NO_SERVER;
	else if (!served)
		peer = one_in(dice, 2) ? SILENT : round->iwarp ? MUTE : ABSENT;

	/* The socket shares its port with the clients that were to find none. */
	if (peer == MUTE && round->mute < 0)
		round->mute = net_open_mute(port_of(round, false));
	client->served = served;
	client->last_phase = served ? TRANSFER : peer == ABSENT ? RESOLVE_ADDR : CONNECT;
	net_point_client(&client->job, client->transport, peer, port_of(round, served));

	/* Within one device, and over IPv6. */
	if (served && !round->iwarp && one_in(dice, 4)) {
		job_set(&client->job, "source=");
		if (!strstr(round->server.job.settings, "address"))
			job_set(&client->job, "address=2001:db8::2");
	}
}

static void plan_registration(struct round *round, struct soak_job *client, const char *op)
{
	struct dice *dice = &round->dice;
	struct job *job = &client->job;

	if (!one_in(dice, 4))
		return;
	job_set(job, "reg=per-io");
	if (strcmp(op, "send") && one_in(dice, 2))
		job_set(job, "invalidate=send");
	else if (round->iwarp && !strcmp(op, "read"))
		job_set(job, "invalidate=read");
}

static void plan_stream(struct round *round, struct soak_job *client, bool bw)
{
	static const char *const ops[] = { "send", "write", "read", "atomic" };
	struct dice *dice = &round->dice;
	struct job *job = &client->job;
	const char *op = ops[roll(dice, ARRAY_SIZE(ops) - round->iwarp)];
	bool pushes = !strcmp(op, "send") || !strcmp(op, "write"), reverse = false;

	job_set(job, "op=%s qps=%u verify=%d warmup=%s", op, roll_log(dice, 2), one_in(dice, 3),
		one_in(dice, 4) ? "0.01" : "0");
	client->op = op;
	client->size = 8;
	if (strcmp(op, "atomic")) {
		client->size = roll_log(dice, 16);
		job_set(job, "size=%u", client->size);
		plan_registration(round, client, op);
	}
	if (bw) {
		client->bidir = one_in(dice, 4);
		reverse = !client->bidir && one_in(dice, 3);
		job_set(job, "depth=%u bidir=%d reverse=%d", roll_log(dice, 5), client->bidir,
			reverse);
	}

	/* In lat, what is pushed comes back. */
	client->bytes_up = pushes != reverse ? client->size : 0;
	client->bytes_down = pushes == reverse || !bw ? client->size : 0;
}

static void plan_io(struct dice *dice, struct soak_job *client)
{
	static const unsigned int reads[] = { 0, 30, 50, 100 };
	struct job *job = &client->job;

	client->size = roll_log(dice, 16);
	client->queues = roll_log(dice, 2);
	client->read = pick(dice, reads);
	job_set(job, "size=%u qps=%u read=%u depth=%u", client->size, client->queues, client->read,
		roll_log(dice, 5));
	job_set(job, "profile=%s", one_in(dice, 2) ? "nfs" : "nvme");
	job_set(job, "srq=%d", one_in(dice, 3));
	job_set(job, "verify=%d", one_in(dice, 3));
	job_set(job, "warmup=%s", one_in(dice, 4) ? "0.01" : "0");
	if (one_in(dice, 3))
		job_set(job, "rate=%u", 50 * roll_log(dice, 8));
}

static void plan_workload(struct round *round, struct soak_job *client)
{
	static const char *const workloads[] = {
		"ping", "lat", "bw", "bw", "connect", "reg", "io", "io",
	};
	static const char *const waits[] = { "auto", "poll", "event", "softirq", "workqueue" };
	struct dice *dice = &round->dice;
	const char *workload = pick(dice, workloads);
	unsigned int count = one_in(dice, 3) ? roll_log(dice, 3) : 0;
	struct job *job = &client->job;

	if (!strcmp(workload, "ping")) {
		client->size = client->bytes_up = client->bytes_down = roll_log(dice, 14);
		job_set(job, "size=%u interval=%s", client->size,
			!count && one_in(dice, 3) ? "60" : "0");
		plan_registration(round, client, "read");
	} else if (!strcmp(workload, "connect")) {
		job_set(job, "parallel=%u", roll_log(dice, 2));
		if (count && one_in(dice, 2))
			job_set(job, "hold=1 duration=%s", one_in(dice, 2) ? "60" : "0.01");
	} else if (!strcmp(workload, "reg")) {
		client->size = roll_log(dice, 17);
		job_set(job, "size=%u depth=%u", client->size, roll_log(dice, 4));
	} else if (!strcmp(workload, "io")) {
		plan_io(dice, client);
	} else {
		plan_stream(round, client, !strcmp(workload, "bw"));
	}

	job_set(job, "workload=%s count=%u wait=%s", workload, count, pick(dice, waits));
	client->workload = workload;
	client->ops = count * (1 + client->bidir);
	if (count && client->last_phase == TRANSFER)
		client->last_phase = DISCONNECT;
}

/* These hold a connection in the states that otherwise pass too quickly to be hit. */
static void plan_fault(struct round *round, struct soak_job *client)
{
	static const char *const faults[] = {
		"reject", "delay_accept", "delay_rtu", "no_rtu", "no_rtu", "no_drep", "no_drep",
	};
	struct dice *dice = &round->dice;
	const char *fault = faults[roll(dice, round->iwarp ? 2 : ARRAY_SIZE(faults))];

	if (!one_in(dice, round->iwarp ? 8 : 3))
		return;
	job_set(&client->job, "fault=%s fault_delay=%.3f", fault, roll_log(dice, 8) / 1e3);
	if (!strcmp(fault, "reject"))
		client->causes |= REFUSED;
}

/* So that the CM's timeouts, and the module's own, fall about when the job is stopped. */
static void plan_short_timeouts(struct dice *dice, struct soak_job *client)
{
	if (client->transport == IB_CM && one_in(dice, 5))
		job_set(&client->job, "cm_timeout=%u cm_retries=%u ack_timeout=10",
			8 + roll(dice, 6), roll(dice, 2));
	else if (one_in(dice, 12))
		job_set(&client->job, "timeout=0.01");
	else
		return;
	client->causes |= SHORT_TIMEOUT;

	/* The module limits abandoned iWARP connects, and the other lanes would be refused. */
	if (client->transport == IWARP && !strcmp(client->workload, "connect") && !client->ops) {
		client->ops = 40;
		job_set(&client->job, "count=%lu", client->ops);
	}
}

/* Create the round's jobs, and start none. */
void plan_round(struct round *round)
{
	round->iwarp = one_in(&round->dice, 3);
	round->nr_clients = 1 + roll(&round->dice, MAX_CLIENTS);
	round->mute = -1;
	plan_server(round);

	for (unsigned int i = 0; i < round->nr_clients; i++) {
		struct soak_job *client = &round->clients[i];

		*client = (struct soak_job) { .round = round, .role = CLIENT };
		client->transport = plan_transport(round);
		job_create(&client->job, "soak%u.%u", round->lane, i);
		plan_peer(round, client);
		plan_workload(round, client);
		plan_fault(round, client);
		plan_short_timeouts(&round->dice, client);
		plan_lease(&round->dice, client);
	}
}
