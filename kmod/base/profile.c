// SPDX-License-Identifier: GPL-2.0-only
/* The storage protocols that io imitates, as Linux 6.12 runs them by default. */

#include "base/profile.h"

/* These are NFS 4.2's, with one chunk. They vary with the credentials and the file handle. */
#define NFS_CALL_SIZE	232
#define NFS_REPLY_SIZE	156

const struct kcmping_profile kcmping_profiles[KCMPING_NR_PROFILES] = {
	/* drivers/nvme/host/rdma.c and drivers/nvme/target/rdma.c */
	[KCMPING_NVME] = {
		.queue_size		= 128,
		.sends_per_entry	= 3,
		.command_size		= 64,
		.response_size		= 16,
		.in_capsule		= KCMPING_MAX_CAPSULE,
		.splits_receives	= true,
		.pooled_cq		= true,
		.client_wait		= KCMPING_WAIT_SOFTIRQ,
		.retry_count		= 7,
		.rnr_retry		= 7,
	},

	/* net/sunrpc/xprtrdma/, whose inline threshold includes the headers */
	[KCMPING_NFS] = {
		.queue_size		= 128,
		.sends_per_entry	= 7,
		.command_size		= NFS_CALL_SIZE,
		.response_size		= NFS_REPLY_SIZE,
		.in_capsule		= KCMPING_MAX_CAPSULE - NFS_CALL_SIZE,
		.inline_reads		= true,
		.server_sges		= 5,
		.client_wait		= KCMPING_WAIT_WORKQUEUE,
		.uses_gap_mrs		= true,
		.one_way_keys		= true,
		.retry_count		= 6,
		.rnr_retry		= 0,
	},
};
