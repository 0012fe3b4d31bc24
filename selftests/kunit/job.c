// SPDX-License-Identifier: GPL-2.0-only
/* A job's states and its verdict. Its thread is real, but only waits to be told how to end. */

#include "base/cpu.c"
#include "base/thread.c"
#include "job/job.c"
#include "workload/result.c"
#include "unit.h"

#define NOT_YET KCMPING_NR_REASONS

static enum kcmping_reason ending;

void kcmping_client_main(struct kcmping_thread *thread)
{
	struct kcmping_run *run = kcmping_run_of(thread);
	struct kcmping_error err = {};
	int ret = 0;

	while (!ret && READ_ONCE(ending) == NOT_YET)
		ret = kcmping_wait(thread->waiter, KCMPING_FOREVER);

	err.reason = ret ? KCMPING_CANCELLED : READ_ONCE(ending);
	kcmping_result_fail(&run->result, &err);
	kcmping_result_conclude(&run->result);
}

void kcmping_server_main(struct kcmping_thread *thread)
{
	kcmping_cm_unlisten(kcmping_run_of(thread)->listener);
	kcmping_client_main(thread);
}

static struct kcmping_result *renew_result(struct kcmping_result *result)
{
	static struct kcmping_result parent;

	memset(result, 0, sizeof(*result));
	kcmping_result_init(result, NULL, &parent);
	result->parent = NULL;
	return result;
}

static void states_only_advance_and_a_verdict_is_final(struct kunit *test)
{
	struct kcmping_result *result = unit_alloc(test, sizeof(*result));
	enum kcmping_state from, to;

	for (from = 0; from < KCMPING_NR_STATES; from++) {
		for (to = 0; to < KCMPING_NR_STATES; to++) {
			bool moves = to > from && (!from || kcmping_state_is_active(from));

			kcmping_result_advance(renew_result(result), from);
			atomic_set(&unit_world.changes, 0);
			kcmping_result_advance(result, to);
			KUNIT_ASSERT_EQ(test, kcmping_result_state(result), moves ? to : from);
			KUNIT_ASSERT_EQ(test, atomic_read(&unit_world.changes), moves);
		}
	}
}

static void the_first_of_the_gravest_failures_is_the_verdict(struct kunit *test)
{
	static const struct {
		enum kcmping_reason first, second, reason;
		enum kcmping_state state;
	} examples[] = {
		{ KCMPING_OK, KCMPING_OK, KCMPING_OK, KCMPING_STATE_PASSED },
		{ KCMPING_CANCELLED, KCMPING_OK, KCMPING_CANCELLED, KCMPING_STATE_CANCELLED },
		{ KCMPING_CANCELLED, KCMPING_TIMEOUT, KCMPING_TIMEOUT, KCMPING_STATE_FAILED },
		{ KCMPING_TIMEOUT, KCMPING_CANCELLED, KCMPING_TIMEOUT, KCMPING_STATE_FAILED },
		{ KCMPING_TIMEOUT, KCMPING_PEER_GONE, KCMPING_TIMEOUT, KCMPING_STATE_FAILED },
		{ KCMPING_PEER_GONE, KCMPING_CORRUPT, KCMPING_CORRUPT, KCMPING_STATE_FAILED },
		{ KCMPING_CORRUPT, KCMPING_PEER_GONE, KCMPING_CORRUPT, KCMPING_STATE_FAILED },
	};
	struct kcmping_result *result = unit_alloc(test, sizeof(*result));
	int i;

	for (i = 0; i < ARRAY_SIZE(examples); i++) {
		renew_result(result);
		kcmping_result_fail(result, &(struct kcmping_error) { examples[i].first });
		kcmping_result_fail(result, &(struct kcmping_error) { examples[i].second });
		kcmping_result_conclude(result);
		KUNIT_EXPECT_EQ(test, kcmping_result_reason(result), examples[i].reason);
		KUNIT_EXPECT_EQ(test, kcmping_result_state(result), examples[i].state);
	}
}

enum step {
	START_CLIENT,
	START_SERVER,
	START_WITH_NO_ADDRESS,
	START_ON_A_BUSY_PORT,
	STOP,
	PASS,
	FAIL,
	LET_THE_LEASE_EXPIRE,
	NR_STEPS
};

/* What the ABI says of a job. */
struct model {
	enum kcmping_state state;
	enum kcmping_reason reason;
};

