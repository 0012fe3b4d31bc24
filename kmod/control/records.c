// SPDX-License-Identifier: GPL-2.0-only
/* Results as records: a "key value" line for each fact. */

#include "control/control.h"

static void put_endpoint(struct seq_buf *out, const char *prefix, const union kcmping_addr *addr)
{
	if (kcmping_addr_is_set(addr)) {
		seq_buf_printf(out, "%saddress \"", prefix);
		kcmping_print_addr(out, addr);
		seq_buf_printf(out, "\"\n");
	}
	if (kcmping_addr_port(addr))
		kcmping_put_number(out, prefix, "port", kcmping_addr_port(addr));
}

static void put_ends(struct seq_buf *out, const struct kcmping_link_info *info)
{
	if (info->knows_peer && !info->peer.foreign)
		kcmping_put_text(out, "", "peer_cm", kcmping_cm_names[info->peer.cm]);
	if (kcmping_mtu_bytes(info->peer.port_mtu))
		kcmping_put_number(out, "", "peer_mtu", kcmping_mtu_bytes(info->peer.port_mtu));
	kcmping_put_text(out, "", "device", info->device);
	if (info->device_port)
		kcmping_put_number(out, "", "device_port", info->device_port);
	put_endpoint(out, "local.", &info->local);
	put_endpoint(out, "peer.", &info->remote);
	kcmping_put_text(out, "", "established_by",
			 kcmping_established_by_names[info->established_by]);
}

static void put_test(struct seq_buf *out, const struct kcmping_summary *summary)
{
	const struct kcmping_test *test = &summary->test;

	kcmping_put_text(out, "", "workload", kcmping_workload_names[test->workload]);
	if (kcmping_test_uses(test, KCMPING_FOR_STREAM))
		kcmping_put_text(out, "", "op", kcmping_op_names[test->op]);
	if (kcmping_test_uses(test, KCMPING_FOR_STREAM | KCMPING_FOR_IO))
		kcmping_put_number(out, "", "warmup_ops", summary->warmup_ops);
	if (summary->peak_depth)
		kcmping_put_number(out, "", "peak_depth", summary->peak_depth);
	/* rping does not announce its size; a server only has an upper bound for it. */
	if (test->size && test->client_id)
		kcmping_put_number(out, "", "size", test->size);
}

static void put_cpu_use(struct seq_buf *out, const char *prefix, const struct kcmping_cpu_use *cpu)
{
	if (!cpu->elapsed_ns)
		return;
	kcmping_put_number(out, prefix, "thread_ns", cpu->thread_ns);
	kcmping_put_number(out, prefix, "system_ns", cpu->system_ns);
	kcmping_put_number(out, prefix, "elapsed_ns", cpu->elapsed_ns);
	kcmping_put_number(out, prefix, "cpus", cpu->cpus);
}

static void put_counts(struct seq_buf *out, const struct kcmping_summary *summary)
{
	const struct kcmping_counts *counts = &summary->counts;
	int reason;

	kcmping_put_number(out, "", "ops", counts->ops);
	kcmping_put_number(out, "", "bytes", kcmping_counts_bytes(counts));
	kcmping_put_number(out, "", "tx_bytes", counts->tx_bytes);
	kcmping_put_number(out, "", "rx_bytes", counts->rx_bytes);
	if (summary->begin)
		kcmping_put_number(out, "", "elapsed_ns", summary->end - summary->begin);
	if (summary->has_report) {
		kcmping_put_number(out, "", "peer_ops", summary->peer_ops);
		kcmping_put_number(out, "", "peer_bytes", summary->peer_bytes);
	}

	kcmping_for_each_timed_phase(phase)
		if (summary->phase_count[phase])
			kcmping_put_number(out, "phases_ns.", kcmping_phase_names[phase],
					   div64_u64(summary->phase_sum[phase],
						     summary->phase_count[phase]));
	for (reason = 0; reason < KCMPING_NR_REASONS; reason++)
		if (summary->failures[reason])
			kcmping_put_number(out, "failures.", kcmping_reason_names[reason],
					   summary->failures[reason]);
}

static void put_counted(struct seq_buf *out, const char *prefix,
			const struct kcmping_deltas *deltas)
{
	if (!deltas->known)
		return;
	seq_buf_printf(out, "%sdevice %s\n%scm %s\n",
		       prefix, deltas->counted & KCMPING_COUNTED_DEVICE ? "true" : "false",
		       prefix, deltas->counted & KCMPING_COUNTED_CM ? "true" : "false");
}

