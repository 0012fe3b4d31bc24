// SPDX-License-Identifier: GPL-2.0-only
/* Buffers that are mapped anew for each I/O. */

#include "base/status.h"
#include "verbs/buf.h"
#include "verbs/dma.h"
#include "verbs/sgl.h"

/*
 * The list has whole pages, as only those stay aligned in a bounce buffer. @sgl starts out
 * zeroed, and is to be destroyed even if this fails.
 */
int kcmping_sgl_init(struct kcmping_sgl *sgl, struct ib_device *ibdev, u32 len, u32 offset)
{
	u32 i, nr_pages = kcmping_span_pages(len, offset);
	int ret = kcmping_dma_reserve(ibdev, nr_pages);

	if (ret)
		return ret;

	kcmping_live_inc(KCMPING_LIVE_BUFFERS);
	sgl->ibdev = ibdev;
	sgl->nr_pages = nr_pages;
	sgl->base = kcmping_data_alloc(nr_pages, ibdev_to_node(ibdev));
	sgl->pages = kvmalloc_array(nr_pages, sizeof(*sgl->pages), GFP_KERNEL);
	if (!sgl->base || !sgl->pages)
		return -ENOMEM;

	sgl->data = sgl->base + offset;
	sgl->len = len;
	sg_init_table(sgl->pages, nr_pages);
	for (i = 0; i < nr_pages; i++)
		sg_set_page(&sgl->pages[i], kcmping_data_page(sgl->base + i * PAGE_SIZE),
			    PAGE_SIZE, 0);
	return 0;
}

void kcmping_sgl_destroy(struct kcmping_sgl *sgl)
{
	if (!sgl->ibdev)
		return;

	kcmping_sgl_unmap(sgl);
	kvfree(sgl->pages);
	kcmping_data_free(sgl->base);
	kcmping_dma_unreserve(sgl->ibdev, sgl->nr_pages);
	kcmping_live_dec(KCMPING_LIVE_BUFFERS);
}

int kcmping_sgl_map(struct kcmping_sgl *sgl, enum dma_data_direction direction)
{
	sgl->direction = direction;
	sgl->nr_mapped = ib_dma_map_sg(sgl->ibdev, sgl->pages, sgl->nr_pages, direction);
	return sgl->nr_mapped ? 0 : -ENOMEM;
}

/* This does nothing if it is not mapped. */
void kcmping_sgl_unmap(struct kcmping_sgl *sgl)
{
	if (sgl->nr_mapped)
		ib_dma_unmap_sg(sgl->ibdev, sgl->pages, sgl->nr_pages, sgl->direction);
	sgl->nr_mapped = 0;
}

/* Describe the mapped data in @sges, which has room for one to a page. Return how many it took. */
u32 kcmping_sgl_gather(const struct kcmping_sgl *sgl, u32 lkey, struct ib_sge *sges)
{
	u32 i, skip = offset_in_page(sgl->data), left = sgl->len;
	struct scatterlist *sg;

	for_each_sg(sgl->pages, sg, sgl->nr_mapped, i) {
		sges[i] = (struct ib_sge) {
			.addr = sg_dma_address(sg) + skip,
			.length = min(left, sg_dma_len(sg) - skip),
			.lkey = lkey,
		};
		left -= sges[i].length;
		skip = 0;
	}
	return sgl->nr_mapped;
}
