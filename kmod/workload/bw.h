/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_BW_H
#define KCMPING_WORKLOAD_BW_H

#include "workload/pace.h"
#include "workload/stream.h"

/* One end of one connection. */
struct kcmping_bw {
	struct kcmping_stream *stream;
	struct kcmping_meter *meter;
	struct kcmping_pace pace;
	bool by_marks;		/* a completion does not show that the data has arrived */
	bool paced;		/* false if only a count ends the run, as it has no deadline */
	bool throttled;		/* it has posted all that the pace allows */
	ktime_t mark_at;
	u64 marked;		/* what had been posted at the latest MARK */
	u64 counted;
	u64 warmup_ops;		/* of this end's own flow */
};

static inline u64 kcmping_bw_delivered(const struct kcmping_bw *bw)
{
	const struct kcmping_initiator *out = &bw->stream->out;

	return bw->by_marks ? out->confirmed : out->retired;
}

/* bw.c */
void kcmping_bw_count(struct kcmping_bw *bw, ktime_t now);
int kcmping_bw_step(struct kcmping_bw *bw, ktime_t *now);

/* bw_flow.c */
int kcmping_bw_open_flow(struct kcmping_bw *bw);
int kcmping_bw_run_flow(struct kcmping_bw *bw, u64 duration);

#endif
