// SPDX-License-Identifier: GPL-2.0-only
/* The states in which a job can be found, and how to hold it in each. */

#include <string.h>
#include <unistd.h>

#include "states.h"

#define NEVER_GIVE_UP	"timeout=86400 idle_timeout=86400 ack_timeout=31"
#define ENDLESS_BW	"workload=bw duration=0 warmup=0"
#define ENDLESS_IO	"workload=io duration=0 warmup=0 qps=2 depth=4 read=50"

/* Those that lose their data come last, as the others could not be set up after them. */
const struct state states[] = {
	{
		.name = { NULL, "listening" },
	}, {
		.name = { "resolving" }, .needs = ONLY_ROCE, .peer = ABSENT,
		.phase = RESOLVE_ADDR, .connections = 1,
	}, {
		.name = { "req_sent" }, .peer = SILENT,
		.phase = CONNECT, .connections = 1,
	}, {
		.name = { "mpa_sent" }, .needs = ONLY_IWARP, .peer = MUTE,
		.phase = CONNECT, .connections = 1,
	}, {
		.name = { "req_delayed", "req_received" },
		.settings = { "fault=delay_accept fault_delay=60" },
		.phase = CONNECT, .connections = 2,
	}, {
		.name = { "starting", "rep_sent" }, .needs = ONLY_ROCE,
		.settings = { "fault=no_rtu", "notify=off" },
		.phase = START, .connections = 2,
	}, {
		.name = { "rtu_withheld", "notified" }, .needs = ONLY_ROCE,
		.settings = { "fault=no_rtu interval=3600" },
		.phase = TRANSFER, .connections = 2, .progressed = true,
	}, {
		.name = { "quiet", "quiet" },
		.settings = { "interval=3600" },
		.phase = TRANSFER, .connections = 2, .progressed = true,
	}, {
		.name = { "holding", "holding" },
		.settings = { "workload=connect count=4 hold=1 duration=3600" },
		.phase = START, .connections = 8,
	}, {
		.name = { "polling", "polling" }, .busy = true,
		.settings = { "workload=lat count=0 warmup=0 wait=poll" },
		.phase = TRANSFER, .connections = 2, .progressed = true,
	}, {
		.name = { "transferring", "transferring" }, .busy = true,
		.settings = { ENDLESS_BW " bidir=1 size=16k" },
		.phase = TRANSFER, .connections = 2, .progressed = true,
	}, {
		.name = { "io_starting", "io_backlog" }, .needs = ONLY_ROCE,
		.settings = { ENDLESS_IO " size=64 fault=no_rtu", "notify=off" },
		.phase = TRANSFER, .connections = 6,
	}, {
		.name = { "io_paced", "io_paced" },
		.settings = { ENDLESS_IO " size=64 rate=2 profile=nfs" },
		.phase = TRANSFER, .connections = 6, .progressed = true,
	}, {
		.name = { "finishing", "finish_unread" }, .needs = ONLY_ROCE,
		.settings = { "workload=connect count=1 fault=no_rtu", "notify=off" },
		.phase = FINISH, .connections = 2,
	}, {
		.name = { "disconnecting", "disconnecting" }, .needs = ONLY_ROCE,
		.settings = { "fault=no_drep count=1" },
		.phase = DISCONNECT, .connections = 2,
	}, {
		.name = { "stalled", "stalled" }, .loss = LOSE_LARGE,
		.settings = { ENDLESS_BW " bidir=1 size=4k depth=16" },
		.phase = TRANSFER, .connections = 2,
	}, {
		.name = { "io_stalled", "io_stalled" }, .loss = LOSE_LARGE,
		.settings = { ENDLESS_IO " size=8k srq=1" },
		.phase = TRANSFER, .connections = 6,
	}, {
		.name = { "draining", "draining" }, .loss = LOSE_LARGE,
		.settings = { "workload=bw count=1 warmup=0 size=4k" },
		.phase = TRANSFER, .connections = 2,
	},
};

const size_t nr_states = ARRAY_SIZE(states);

bool state_applies(const struct state *state, enum transport transport, enum role role)
{
	return state->name[role] && state->needs != (transport == IWARP ? ONLY_ROCE : ONLY_IWARP);
}

static bool is_reached(const struct pair *pair, unsigned long other_connections)
{
	const struct job *client = &pair->jobs[CLIENT];
	const struct state *state = pair->state;

	return live_count("connections") == other_connections + state->connections &&
	       job_phase(client) == state->phase &&
	       (!state->progressed || job_number(client, "result/ops"));
}

static void await_state(const struct pair *pair, unsigned long other_connections)
{
	const struct job *client = &pair->jobs[CLIENT];
	double since = now();
	struct page message;

	while (!is_reached(pair, other_connections)) {
		if (job_is_active(client) && keep_waiting(since, PATIENCE))
			continue;
		job_read(client, "result/message", &message);
		die("%s never got there, but to the %s phase: %s", client->name,
		    phase_names[job_phase(client)], message.text);
	}
}

static void start(struct pair *pair, enum role role, int port)
{
	const struct state *state = pair->state;
	struct job *job = &pair->jobs[role];

	job_create(job, "%.1s-%s-%s", role_names[role], transport_names[pair->transport],
		   state->name[role]);
	if (role == SERVER)
		net_point_server(job, pair->transport, true, port);
	else
		net_point_client(job, pair->transport, state->peer, port);
	job_set(job, NEVER_GIVE_UP " %s", state->settings[role] ?: "");
	if (!job_start(job))
		die("%s cannot listen", job->name);
}

/* Return once the jobs are in that state. */
void pair_start(struct pair *pair, const struct state *state, enum transport transport, int port)
{
	unsigned long other_connections = live_count("connections");

	*pair = (struct pair) { .state = state, .transport = transport, .mute = -1 };
	net_lose(state->loss);
	if (state->peer == MUTE)
		pair->mute = net_open_mute(port);
	if (state->name[SERVER])
		start(pair, SERVER, port);
	if (state->name[CLIENT]) {
		start(pair, CLIENT, port);
		await_state(pair, other_connections);
	}
}

static void expect(const struct job *job, const struct page *snapshot, const char *key,
		   const char *value)
{
	if (!record_has(snapshot, key, value))
		die("%s: %s is '%s' and not '%s': %s", job->name, key,
		    record_word(snapshot, key).text, value,
		    record_word(snapshot, "error.message").text);
}

/* The job ends for @reason, in the state's phase and with its partial result. */
void pair_check(const struct pair *pair, enum role role, const char *reason)
{
	const struct state *state = pair->state;
	const struct job *job = &pair->jobs[role];
	struct page snapshot;
	double since = now();

	while (job_is_active(job))
		if (!keep_waiting(since, PATIENCE))
			die("%s has not ended", job->name);
	job_read(job, "result/snapshot", &snapshot);

	/* Its test is over and good. */
	if (role == CLIENT && state->phase == DISCONNECT) {
		expect(job, &snapshot, "state", "passed");
		return;
	}
	expect(job, &snapshot, "state", strcmp(reason, "cancelled") ? "failed" : "cancelled");
	expect(job, &snapshot, "error.reason", reason);
	expect(job, &snapshot, "error.phase",
	       role == SERVER ? "listen" : phase_names[state->phase]);
	if (role == CLIENT && state->progressed && !record_number(&snapshot, "ops"))
		die("%s has lost its partial result", job->name);
}

void pair_remove(struct pair *pair)
{
	for (enum role role = 0; role < NR_ROLES; role++)
		if (pair->jobs[role].exists)
			job_end(&pair->jobs[role], RMDIR);
	if (pair->mute >= 0)
		close(pair->mute);
}
