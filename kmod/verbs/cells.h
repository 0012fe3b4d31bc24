/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_CELLS_H
#define KCMPING_VERBS_CELLS_H

#include <rdma/ib_verbs.h>

#include "base/wire.h"

#define KCMPING_CELL_SIZE	KCMPING_WIRE_CELL
#define KCMPING_CELLS_PER_PAGE	((u32)PAGE_SIZE / KCMPING_CELL_SIZE)

/*
 * Small buffers for control messages. They use the PD's own key, so they work
 * before the QP can register anything, and no peer can address them.
 */
struct kcmping_cells {
	struct ib_device *ibdev;
	enum dma_data_direction direction;
	u32 nr_pages;
	struct kcmping_cell_page {
		u8 *data;
		u64 addr;
	} *pages;
};

u64 kcmping_cells_footprint(u32 count);
int kcmping_cells_init(struct kcmping_cells *cells, struct ib_device *ibdev, u32 count,
		       enum dma_data_direction direction);
void kcmping_cells_destroy(struct kcmping_cells *cells);

static inline void *kcmping_cell_data(const struct kcmping_cells *cells, u32 index)
{
	return cells->pages[index / KCMPING_CELLS_PER_PAGE].data +
	       index % KCMPING_CELLS_PER_PAGE * KCMPING_CELL_SIZE;
}

static inline u64 kcmping_cell_addr(const struct kcmping_cells *cells, u32 index)
{
	return cells->pages[index / KCMPING_CELLS_PER_PAGE].addr +
	       index % KCMPING_CELLS_PER_PAGE * KCMPING_CELL_SIZE;
}

static inline void kcmping_cell_for_cpu(const struct kcmping_cells *cells, u32 index)
{
	ib_dma_sync_single_for_cpu(cells->ibdev, kcmping_cell_addr(cells, index),
				   KCMPING_CELL_SIZE, cells->direction);
}

static inline void kcmping_cell_for_device(const struct kcmping_cells *cells, u32 index)
{
	ib_dma_sync_single_for_device(cells->ibdev, kcmping_cell_addr(cells, index),
				      KCMPING_CELL_SIZE, cells->direction);
}

#endif
