// SPDX-License-Identifier: GPL-2.0-only
/* result/settings: the values that a run used. */

#include "control/control.h"

static void put_chosen(struct seq_buf *out, const char *key, u32 value)
{
	if (value != KCMPING_AUTO)
		kcmping_put_number(out, "", key, value);
}

static void put_name(struct seq_buf *out, const char *key, const char *name)
{
	if (name[0])
		kcmping_put_text(out, "", key, name);
}

/* What narrows the choice of a path, or of where to listen. */
static void put_hints(struct seq_buf *out, const struct kcmping_cm_params *cm)
{
	put_name(out, "interface", cm->interface);
	put_name(out, "device", cm->device);
	put_chosen(out, "device_port", cm->device_port);
	put_chosen(out, "gid_index", cm->gid_index);
}

static void put_cm(struct seq_buf *out, const struct kcmping_cm_params *cm)
{
	put_chosen(out, "tos", cm->tos);
	put_chosen(out, "mtu", cm->mtu);
	put_chosen(out, "retry_count", cm->retry_count);
	put_chosen(out, "ack_timeout", cm->ack_timeout);
	put_chosen(out, "cm_timeout", cm->cm_timeout);
	put_chosen(out, "cm_retries", cm->cm_retries);
	put_chosen(out, "pkey", cm->pkey);
	if (cm->service_id != KCMPING_AUTO64)
		kcmping_put_number(out, "", "service_id", cm->service_id);
}

/* A server that ignores the request's has chosen for this end, and its timer is not known. */
static void put_rnr(struct seq_buf *out, const struct kcmping_result *result)
{
	const struct kcmping_conn_info *info = &result->summary.info;

	if (result->summary.test.sets_rnr || !info->has_qp || info->transport == KCMPING_IWARP) {
		kcmping_put_number(out, "", "rnr_retry", result->settings->cm.rnr_retry);
		kcmping_put_number(out, "", "rnr_timer", result->settings->cm.rnr_timer);
	} else {
		kcmping_put_number(out, "", "rnr_retry", info->qp.rnr_retry);
	}
}

/* Known once the test has met a device. */
static void put_window(struct seq_buf *out, const struct kcmping_test *test)
{
	if (!test->segment || test->chain == KCMPING_AUTO)
		return;

	kcmping_put_number(out, "", "depth",
			   DIV_ROUND_UP(test->window, kcmping_test_segments(test)));
	kcmping_put_number(out, "", "segment", test->segment);
	kcmping_put_number(out, "", "chain", test->chain);
	kcmping_put_number(out, "", "signal", test->signal);
	if (kcmping_test_is_stream(test))
		kcmping_put_number(out, "", "inline", test->max_inline);
}

static void put_stream(struct seq_buf *out, const struct kcmping_settings *settings,
		       const struct kcmping_test *test)
{
	kcmping_put_number(out, "", "warmup_ns", test->warmup);
	kcmping_put_number(out, "", "qps", settings->qps);
	if (test->workload == KCMPING_BW) {
		kcmping_put_bool(out, "bidir", test->bidir);
		kcmping_put_bool(out, "reverse", test->reverse);
	} else if (test->op == KCMPING_WRITE) {
		kcmping_put_text(out, "", "arrival",
				 kcmping_test_polls_memory(test) ? "memory" : "send");
	}
}

static void put_workload(struct seq_buf *out, const struct kcmping_settings *settings,
			 const struct kcmping_test *test)
{
	if (test->workload == KCMPING_CONNECT) {
		kcmping_put_number(out, "", "parallel", settings->parallel);
		kcmping_put_bool(out, "hold", settings->hold);
		return;
	}

	kcmping_put_number(out, "", "offset", test->offset);
	if (test->workload != KCMPING_PING)
		put_window(out, test);
	if (test->workload == KCMPING_REG)
		return;

	kcmping_put_bool(out, "verify", test->verify);
	kcmping_put_text(out, "", "reg", kcmping_reg_names[test->per_io]);
	if (test->per_io)
		kcmping_put_text(out, "", "invalidate", kcmping_invalidate_names[test->invalidate]);
	if (kcmping_test_is_stream(test))
		put_stream(out, settings, test);
}

static void put_client(struct seq_buf *out, const struct kcmping_settings *settings,
		       const struct kcmping_test *test)
{
	/* The test is the first thread's, and has only its share of the count. */
	kcmping_put_number(out, "", "count", settings->test.count);
	kcmping_put_number(out, "", "duration_ns", test->duration);
	kcmping_put_number(out, "", "interval_ns", settings->interval);
	kcmping_put_text(out, "", "wait", kcmping_wait_names[test->wait]);
	put_workload(out, settings, test);
	put_cm(out, &settings->cm);

	if (test->fault)
		kcmping_put_text(out, "", "fault", kcmping_fault_names[test->fault]);
	if (kcmping_test_damages_data(test))
		kcmping_put_number(out, "", "fault_at", test->fault_at);
	if (test->fault == KCMPING_FAULT_DELAY_RTU || test->fault == KCMPING_FAULT_DELAY_ACCEPT)
		kcmping_put_number(out, "", "fault_delay_ns", test->fault_delay);
}

static void put_server(struct seq_buf *out, const struct kcmping_settings *settings)
{
	kcmping_put_number(out, "", "max_clients", settings->max_clients);
	kcmping_put_number(out, "", "idle_timeout_ns", settings->idle_timeout);
	kcmping_put_text(out, "", "notify", kcmping_notify_names[settings->notify]);
	kcmping_put_bool(out, "once", settings->once);
}

void kcmping_print_settings(struct seq_buf *out, const struct kcmping_result *result)
{
	const struct kcmping_settings *settings = result->settings;

	kcmping_put_number(out, "", "timeout_ns", settings->timeout);
	if (!cpumask_empty(&settings->cpus))
		seq_buf_printf(out, "cpus \"%*pbl\"\n", cpumask_pr_args(&settings->cpus));
	put_hints(out, &settings->cm);
	kcmping_put_number(out, "", "max_memory", settings->max_memory);
	put_name(out, "budget", settings->budget);
	if (settings->role == KCMPING_SERVER) {
		put_server(out, settings);
	} else {
		put_client(out, settings, &result->summary.test);
		put_rnr(out, result);
	}
}
