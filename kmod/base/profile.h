/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_PROFILE_H
#define KCMPING_BASE_PROFILE_H

#include "base/test.h"

/**
 * struct kcmping_profile - how a storage protocol uses RDMA
 * @queue_size: the commands that a queue has room for
 * @sends_per_entry: the client's send queue has this many work requests for each
 * @command_size: in bytes, without any data
 * @response_size: likewise
 * @in_capsule: the most data that travels inside a command
 * @inline_reads: that much may travel inside a response too
 * @splits_receives: such data is received into a page of its own, by a second SGE
 * @server_sges: the most that the server's work requests have; 0 for the device's limit
 * @pooled_cq: queues share a CQ, for both directions; otherwise each has two
 * @client_wait: where the client's completions are handled; a server's are in a workqueue
 * @uses_gap_mrs: the client takes IB_MR_TYPE_SG_GAPS, if the device has that
 * @one_way_keys: a key allows only the direction of its I/O
 * @retry_count: the default of that setting
 * @rnr_retry: likewise
 */
struct kcmping_profile {
	u32 queue_size;
	u32 sends_per_entry;
	u32 command_size;
	u32 response_size;
	u32 in_capsule;
	bool inline_reads;
	bool splits_receives;
	u32 server_sges;
	bool pooled_cq;
	enum kcmping_wait_mode client_wait;
	bool uses_gap_mrs;
	bool one_way_keys;
	u32 retry_count;
	u32 rnr_retry;
};

extern const struct kcmping_profile kcmping_profiles[KCMPING_NR_PROFILES];

static inline const struct kcmping_profile *kcmping_profile_of(const struct kcmping_test *test)
{
	return &kcmping_profiles[test->profile];
}

#endif
