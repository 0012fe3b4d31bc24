/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_DMA_H
#define KCMPING_VERBS_DMA_H

#include <rdma/ib_verbs.h>

int kcmping_dma_reserve(struct ib_device *ibdev, u32 pages);
void kcmping_dma_unreserve(struct ib_device *ibdev, u32 pages);
int kcmping_map_page(struct ib_device *ibdev, struct page *page,
		     enum dma_data_direction direction, u64 *addr);
void kcmping_unmap_page(struct ib_device *ibdev, u64 addr, enum dma_data_direction direction);

#endif
