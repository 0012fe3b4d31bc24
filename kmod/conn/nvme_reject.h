/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CONN_NVME_REJECT_H
#define KCMPING_CONN_NVME_REJECT_H

#include <linux/string.h>
#include <linux/types.h>
#include <asm/byteorder.h>

#include <linux/nvme-rdma.h>

/*
 * The enum nvme_rdma_cm_status in a reject's private data, or 0 if it is not from an
 * NVMe-oF target. InfiniBand and RoCE pad the data with zeroes.
 *
 * The record has no magic, so only the statuses that our request can draw are believed.
 * To a target, KCMPING_WIRE_MAGIC is an unknown format, and it reads no further.
 */
static inline u16 kcmping_nvme_reject_status(const void *data, size_t len)
{
	struct nvme_rdma_cm_rej rej;

	if (len < sizeof(rej) || memchr_inv(data + sizeof(rej), 0, len - sizeof(rej)))
		return 0;

	memcpy(&rej, data, sizeof(rej));
	if (le16_to_cpu(rej.recfmt) != NVME_RDMA_CM_FMT_1_0)
		return 0;

	switch (le16_to_cpu(rej.sts)) {
	case NVME_RDMA_CM_INVALID_LEN:
	case NVME_RDMA_CM_INVALID_RECFMT:
	case NVME_RDMA_CM_NO_RSC:
		return le16_to_cpu(rej.sts);
	default:
		return 0;
	}
}

#endif
