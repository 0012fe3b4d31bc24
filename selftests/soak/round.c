// SPDX-License-Identifier: GPL-2.0-only
/* One round: start a server and its clients, and end each of them at a random moment. */

#include <unistd.h>

#include "soak.h"

/* A fault or a disruption can keep a client from the phase that is waited for. */
#define AIM_SECONDS 1

/* A server's default timeouts, which run out only in a round that something has held up. */
#define DEFAULT_TIMEOUT 30

/* A lane changes its pair of ports, so that no server gets a late request of the last round. */
#define FIRST_PORT	7400
#define PAIRS_PER_LANE	16

/* A delay alone would hit the same few phases, and other ones on a slower kernel. */
static void await_moment(struct dice *dice, const struct soak_job *client)
{
	enum phase aim = one_in(dice, 2) ? TRANSFER + roll(dice, 3) : roll(dice, TRANSFER);
	double since = now();

	if (aim > client->last_phase)
		aim = client->last_phase;
	while (job_is_active(&client->job) && job_phase(&client->job) < aim &&
	       keep_waiting(since, AIM_SECONDS))
		;
	if (one_in(dice, 2))
		nap(roll_log(dice, 11) * 50e-6);
}

static unsigned int causes_of(const struct round *round, const struct soak_job *self)
{
	unsigned int causes = self->causes | disruptions_since(&round->epoch, round->iwarp);
	unsigned int server = round->server.causes;

	if (self->role == SERVER)
		return causes | (now() - round->began >= DEFAULT_TIMEOUT ? SHORT_TIMEOUT : 0);
	/* A server with "once" ends with its first client. */
	if (server & (STOPPED | LEASED | ONE_CLIENT))
		causes |= NO_SERVER;
	return causes | (server & (SHORT_TIMEOUT | ONE_CLIENT));
}

/* A server is where the client that it serves is; without one, it only listens. */
static enum phase phase_of(const struct soak_job *self, const struct soak_job *client)
{
	struct page snapshot;

	if (self->role == SERVER) {
		job_read(&self->job, "result/snapshot", &snapshot);
		if (!record_number(&snapshot, "clients.active"))
			return NONE;
	}
	return client->job.exists ? job_phase(&client->job) : NONE;
}

/* Judge a run that has just ended, and keep what the other end's result is to be held against. */
static void review(struct round *round, struct soak_job *self, unsigned long long ops_before)
{
	unsigned int causes = causes_of(round, self);
	struct page result = {};

	self->judged = true;
	if (self->job.exists)
		judge(self, causes, ops_before, &result);

	if (self->role == CLIENT)
		round->runs[round->nr_runs++] = (struct run) { self, causes, result };
	else if (self->job.exists)
		collect_records(round, &result, causes);
	else
		round->records_lost = true;
}

static void end(struct round *round, struct soak_job *self, const struct soak_job *client,
		enum how how)
{
	unsigned long long ops = job_number(&self->job, "result/ops");
	enum phase phase = phase_of(self, client);
	bool active = job_is_active(&self->job);

	if (active) {
		self->causes |= STOPPED;
		tally_action(CANCELLATION, job_end(&self->job, how));
		tally_cancellation(self, how, phase);
	}
	if (!self->judged)
		review(round, self, ops);
	if (self->job.exists && how == RMDIR)
		job_end(&self->job, RMDIR);
}

static void start(struct soak_job *self)
{
	/* A server that was stopped once stays an excuse for its clients. */
	if (self->role == CLIENT)
		self->causes &= ~STOPPED;
	self->judged = false;
	if (!job_start(&self->job))
		self->causes |= STOPPED;
}

/* @client is the one whose phase picks the moment. */
static void cancel_at_random(struct round *round, struct soak_job *self,
			     const struct soak_job *client)
{
	struct dice *dice = &round->dice;
	bool again = one_in(dice, 4);

	await_moment(dice, client);
	end(round, self, client, again ? STOP : roll(dice, NR_HOWS));
	if (!again)
		return;

	start(self);
	await_moment(dice, client);
	end(round, self, client, roll(dice, NR_HOWS));
}

static void remove_job(struct soak_job *self)
{
	if (self->job.exists)
		job_end(&self->job, RMDIR);
}

/* It is the lane's round number @turn, and @number makes its choices. */
void play_round(unsigned int lane, unsigned int turn, unsigned int number)
{
	struct round round = {
		.number = number, .dice = dice_for(number, 0), .lane = lane,
		.port = FIRST_PORT + 2 * (lane * PAIRS_PER_LANE + turn % PAIRS_PER_LANE),
		.epoch = disruptions_enter(),
	};
	unsigned int i, server_turn;

	round.began = now();
	plan_round(&round);
	server_turn = roll(&round.dice, round.nr_clients + 1);
	start(&round.server);

	/* The last to start is the first to go, so that its first steps can be hit. */
	for (i = round.nr_clients; i--;)
		start(&round.clients[i]);
	for (i = 0; i < round.nr_clients; i++) {
		if (i == server_turn)
			cancel_at_random(&round, &round.server, &round.clients[i]);
		cancel_at_random(&round, &round.clients[i], &round.clients[i]);
	}
	if (round.server.job.exists)
		end(&round, &round.server, &round.clients[0], STOP);
	judge_records(&round);
	free(round.records);

	for (i = 0; i < round.nr_clients; i++)
		remove_job(&round.clients[i]);
	remove_job(&round.server);
	if (round.mute >= 0)
		close(round.mute);
	disruptions_leave();
}
