/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_METER_H
#define KCMPING_WORKLOAD_METER_H

#include "workload/result.h"

#define KCMPING_METER_RTTS 32

/*
 * One thread's measurements. They reach the shared result in batches, so that
 * the data path takes no lock for each message.
 */
struct kcmping_meter {
	struct kcmping_result *result;
	bool running;
	ktime_t begin;
	ktime_t flush_at;
	struct kcmping_counts total;
	struct kcmping_counts flushed;
	u32 peak_depth;
	struct kcmping_cpu_use cpu;
	u64 sample_rtt;		/* for the next entry of result->samples, or 0 */
	u32 nr_rtts;
	u64 rtts[KCMPING_METER_RTTS];
};

void kcmping_meter_start(struct kcmping_meter *meter, u64 warmup_ops);
void kcmping_meter_flush(struct kcmping_meter *meter, ktime_t now);
void kcmping_meter_add_rtt(struct kcmping_meter *meter, u64 ns);
void kcmping_meter_stop(struct kcmping_meter *meter);

/* Call this after changing meter->total. */
static inline void kcmping_meter_tick(struct kcmping_meter *meter, ktime_t now)
{
	if (unlikely(now >= meter->flush_at || meter->nr_rtts == KCMPING_METER_RTTS))
		kcmping_meter_flush(meter, now);
}

static inline void kcmping_meter_add(struct kcmping_meter *meter, u32 tx_bytes, u32 rx_bytes)
{
	meter->total.ops++;
	meter->total.tx_bytes += tx_bytes;
	meter->total.rx_bytes += rx_bytes;
}

/* One operation that took @ns and ended at @now. */
static inline void kcmping_meter_add_timed(struct kcmping_meter *meter, u32 tx_bytes, u32 rx_bytes,
					   u64 ns, ktime_t now)
{
	kcmping_meter_add(meter, tx_bytes, rx_bytes);
	meter->rtts[meter->nr_rtts++] = ns;
	meter->sample_rtt = ns;
	kcmping_meter_tick(meter, now);
}

#endif
