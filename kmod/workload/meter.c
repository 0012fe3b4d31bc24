// SPDX-License-Identifier: GPL-2.0-only
/* From a thread's counters to the result's, and the samples taken on the way. */

#include "base/status.h"
#include "workload/workload.h"

#define FLUSH_NS (10ULL * NSEC_PER_MSEC)

static bool samples_each_op(const struct kcmping_result *result)
{
	return result->samples &&
	       kcmping_workload_of(&result->settings->test)->unit == KCMPING_UNIT_ECHO;
}

/* Several threads make one run, which lasts from the first start to the last end. */
void kcmping_meter_start(struct kcmping_meter *meter, u64 warmup_ops)
{
	struct kcmping_result *result;

	kcmping_cpu_begin(&meter->cpu);
	meter->running = true;
	meter->begin = ktime_get();

	for (result = meter->result; result; result = result->parent) {
		struct kcmping_summary *summary = &result->summary;

		mutex_lock(&result->lock);
		summary->warmup_ops += warmup_ops;
		if (!summary->begin || meter->begin < summary->begin) {
			summary->begin = meter->begin;
			summary->end = max(summary->end, meter->begin);
			result->next_sample = meter->begin + result->settings->interval;
		}
		mutex_unlock(&result->lock);
	}
}

static bool sample_is_due(struct kcmping_result *result, bool has_rtts, ktime_t now)
{
	u64 interval = result->settings->interval;

	if (samples_each_op(result))
		return has_rtts;
	if (!result->samples || !interval || now < result->next_sample)
		return false;

	result->next_sample += (div64_u64(now - result->next_sample, interval) + 1) * interval;
	return true;
}

static void publish_rtts(const struct kcmping_meter *meter, struct kcmping_result *result)
{
	u32 i;

	for (i = 0; i < meter->nr_rtts; i++)
		kcmping_hist_add(result->rtt, meter->rtts[i]);
}

/* Return whether a sample was taken. */
static bool publish(struct kcmping_meter *meter, struct kcmping_result *result, ktime_t now)
{
	struct kcmping_summary *summary = &result->summary;

	lockdep_assert_held(&result->lock);

	if (kcmping_result_has_verdict(result))
		return false;

	summary->end = max(summary->end, now);
	summary->counts.ops += meter->total.ops - meter->flushed.ops;
	summary->counts.tx_bytes += meter->total.tx_bytes - meter->flushed.tx_bytes;
	summary->counts.rx_bytes += meter->total.rx_bytes - meter->flushed.rx_bytes;
	summary->peak_depth = max(summary->peak_depth, meter->peak_depth);
	publish_rtts(meter, result);

	if (!sample_is_due(result, meter->nr_rtts, now))
		return false;
	result->samples[result->nr_samples++ % KCMPING_SAMPLES] = (struct kcmping_sample) {
		.elapsed_ns	= summary->end - summary->begin,
		.ops		= summary->counts.ops,
		.bytes		= kcmping_counts_bytes(&summary->counts),
		.rtt_ns		= meter->sample_rtt,
	};
	return true;
}

void kcmping_meter_flush(struct kcmping_meter *meter, ktime_t now)
{
	u64 interval = meter->result->settings->interval;
	struct kcmping_result *result;
	bool sampled = false;

	for (result = meter->result; result; result = result->parent) {
		mutex_lock(&result->lock);
		sampled |= publish(meter, result, now);
		mutex_unlock(&result->lock);
	}

	meter->flushed = meter->total;
	meter->sample_rtt = 0;
	meter->nr_rtts = 0;
	if (!samples_each_op(meter->result))
		meter->flush_at = now + min_not_zero(interval, FLUSH_NS);
	if (sampled && interval)
		kcmping_status_changed();
}

/* Client: add to the histogram alone, so meter->total need not be up to date. */
void kcmping_meter_add_rtt(struct kcmping_meter *meter, u64 ns)
{
	struct kcmping_result *result = meter->result;

	meter->rtts[meter->nr_rtts++] = ns;
	if (meter->nr_rtts < KCMPING_METER_RTTS)
		return;

	mutex_lock(&result->lock);
	if (!kcmping_result_has_verdict(result))
		publish_rtts(meter, result);
	mutex_unlock(&result->lock);
	meter->nr_rtts = 0;
}

/* Stops the clock. Does nothing if it is not running. */
void kcmping_meter_stop(struct kcmping_meter *meter)
{
	if (!meter->running)
		return;

	kcmping_meter_flush(meter, ktime_get());
	meter->running = false;
	kcmping_cpu_end(&meter->cpu);

	mutex_lock(&meter->result->lock);
	kcmping_cpu_merge(&meter->result->summary.cpu, &meter->cpu);
	mutex_unlock(&meter->result->lock);
}
