/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_MSG_BUFS_H
#define KCMPING_VERBS_MSG_BUFS_H

#include <rdma/ib_verbs.h>

#include "base/wire.h"

#define KCMPING_MSGS_PER_PAGE	((u32)PAGE_SIZE / KCMPING_MSG_SIZE)

/*
 * Small buffers for control messages. They use the PD's own key, so they work
 * before the QP can register anything, and no peer can address them.
 */
struct kcmping_msg_bufs {
	struct ib_device *ibdev;
	enum dma_data_direction direction;
	u32 nr_pages;
	struct kcmping_msg_page {
		u8 *data;
		u64 addr;
	} *pages;
};

u64 kcmping_msg_bufs_footprint(u32 count);
int kcmping_msg_bufs_init(struct kcmping_msg_bufs *msgs, struct ib_device *ibdev, u32 count,
			  enum dma_data_direction direction);
void kcmping_msg_bufs_destroy(struct kcmping_msg_bufs *msgs);

static inline void *kcmping_msg_data(const struct kcmping_msg_bufs *msgs, u32 index)
{
	return msgs->pages[index / KCMPING_MSGS_PER_PAGE].data +
	       index % KCMPING_MSGS_PER_PAGE * KCMPING_MSG_SIZE;
}

static inline u64 kcmping_msg_addr(const struct kcmping_msg_bufs *msgs, u32 index)
{
	return msgs->pages[index / KCMPING_MSGS_PER_PAGE].addr +
	       index % KCMPING_MSGS_PER_PAGE * KCMPING_MSG_SIZE;
}

static inline void kcmping_msg_for_cpu(const struct kcmping_msg_bufs *msgs, u32 index, u32 len)
{
	ib_dma_sync_single_for_cpu(msgs->ibdev, kcmping_msg_addr(msgs, index), len,
				   msgs->direction);
}

static inline void kcmping_msg_for_device(const struct kcmping_msg_bufs *msgs, u32 index, u32 len)
{
	ib_dma_sync_single_for_device(msgs->ibdev, kcmping_msg_addr(msgs, index), len,
				      msgs->direction);
}

#endif