static void put_deltas(struct seq_buf *out, const char *prefix, const struct kcmping_deltas *deltas)
{
	u32 i;

	for (i = 0; i < deltas->count; i++)
		kcmping_put_number(out, prefix, deltas->counters[i].name,
				   deltas->counters[i].value);
}

/* Only the counters that rose are printed, so that the record fits its page. */
static void put_counters(struct seq_buf *out, const struct kcmping_summary *summary)
{
	kcmping_put_text(out, "", "peer_device", summary->peer_deltas.device);
	put_counted(out, "counted.local.", &summary->deltas);
	put_counted(out, "counted.peer.", &summary->peer_deltas);
	if (summary->deltas.omitted)
		kcmping_put_number(out, "counted.local.", "omitted", summary->deltas.omitted);
	if (summary->peer_deltas.omitted)
		kcmping_put_number(out, "counted.peer.", "omitted", summary->peer_deltas.omitted);
	put_deltas(out, "counters.", &summary->deltas);
	put_deltas(out, "peer_counters.", &summary->peer_deltas);
}

static void put_status(struct seq_buf *out, const struct kcmping_error *err)
{
	static const char *const kinds[] = { "", "errno", "reject", "wc" };
	char errno_name[24];

	seq_buf_printf(out, "error.status %d\n", err->status);
	kcmping_put_text(out, "error.", "status_kind", kinds[err->status_kind]);
	kcmping_put_text(out, "error.", "status_name", err->status_name);

	if (err->status_kind == KCMPING_STATUS_ERRNO && IS_ERR(ERR_PTR(err->status))) {
		snprintf(errno_name, sizeof(errno_name), "%pe", ERR_PTR(err->status));
		kcmping_put_text(out, "error.", "status_name", errno_name + 1);
	} else if (err->status_kind == KCMPING_STATUS_WC) {
		kcmping_put_text(out, "error.", "opcode", err->opcode);
		kcmping_put_number(out, "error.", "vendor_err", err->vendor_err);
	}
}

static void put_error(struct seq_buf *out, const struct kcmping_error *err)
{
	kcmping_put_text(out, "error.", "reason", kcmping_reason_names[err->reason]);
	kcmping_put_text(out, "error.", "message", err->message);
	kcmping_put_text(out, "error.", "phase", kcmping_phase_names[err->phase]);
	kcmping_put_text(out, "error.", "side", err->from_peer ? "peer" : "local");
	if (err->endless)
		kcmping_put_bool(out, "error.endless", true);
	if (err->status_kind)
		put_status(out, err);
	if (err->service) {
		kcmping_put_text(out, "error.", "service", err->service);
		kcmping_put_number(out, "error.", "service_status", err->service_status);
	}
	if (err->reason != KCMPING_CORRUPT)
		return;

	kcmping_put_number(out, "error.corrupt.", "op", err->corrupt.op);
	kcmping_put_number(out, "error.corrupt.", "offset", err->corrupt.offset);
	kcmping_put_number(out, "error.corrupt.", "expected", err->corrupt.expected);
	kcmping_put_number(out, "error.corrupt.", "actual", err->corrupt.actual);
}

void kcmping_print_summary(struct seq_buf *out, const struct kcmping_summary *summary,
			   enum kcmping_cm_kind cm)
{
	kcmping_put_text(out, "", "state", kcmping_state_names[summary->state]);
	kcmping_put_text(out, "", "cm", kcmping_cm_names[cm]);
	kcmping_put_number(out, "", "start_time_ns", summary->start_time);
	put_ends(out, &summary->info);
	if (summary->has_test)
		put_test(out, summary);
	put_counts(out, summary);
	put_cpu_use(out, "cpu.local.", &summary->cpu);
	put_cpu_use(out, "cpu.peer.", &summary->peer_cpu);
	put_counters(out, summary);
	kcmping_put_text(out, "", "warning", summary->warning);
	if (summary->err.reason)
		put_error(out, &summary->err);
}

