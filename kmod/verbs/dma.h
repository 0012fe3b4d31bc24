/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_DMA_H
#define KCMPING_VERBS_DMA_H

#include <rdma/ib_verbs.h>

/*
 * Map a whole page, or return -ENOSPC. Only a whole page is sure to stay aligned in a
 * bounce buffer, as an MR needs. This is ib_dma_map_page() without the kernel's warning
 * that bounce buffers have run out, which a peer could otherwise ask for.
 */
static inline int kcmping_map_page(struct ib_device *ibdev, struct page *page,
				   enum dma_data_direction direction, u64 *addr)
{
	if (ib_uses_virt_dma(ibdev))
		*addr = ib_dma_map_page(ibdev, page, 0, PAGE_SIZE, direction);
	else
		*addr = dma_map_page_attrs(ibdev->dma_device, page, 0, PAGE_SIZE, direction,
					   DMA_ATTR_NO_WARN);
	return ib_dma_mapping_error(ibdev, *addr) ? -ENOSPC : 0;
}

#endif
