// SPDX-License-Identifier: GPL-2.0-only
/* Buffers for control messages, a page at a time. */

#include "verbs/cells.h"
#include "verbs/footprint.h"

u64 kcmping_cells_footprint(u32 count)
{
	u32 nr_pages = DIV_ROUND_UP(count, KCMPING_CELLS_PER_PAGE);

	return nr_pages * PAGE_SIZE +
	       kcmping_heap_bytes(nr_pages * sizeof(struct kcmping_cell_page));
}

static int add_page(struct kcmping_cells *cells)
{
	struct kcmping_cell_page *entry = &cells->pages[cells->nr_pages];
	struct page *page;

	page = alloc_pages_node(ibdev_to_node(cells->ibdev), GFP_KERNEL | __GFP_ZERO, 0);
	if (!page)
		return -ENOMEM;

	entry->data = page_address(page);
	entry->addr = ib_dma_map_single(cells->ibdev, entry->data, PAGE_SIZE, cells->direction);
	if (ib_dma_mapping_error(cells->ibdev, entry->addr)) {
		__free_page(page);
		return -ENOMEM;
	}

	cells->nr_pages++;
	return 0;
}

/* @cells starts out zeroed, and is to be destroyed even if this fails. */
int kcmping_cells_init(struct kcmping_cells *cells, struct ib_device *ibdev, u32 count,
		       enum dma_data_direction direction)
{
	u32 nr_pages = DIV_ROUND_UP(count, KCMPING_CELLS_PER_PAGE);
	int ret = 0;

	cells->ibdev = ibdev;
	cells->direction = direction;
	cells->pages = kvcalloc(nr_pages, sizeof(*cells->pages), GFP_KERNEL);
	if (!cells->pages)
		return -ENOMEM;

	while (!ret && cells->nr_pages < nr_pages)
		ret = add_page(cells);
	return ret;
}

void kcmping_cells_destroy(struct kcmping_cells *cells)
{
	u32 i;

	for (i = 0; i < cells->nr_pages; i++) {
		ib_dma_unmap_single(cells->ibdev, cells->pages[i].addr, PAGE_SIZE,
				    cells->direction);
		free_page((unsigned long)cells->pages[i].data);
	}
	kvfree(cells->pages);
}