static void put_hist(struct seq_buf *out, const char *name, const struct kcmping_hist *hist)
{
	if (!hist || !hist->count)
		return;
	kcmping_put_number(out, name, ".min", hist->min);
	kcmping_put_number(out, name, ".p50", kcmping_hist_quantile(hist, 500));
	kcmping_put_number(out, name, ".p99", kcmping_hist_quantile(hist, 990));
	kcmping_put_number(out, name, ".p999", kcmping_hist_quantile(hist, 999));
	kcmping_put_number(out, name, ".max", hist->max);
	kcmping_put_number(out, name, ".mean", kcmping_hist_mean(hist));
}

static void put_ios(struct seq_buf *out, const struct kcmping_result *result)
{
	static const char *const prefixes[] = { "reads.", "writes." };
	static const char *const rtts[] = { "reads.rtt_ns", "writes.rtt_ns" };
	const struct kcmping_test *test = &result->settings->test;
	int i;

	for (i = 0; i < ARRAY_SIZE(prefixes); i++) {
		kcmping_put_number(out, prefixes[i], "ops", result->io_rtt[i].count);
		kcmping_put_number(out, prefixes[i], "bytes", result->io_rtt[i].count * test->size);
		put_hist(out, rtts[i], &result->io_rtt[i]);
	}
	if (test->rate)
		kcmping_put_number(out, "", "unsent_ops", result->unsent_ops);
}

void kcmping_print_snapshot(struct seq_buf *out, const struct kcmping_result *result)
{
	kcmping_print_summary(out, &result->summary, result->settings->cm.kind);
	put_hist(out, "rtt_ns", result->rtt);
	if (result->io_rtt)
		put_ios(out, result);
	if (result->clients) {
		kcmping_put_number(out, "clients.", "active", result->active_clients);
		kcmping_put_number(out, "clients.", "finished", result->nr_clients);
	}
}

void kcmping_print_phases(struct seq_buf *out, const struct kcmping_result *result)
{
	if (result->phases)
		kcmping_for_each_timed_phase(phase)
			put_hist(out, kcmping_phase_names[phase], &result->phases[phase]);
}

static void put_path(struct seq_buf *out, const struct sa_path_rec *path)
{
	seq_buf_printf(out, "path.sgid \"%pI6c\"\n", &path->sgid);
	seq_buf_printf(out, "path.dgid \"%pI6c\"\n", &path->dgid);
	kcmping_put_number(out, "path.", "mtu", kcmping_mtu_bytes(path->mtu));
	kcmping_put_number(out, "path.", "pkey", be16_to_cpu(path->pkey));
	kcmping_put_number(out, "path.", "sl", path->sl);
	kcmping_put_number(out, "path.", "traffic_class", path->traffic_class);
	kcmping_put_number(out, "path.", "hop_limit", path->hop_limit);
	kcmping_put_number(out, "path.", "flow_label", be32_to_cpu(path->flow_label));
	kcmping_put_number(out, "path.", "packet_life_time", path->packet_life_time);
	if (path->rec_type != SA_PATH_REC_TYPE_IB)
		return;

	kcmping_put_number(out, "path.", "slid", be16_to_cpu(path->ib.slid));
	kcmping_put_number(out, "path.", "dlid", be16_to_cpu(path->ib.dlid));
	if (ib_rate_to_mbps(path->rate) > 0)
		kcmping_put_number(out, "path.", "rate", ib_rate_to_mbps(path->rate));
}

void kcmping_print_path(struct seq_buf *out, const struct kcmping_result *result)
{
	const struct kcmping_link_info *info = &result->summary.info;

	kcmping_put_text(out, "", "transport", kcmping_transport_names[info->transport]);
	if (info->path.mtu)
		put_path(out, &info->path);
	if (!info->has_qp)
		return;

	if (info->qp.has_retry_timers) {
		kcmping_put_number(out, "qp.", "gid_index", info->qp.gid_index);
		kcmping_put_number(out, "qp.", "mtu", info->qp.mtu);
		kcmping_put_number(out, "qp.", "ack_timeout", info->qp.ack_timeout);
		kcmping_put_number(out, "qp.", "retry_count", info->qp.retry_count);
		kcmping_put_number(out, "qp.", "rnr_retry", info->qp.rnr_retry);
		kcmping_put_number(out, "qp.", "rnr_timer", info->qp.rnr_timer);
	}
	kcmping_put_number(out, "qp.", "max_rd_atomic", info->qp.max_rd_atomic);
	kcmping_put_number(out, "qp.", "max_dest_rd_atomic", info->qp.max_dest_rd_atomic);
	kcmping_put_number(out, "qp.", "max_inline", info->qp.max_inline);
}
