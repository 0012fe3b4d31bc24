// SPDX-License-Identifier: GPL-2.0-only
/* The states in which a job can be found, and how to hold it in each. */

#include <string.h>
#include <unistd.h>

#include "scene.h"

#define NEVER_GIVE_UP	"timeout=86400 idle_timeout=86400 ack_timeout=31"
#define ENDLESS_BW	"workload=bw duration=0 warmup=0"

/* Those that lose their data come last, as the others could not be set up after them. */
const struct scene scenes[] = {
	{
		.state = { NULL, "listening" },
	}, {
		.state = { "resolving" }, .needs = ONLY_ROCE, .peer = ABSENT,
		.phase = RESOLVE_ADDR, .connections = 1,
	}, {
		.state = { "req_sent" }, .peer = SILENT,
		.phase = CONNECT, .connections = 1,
	}, {
		.state = { "mpa_sent" }, .needs = ONLY_IWARP, .peer = MUTE,
		.phase = CONNECT, .connections = 1,
	}, {
		.state = { "req_delayed", "req_received" },
		.settings = { "fault=delay_accept fault_delay=60" },
		.phase = CONNECT, .connections = 2,
	}, {
		.state = { "starting", "rep_sent" }, .needs = ONLY_ROCE,
		.settings = { "fault=no_rtu", "notify=off" },
		.phase = START, .connections = 2,
	}, {
		.state = { "rtu_withheld", "notified" }, .needs = ONLY_ROCE,
		.settings = { "fault=no_rtu interval=3600" },
		.phase = TRANSFER, .connections = 2, .progressed = true,
	}, {
		.state = { "quiet", "quiet" },
		.settings = { "interval=3600" },
		.phase = TRANSFER, .connections = 2, .progressed = true,
	}, {
		.state = { "holding", "holding" },
		.settings = { "workload=connect count=4 hold=1 duration=3600" },
		.phase = START, .connections = 8,
	}, {
		.state = { "polling", "polling" }, .busy = true,
		.settings = { "workload=lat count=0 warmup=0 wait=poll" },
		.phase = TRANSFER, .connections = 2, .progressed = true,
	}, {
		.state = { "transferring", "transferring" }, .busy = true,
		.settings = { ENDLESS_BW " bidir=1 size=16k" },
		.phase = TRANSFER, .connections = 2, .progressed = true,
	}, {
		.state = { "finishing", "finish_unread" }, .needs = ONLY_ROCE,
		.settings = { "workload=connect count=1 fault=no_rtu", "notify=off" },
		.phase = FINISH, .connections = 2,
	}, {
		.state = { "disconnecting", "disconnecting" }, .needs = ONLY_ROCE,
		.settings = { "fault=no_drep count=1" },
		.phase = DISCONNECT, .connections = 2,
	}, {
		.state = { "stalled", "stalled" }, .loss = LOSE_LARGE,
		.settings = { ENDLESS_BW " bidir=1 size=4k depth=16" },
		.phase = TRANSFER, .connections = 2,
	}, {
		.state = { "draining", "draining" }, .loss = LOSE_LARGE,
		.settings = { "workload=bw count=1 warmup=0 size=4k" },
		.phase = TRANSFER, .connections = 2,
	},
};

const size_t nr_scenes = ARRAY_SIZE(scenes);

bool scene_applies(const struct scene *scene, enum transport transport, enum role role)
{
	return scene->state[role] && scene->needs != (transport == IWARP ? ONLY_ROCE : ONLY_IWARP);
}

static bool is_reached(const struct stage *stage, unsigned long other_connections)
{
	const struct job *client = &stage->jobs[CLIENT];
	const struct scene *scene = stage->scene;

	return live_count("connections") == other_connections + scene->connections &&
	       job_phase(client) == scene->phase &&
	       (!scene->progressed || job_number(client, "result/ops"));
}

static void await_scene(const struct stage *stage, unsigned long other_connections)
{
	const struct job *client = &stage->jobs[CLIENT];
	double since = now();
	struct page message;

	while (!is_reached(stage, other_connections)) {
		if (job_is_active(client) && keep_waiting(since, PATIENCE))
			continue;
		job_read(client, "result/message", &message);
		die("%s never got there, but to the %s phase: %s", client->name,
		    phase_names[job_phase(client)], message.text);
	}
}

static void start(struct stage *stage, enum role role, int port)
{
	const struct scene *scene = stage->scene;
	struct job *job = &stage->jobs[role];

	job_create(job, "%.1s-%s-%s", role_names[role], transport_names[stage->transport],
		   scene->state[role]);
	if (role == SERVER)
		net_point_server(job, stage->transport, true, port);
	else
		net_point_client(job, stage->transport, scene->peer, port);
	job_set(job, NEVER_GIVE_UP " %s", scene->settings[role] ?: "");
	if (!job_start(job))
		die("%s cannot listen", job->name);
}

/* Return once the jobs are in the scene's state. */
void stage_set(struct stage *stage, const struct scene *scene, enum transport transport, int port)
{
	unsigned long other_connections = live_count("connections");

	*stage = (struct stage) { .scene = scene, .transport = transport, .mute = -1 };
	net_lose(scene->loss);
	if (scene->peer == MUTE)
		stage->mute = net_open_mute(port);
	if (scene->state[SERVER])
		start(stage, SERVER, port);
	if (scene->state[CLIENT]) {
		start(stage, CLIENT, port);
		await_scene(stage, other_connections);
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

/* The job ends for @reason, in the scene's phase and with its partial result. */
void stage_check(const struct stage *stage, enum role role, const char *reason)
{
	const struct scene *scene = stage->scene;
	const struct job *job = &stage->jobs[role];
	struct page snapshot;
	double since = now();

	while (job_is_active(job))
		if (!keep_waiting(since, PATIENCE))
			die("%s has not ended", job->name);
	job_read(job, "result/snapshot", &snapshot);

	/* Its test is over and good. */
	if (role == CLIENT && scene->phase == DISCONNECT) {
		expect(job, &snapshot, "state", "passed");
		return;
	}
	expect(job, &snapshot, "state", strcmp(reason, "cancelled") ? "failed" : "cancelled");
	expect(job, &snapshot, "error.reason", reason);
	expect(job, &snapshot, "error.phase",
	       role == SERVER ? "listen" : phase_names[scene->phase]);
	if (role == CLIENT && scene->progressed && !record_number(&snapshot, "ops"))
		die("%s has lost its partial result", job->name);
}

void stage_clear(struct stage *stage)
{
	for (enum role role = 0; role < NR_ROLES; role++)
		if (stage->jobs[role].exists)
			job_end(&stage->jobs[role], RMDIR);
	if (stage->mute >= 0)
		close(stage->mute);
}
