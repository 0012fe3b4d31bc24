// SPDX-License-Identifier: GPL-2.0-only
/* Buffers for control messages, a page at a time. */

#include "verbs/dma.h"
#include "verbs/footprint.h"
#include "verbs/msg_bufs.h"

u64 kcmping_msg_bufs_footprint(u32 count)
{
	u32 nr_pages = DIV_ROUND_UP(count, KCMPING_MSGS_PER_PAGE);

	return nr_pages * PAGE_SIZE +
	       kcmping_heap_bytes(nr_pages * sizeof(struct kcmping_msg_page));
}

static int add_page(struct kcmping_msg_bufs *msgs)
{
	struct kcmping_msg_page *entry = &msgs->pages[msgs->nr_pages];
	struct page *page;
	int ret;

	page = alloc_pages_node(ibdev_to_node(msgs->ibdev), GFP_KERNEL | __GFP_ZERO, 0);
	if (!page)
		return -ENOMEM;

	entry->data = page_address(page);
	ret = kcmping_map_page(msgs->ibdev, page, msgs->direction, &entry->addr);
	if (ret) {
		__free_page(page);
		return ret;
	}

	msgs->nr_pages++;
	return 0;
}

/* @msgs starts out zeroed, and is to be destroyed even if this fails. */
int kcmping_msg_bufs_init(struct kcmping_msg_bufs *msgs, struct ib_device *ibdev, u32 count,
			  enum dma_data_direction direction)
{
	u32 nr_pages = DIV_ROUND_UP(count, KCMPING_MSGS_PER_PAGE);
	int ret = 0;

	msgs->ibdev = ibdev;
	msgs->direction = direction;
	msgs->pages = kvcalloc(nr_pages, sizeof(*msgs->pages), GFP_KERNEL);
	if (!msgs->pages)
		return -ENOMEM;

	while (!ret && msgs->nr_pages < nr_pages)
		ret = add_page(msgs);
	return ret;
}

void kcmping_msg_bufs_destroy(struct kcmping_msg_bufs *msgs)
{
	u32 i;

	for (i = 0; i < msgs->nr_pages; i++) {
		kcmping_unmap_page(msgs->ibdev, msgs->pages[i].addr, msgs->direction);
		free_page((unsigned long)msgs->pages[i].data);
	}
	kvfree(msgs->pages);
}
