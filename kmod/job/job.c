// SPDX-License-Identifier: GPL-2.0-only
/* A job: settings that can be run, stopped and run again. */

#include <linux/nsproxy.h>
#include <net/net_namespace.h>

#include "base/compat.h"
#include "job/job.h"

enum kcmping_state kcmping_job_state(struct kcmping_job *job)
{
	lockdep_assert_held(&job->lock);

	return job->run ? kcmping_result_state(&job->run->result) : KCMPING_STATE_IDLE;
}

static void request_stop(struct kcmping_job *job)
{
	lockdep_assert_held(&job->lock);

	if (job->stoppable) {
		kcmping_result_advance(&job->run->result, KCMPING_STATE_STOPPING);
		kcmping_thread_stop(&job->run->thread);
	}
}

static void lease_expired(struct work_struct *work)
{
	struct kcmping_job *job = container_of(work, struct kcmping_job, lease_work.work);

	mutex_lock(&job->lock);
	/* A renewal that came while this waited for the lock has queued it again. */
	if (job->stoppable && job->lease && !delayed_work_pending(&job->lease_work)) {
		WRITE_ONCE(job->run->result.lease_expired, true);
		request_stop(job);
	}
	mutex_unlock(&job->lock);
}

static void renew_lease(struct kcmping_job *job)
{
	lockdep_assert_held(&job->lock);

	if (job->stoppable && job->lease)
		mod_delayed_work(system_dfl_wq, &job->lease_work,
				 nsecs_to_jiffies(job->lease) + 1);
}

void kcmping_job_set_lease(struct kcmping_job *job, u64 lease)
{
	mutex_lock(&job->lock);
	job->lease = lease;
	renew_lease(job);
	mutex_unlock(&job->lock);
}

void kcmping_job_init(struct kcmping_job *job, const char *name)
{
	kcmping_printable(job->name, sizeof(job->name), name, strlen(name));
	mutex_init(&job->control);
	mutex_init(&job->lock);
	kcmping_settings_init(&job->settings);
	INIT_DELAYED_WORK(&job->lease_work, lease_expired);
}

static void free_run(struct kcmping_run *run)
{
	if (run) {
		kcmping_result_destroy(&run->result);
		kvfree(run);
	}
}

static void stop_and_join(struct kcmping_job *job)
{
	bool has_thread;

	lockdep_assert_held(&job->control);

	mutex_lock(&job->lock);
	request_stop(job);
	has_thread = job->stoppable;
	job->stoppable = false;
	mutex_unlock(&job->lock);

	if (has_thread)
		kcmping_thread_join(&job->run->thread);
	cancel_delayed_work_sync(&job->lease_work);
}

void kcmping_job_stop(struct kcmping_job *job)
{
	mutex_lock(&job->control);
	stop_and_join(job);
	mutex_unlock(&job->control);
}

/* After kcmping_job_stop(). */
void kcmping_job_destroy(struct kcmping_job *job)
{
	free_run(job->run);
	mutex_destroy(&job->lock);
	mutex_destroy(&job->control);
}

static int refuse(struct seq_buf *why, int errno, const char *text)
{
	seq_buf_printf(why, "%s", text);
	return errno;
}

static int prepare_run(struct kcmping_job *job, struct kcmping_run *run, struct seq_buf *why)
{
	const char *conflict;
	bool active;

	mutex_lock(&job->lock);
	active = kcmping_state_is_active(kcmping_job_state(job));
	run->settings = job->settings;
	mutex_unlock(&job->lock);

	if (active)
		return refuse(why, -EBUSY, "run: the job is already active");
	if (!net_eq(current->nsproxy->net_ns, &init_net))
		return refuse(why, -EOPNOTSUPP,
			      "run: jobs only run in the initial network namespace");
	conflict = kcmping_settings_resolve(&run->settings);
	return conflict ? refuse(why, -EINVAL, conflict) : 0;
}

/* Listening starts here and not in the thread, so that the writer learns of a failure. */
static bool listen(struct kcmping_run *run)
{
	/* Each thread of a client has one request out at a time. */
	u32 backlog = run->settings.max_clients * KCMPING_MAX_THREADS;
	struct kcmping_error *err = &run->result.summary.err;

	err->phase = KCMPING_PHASE_LISTEN;
	run->listener = kcmping_cm_listen(&run->settings.cm, backlog, run->thread.waiter, err);
	return run->listener;
}

static void publish(struct kcmping_job *job, struct kcmping_run *run, enum kcmping_state state)
{
	struct kcmping_run *old = job->run;

	mutex_lock(&job->lock);
	job->run = run;
	job->stoppable = kcmping_state_is_active(state);
	kcmping_result_advance(&run->result, state);
	renew_lease(job);
	mutex_unlock(&job->lock);
	free_run(old);
}

/* Takes over @run. */
static int launch(struct kcmping_job *job, struct kcmping_run *run, struct seq_buf *why)
{
	bool server = run->settings.role == KCMPING_SERVER;
	int ret;

	ret = kcmping_result_init(&run->result, &run->settings, NULL) ?:
	      kcmping_thread_create(&run->thread,
				    server ? kcmping_server_main : kcmping_client_main,
				    "%s", job->name);
	if (ret) {
		free_run(run);
		return refuse(why, ret, "run: cannot allocate the job's thread and result");
	}

	if (server && !listen(run)) {
		seq_buf_printf(why, "run: %s", run->result.summary.err.message);
		kcmping_thread_interrupt(&run->thread);
		publish(job, run, KCMPING_STATE_FAILED);
		return -EIO;
	}

	publish(job, run, server ? KCMPING_STATE_LISTENING : KCMPING_STATE_CONNECTING);
	kcmping_thread_start(&run->thread);
	return 0;
}

/* Never waits for a peer. On failure @why says why. */
int kcmping_job_start(struct kcmping_job *job, struct seq_buf *why)
{
	struct kcmping_run *run = kvzalloc(sizeof(*run), GFP_KERNEL);
	int ret;

	if (!run)
		return refuse(why, -ENOMEM, "run: out of memory");

	mutex_lock(&job->control);
	ret = prepare_run(job, run, why);
	if (ret) {
		kvfree(run);
	} else {
		stop_and_join(job);
		ret = launch(job, run, why);
	}
	mutex_unlock(&job->control);
	return ret;
}