/* Return what a start returns. */
static int predict(struct model *model, enum step step)
{
	static const struct model after[NR_STEPS] = {
		[START_CLIENT]		= { KCMPING_STATE_CONNECTING },
		[START_SERVER]		= { KCMPING_STATE_LISTENING },
		[START_ON_A_BUSY_PORT]	= { KCMPING_STATE_FAILED, KCMPING_ADDRESS_IN_USE },
		[STOP]			= { KCMPING_STATE_CANCELLED, KCMPING_CANCELLED },
		[PASS]			= { KCMPING_STATE_PASSED },
		[FAIL]			= { KCMPING_STATE_FAILED, KCMPING_TIMEOUT },
		[LET_THE_LEASE_EXPIRE]	= { KCMPING_STATE_CANCELLED, KCMPING_LEASE_EXPIRED },
	};
	bool active = kcmping_state_is_active(model->state), starts = step < STOP;

	if (starts == active)
		return starts ? -EBUSY : 0;
	if (step == START_WITH_NO_ADDRESS)
		return -EINVAL;

	*model = after[step];
	return step == START_ON_A_BUSY_PORT ? -EIO : 0;
}

static int start_as(struct kcmping_job *job, enum step step)
{
	struct kcmping_refusal why = {};

	job->settings.role = step == START_SERVER || step == START_ON_A_BUSY_PORT;
	job->settings.cm.address.v4 = (struct sockaddr_in) {
		.sin_family = AF_INET,
		.sin_addr.s_addr = step == START_WITH_NO_ADDRESS ? 0 : htonl(0xc0000202),
	};
	unit_world.cannot_listen = step == START_ON_A_BUSY_PORT;
	WRITE_ONCE(ending, NOT_YET);
	return kcmping_job_start(job, &why);
}

static int take_step(struct kcmping_job *job, enum step step)
{
	if (step < STOP)
		return start_as(job, step);

	if (step == STOP) {
		kcmping_job_stop(job);
		kcmping_job_await_stop(job);
	} else if (job->stoppable && step == LET_THE_LEASE_EXPIRE) {
		kcmping_job_set_lease(job, 1);
		flush_delayed_work(&job->lease_work);
		kcmping_job_set_lease(job, 0);
		kcmping_thread_await(&job->run->thread);
	} else if (job->stoppable) {
		WRITE_ONCE(ending, step == PASS ? KCMPING_OK : KCMPING_TIMEOUT);
		kcmping_waiter_wake(job->run->thread.waiter);
		kcmping_thread_await(&job->run->thread);
	}
	return 0;
}

static struct model observe(struct kcmping_job *job)
{
	struct model seen;

	mutex_lock(&job->lock);
	seen.state = kcmping_job_state(job);
	seen.reason = job->run ? kcmping_result_reason(&job->run->result) : KCMPING_OK;
	mutex_unlock(&job->lock);
	return seen;
}

static void remove_job(void *job)
{
	kcmping_job_stop(job);
	kcmping_job_await_stop(job);
	kcmping_job_destroy(job);
}

static void a_job_follows_its_model_through_random_steps(struct kunit *test)
{
	struct kcmping_job *job = unit_alloc(test, sizeof(*job));
	struct model model = {}, seen;
	int i;

	kcmping_job_init(job, "unit");
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, remove_job, job), 0);
	for (i = 0; i < 300; i++) {
		enum step step = unit_between(test, 0, NR_STEPS - 1);

		KUNIT_ASSERT_EQ_MSG(test, take_step(job, step), predict(&model, step),
				    "step %d: %d", i, step);
		seen = observe(job);
		KUNIT_ASSERT_EQ_MSG(test, seen.state, model.state, "step %d: %d", i, step);
		KUNIT_ASSERT_EQ_MSG(test, seen.reason, model.reason, "step %d: %d", i, step);
		KUNIT_ASSERT_LE(test, atomic_read(&unit_world.live[KCMPING_LIVE_THREADS]), 1);
	}
	kcmping_job_stop(job);
	kcmping_job_await_stop(job);
	KUNIT_EXPECT_EQ(test, atomic_read(&unit_world.live[KCMPING_LIVE_THREADS]), 0);
}

static struct kunit_case job_cases[] = {
	KUNIT_CASE(states_only_advance_and_a_verdict_is_final),
	KUNIT_CASE(the_first_of_the_gravest_failures_is_the_verdict),
	KUNIT_CASE_SLOW(a_job_follows_its_model_through_random_steps),
	{}
};

static struct kunit_suite job_suite = {
	.name = "kcmping-job",
	.init = unit_init,
	.test_cases = job_cases,
};

kunit_test_suite(job_suite);
