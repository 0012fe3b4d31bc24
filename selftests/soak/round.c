// SPDX-License-Identifier: GPL-2.0-only
/* One round: start a server and its clients, and end each of them at a random moment. */

#include <unistd.h>

#include "soak.h"

/* A fault or an upset can keep a client from the phase that is waited for. */
#define AIM_SECONDS 1

/* A delay alone would hit the same few phases, and other ones on a slower kernel. */
static void await_moment(struct dice *dice, const struct actor *client)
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

static unsigned int causes_of(const struct round *round, const struct actor *actor)
{
	unsigned int causes = actor->causes | upsets_since(&round->epoch, round->iwarp);
	unsigned int server = round->server.causes;

	if (actor->role == SERVER)
		return causes;
	/* A server with "once" ends with its first client. */
	if (server & (STOPPED | LEASED | CROWDED))
		causes |= NO_SERVER;
	return causes | (server & (HASTY | CROWDED));
}

/* A server is where the client that it serves is; without one, it only listens. */
static enum phase phase_of(const struct actor *actor, const struct actor *client)
{
	struct page snapshot;

	if (actor->role == SERVER) {
		job_read(&actor->job, "result/snapshot", &snapshot);
		if (!record_number(&snapshot, "clients.active"))
			return NONE;
	}
	return client->job.exists ? job_phase(&client->job) : NONE;
}

static void end(struct round *round, struct actor *actor, const struct actor *client, enum how how)
{
	unsigned long long ops = job_number(&actor->job, "result/ops");
	enum phase phase = phase_of(actor, client);
	bool active = job_is_active(&actor->job);

	if (active) {
		actor->causes |= STOPPED;
		tally_deed(CANCELLATION, job_end(&actor->job, how));
		tally_landing(actor, how, phase);
	}
	if (actor->job.exists)
		judge(actor, causes_of(round, actor), ops);
	if (actor->job.exists && how == RMDIR)
		job_end(&actor->job, RMDIR);
}

static void start(struct actor *actor)
{
	/* A server that was stopped once stays an excuse for its clients. */
	if (actor->role == CLIENT)
		actor->causes &= ~STOPPED;
	if (!job_start(&actor->job))
		actor->causes |= STOPPED;
}

static void strike(struct round *round, struct actor *actor, const struct actor *client)
{
	struct dice *dice = &round->dice;
	bool again = one_in(dice, 4);

	await_moment(dice, client);
	end(round, actor, client, again ? STOP : roll(dice, NR_HOWS));
	if (!again)
		return;

	start(actor);
	await_moment(dice, client);
	end(round, actor, client, roll(dice, NR_HOWS));
}

static void remove_job(struct actor *actor)
{
	if (actor->job.exists)
		job_end(&actor->job, RMDIR);
}

void play_round(unsigned int lane, unsigned int number)
{
	struct round round = {
		.number = number, .dice = dice_for(number, 0), .lane = lane, .epoch = upsets_enter()
	};
	unsigned int i, server_turn;

	plan_round(&round);
	server_turn = roll(&round.dice, round.nr_clients + 1);
	start(&round.server);

	/* The last to start is the first to go, so that its first steps can be hit. */
	for (i = round.nr_clients; i--;)
		start(&round.clients[i]);
	for (i = 0; i < round.nr_clients; i++) {
		if (i == server_turn)
			strike(&round, &round.server, &round.clients[i]);
		strike(&round, &round.clients[i], &round.clients[i]);
	}
	if (round.server.job.exists)
		end(&round, &round.server, &round.clients[0], STOP);

	for (i = 0; i < round.nr_clients; i++)
		remove_job(&round.clients[i]);
	remove_job(&round.server);
	if (round.mute >= 0)
		close(round.mute);
	upsets_leave();
}
