// SPDX-License-Identifier: GPL-2.0-only
/* A job: settings that can be run, stopped and run again. */

#include <linux/nsproxy.h>
#include <net/net_namespace.h>

#include "base/compat.h"
#include "cm/reaper.h"
#include "job/job.h"

/* How long a stop waits for the job's threads, before it leaves them to the reaper. */
#define STOP_JIFFIES (2 * HZ)

/* A run lasts until both its job and its threads are done with it. */
struct counted_run {
	struct kcmping_run run;
	struct kref ref;
	struct kcmping_leftover leftover;
};

static struct counted_run *to_counted(struct kcmping_run *run)
{
	return container_of(run, struct counted_run, run);
}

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

static struct kcmping_run *alloc_run(void)
{
	struct counted_run *counted = kvzalloc(sizeof(*counted), GFP_KERNEL);

	if (!counted)
		return NULL;
	kref_init(&counted->ref);
	init_completion(&counted->run.concluded);
	return &counted->run;
}

static void release_run(struct kref *ref)
{
	struct counted_run *counted = container_of(ref, struct counted_run, ref);

	kcmping_budget_put(counted->run.budget);
	kcmping_result_destroy(&counted->run.result);
	kvfree(counted);
}

static void put_run(struct kcmping_run *run)
{
	if (run)
		kref_put(&to_counted(run)->ref, release_run);
}

static void join_leftover(struct kcmping_leftover *leftover)
{
	kcmping_thread_join(&container_of(leftover, struct counted_run, leftover)->run.thread);
}

static void put_leftover(struct kcmping_leftover *leftover)
{
	put_run(&container_of(leftover, struct counted_run, leftover)->run);
}

/* The run's threads will not end soon. Leave them to the reaper, and see that it has a verdict. */
static void abandon_run(struct kcmping_job *job)
{
	struct counted_run *counted = to_counted(job->run);
	struct kcmping_leftover *leftover = &counted->leftover;
	struct kcmping_error err = { .phase = READ_ONCE(job->run->result.phase) };

	kref_get(&counted->ref);
	leftover->kind = "job";
	strscpy(leftover->name, job->name, sizeof(leftover->name));
	leftover->await = join_leftover;
	leftover->free = put_leftover;
	kcmping_reaper_take(leftover);

	kcmping_fail_cancelled(&err);
	kcmping_result_fail(&job->run->result, &err);
	kcmping_result_conclude(&job->run->result);
}

/* Join the thread of a run that has been stopped, or has ended. Leave any other alone. */
static void join(struct kcmping_job *job)
{
	bool stopped;

	lockdep_assert_held(&job->control);

	mutex_lock(&job->lock);
	stopped = job->stoppable && kcmping_waiter_stopped(job->run->thread.waiter);
	if (stopped)
		job->stoppable = false;
	mutex_unlock(&job->lock);
	if (!stopped)
		return;

	if (wait_for_completion_timeout(&job->run->concluded, STOP_JIFFIES) &&
	    !READ_ONCE(job->run->still_closing))
		kcmping_thread_join(&job->run->thread);
	else
		abandon_run(job);
	cancel_delayed_work_sync(&job->lease_work);
}

/* Does not wait: kcmping_job_await_stop() has to follow. */
void kcmping_job_stop(struct kcmping_job *job)
{
	mutex_lock(&job->lock);
	request_stop(job);
	mutex_unlock(&job->lock);
}

/* The run has its verdict after this, whatever the kernel does. */
void kcmping_job_await_stop(struct kcmping_job *job)
{
	mutex_lock(&job->control);
	join(job);
	mutex_unlock(&job->control);
}

/* Call this after kcmping_job_await_stop(). */
void kcmping_job_destroy(struct kcmping_job *job)
{
	put_run(job->run);
	mutex_destroy(&job->lock);
	mutex_destroy(&job->control);
}

static int prepare_run(struct kcmping_job *job, struct kcmping_run *run,
		       struct kcmping_refusal *why)
{
	bool active;

	mutex_lock(&job->lock);
	active = kcmping_state_is_active(kcmping_job_state(job));
	run->settings = job->settings;
	mutex_unlock(&job->lock);

	if (active)
		return kcmping_refuse(why, KCMPING_REFUSED_ACTIVE, "run",
				      "the job is already active");
	if (!net_eq(current->nsproxy->net_ns, &init_net))
		return kcmping_refuse(why, KCMPING_REFUSED_NAMESPACE, "run",
				      "jobs only run in the initial network namespace");
	return kcmping_workload_resolve(&run->settings, why);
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
	put_run(old);
}

static void run_main(struct kcmping_thread *thread)
{
	struct kcmping_run *run = kcmping_run_of(thread);

	if (run->settings.role == KCMPING_SERVER)
		kcmping_server_main(thread);
	else
		kcmping_client_main(thread);
	WRITE_ONCE(run->still_closing, false);
	complete_all(&run->concluded);
}

/* Takes over @run. */
static int launch(struct kcmping_job *job, struct kcmping_run *run, struct kcmping_refusal *why)
{
	bool server = run->settings.role == KCMPING_SERVER;
	int ret;

	run->budget = kcmping_budget_get(run->settings.budget);
	ret = kcmping_result_init(&run->result, &run->settings, NULL) ?:
	      (run->budget ? 0 : -ENOMEM) ?:
	      kcmping_thread_create(&run->thread, run_main, "%s", job->name);
	if (ret) {
		put_run(run);
		kcmping_refuse(why, KCMPING_REFUSED_NO_MEMORY, "run",
			       "cannot allocate the job's thread and result");
		return ret;
	}

	if (server && !listen(run)) {
		ret = kcmping_refuse(why, KCMPING_REFUSED_CANNOT_LISTEN, "run", "%s",
				     run->result.summary.err.message);
		kcmping_thread_interrupt(&run->thread);
		publish(job, run, KCMPING_STATE_FAILED);
		return ret;
	}

	publish(job, run, server ? KCMPING_STATE_LISTENING : KCMPING_STATE_CONNECTING);
	kcmping_thread_start(&run->thread);
	return 0;
}

/* Never waits for a peer. On failure @why says why. */
int kcmping_job_start(struct kcmping_job *job, struct kcmping_refusal *why)
{
	struct kcmping_run *run = alloc_run();
	int ret;

	if (!run)
		return kcmping_refuse(why, KCMPING_REFUSED_NO_MEMORY, "run", "out of memory");

	mutex_lock(&job->control);
	ret = prepare_run(job, run, why);
	if (ret) {
		kvfree(to_counted(run));
	} else {
		kcmping_job_stop(job);
		join(job);
		ret = launch(job, run, why);
	}
	mutex_unlock(&job->control);
	return ret;
}
