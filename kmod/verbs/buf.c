// SPDX-License-Identifier: GPL-2.0-only
/* Buffers for test data. */

#include <linux/highmem.h>
#include <linux/vmalloc.h>

#include "base/status.h"
#include "verbs/buf.h"
#include "verbs/footprint.h"

/* A page's entries in vmalloc's array, the page table, the scatterlist and the MR's list. */
#define BYTES_PER_PAGE	128

/* The structures of a buffer and its MR. On 6.1 rxe's page list takes a whole page besides. */
#define BYTES_PER_BUF	(SZ_2K + PAGE_SIZE)

static u32 span_pages(u32 len, u32 offset)
{
	return DIV_ROUND_UP(offset + len, PAGE_SIZE);
}

/* The most that a buffer takes, with its MR. */
size_t kcmping_buf_footprint(u32 len, u32 offset)
{
	size_t nr_pages = span_pages(len, offset);
	size_t shadow = IS_ENABLED(CONFIG_KASAN) ? PAGE_SIZE / 8 : 0;

	return nr_pages * (PAGE_SIZE + shadow) +
	       (nr_pages * BYTES_PER_PAGE + BYTES_PER_BUF) * KCMPING_SLAB_FACTOR;
}

/* The data must not come from the slab allocator, as siw passes its pages to TCP by reference. */
static void *alloc_data(u32 nr_pages, int node)
{
	struct page *page;

	if (nr_pages > 1)
		return vzalloc_node(nr_pages << PAGE_SHIFT, node);

	page = alloc_pages_node(node, GFP_KERNEL | __GFP_ZERO, 0);
	return page ? page_address(page) : NULL;
}

static void free_data(void *base)
{
	if (is_vmalloc_addr(base))
		vfree(base);
	else
		free_page((unsigned long)base);
}

static int map_pages(struct kcmping_buf *buf, u32 nr_pages)
{
	u8 *at = buf->data, *end = buf->data + buf->len;
	struct scatterlist *sg;
	int i, ret;

	ret = sg_alloc_table(&buf->pages, nr_pages, GFP_KERNEL);
	if (ret)
		return ret;

	for_each_sgtable_sg(&buf->pages, sg, i) {
		struct page *page = is_vmalloc_addr(at) ? vmalloc_to_page(at) : virt_to_page(at);
		u32 len = min_t(size_t, end - at, PAGE_SIZE - offset_in_page(at));

		sg_set_page(sg, page, len, offset_in_page(at));
		at += len;
	}

	ret = ib_dma_map_sgtable_attrs(buf->ibdev, &buf->pages, DMA_BIDIRECTIONAL, 0);
	if (ret)
		sg_free_table(&buf->pages);
	return ret;
}

static void unmap_pages(struct kcmping_buf *buf)
{
	ib_dma_unmap_sgtable_attrs(buf->ibdev, &buf->pages, DMA_BIDIRECTIONAL, 0);
	sg_free_table(&buf->pages);
}

/* A buffer that gets an MR cannot be used until kcmping_sq_register(). */
struct kcmping_buf *kcmping_buf_create(const struct kcmping_port *port, struct ib_pd *pd,
				       const struct kcmping_buf_attr *attr)
{
	u32 nr_pages = span_pages(attr->len, attr->offset);
	int node = ibdev_to_node(pd->device);
	struct kcmping_buf *buf;
	int ret = -ENOMEM;

	buf = kzalloc_node(sizeof(*buf), GFP_KERNEL, node);
	if (!buf)
		return ERR_PTR(ret);

	buf->base = alloc_data(nr_pages, node);
	if (!buf->base)
		goto free_buf;
	buf->data = buf->base + attr->offset;
	buf->len = attr->len;
	buf->access = attr->access | IB_ACCESS_LOCAL_WRITE;
	buf->ibdev = pd->device;
	buf->mr_page_size = port->mr_page_size;

	ret = map_pages(buf, nr_pages);
	if (ret)
		goto free_data;
	buf->addr = sg_dma_address(buf->pages.sgl);
	buf->lkey = pd->local_dma_lkey;

	if (attr->needs_mr || attr->access || nr_pages > 1) {
		buf->mr = ib_alloc_mr(pd, IB_MR_TYPE_MEM_REG, nr_pages);
		ret = PTR_ERR_OR_ZERO(buf->mr);
		if (ret)
			goto unmap_pages;
	}

	kcmping_live_inc(KCMPING_LIVE_BUFFERS);
	return buf;

unmap_pages:
	unmap_pages(buf);
free_data:
	free_data(buf->base);
free_buf:
	kfree(buf);
	return ERR_PTR(ret);
}

/* The QP must be gone, or never have been given this buffer. */
void kcmping_buf_destroy(struct kcmping_buf *buf)
{
	if (buf->mr)
		ib_dereg_mr(buf->mr);
	unmap_pages(buf);
	free_data(buf->base);
	kfree(buf);
	kcmping_live_dec(KCMPING_LIVE_BUFFERS);
}

/* The CPU's half of a fast registration: a new page list and a new key. */
int kcmping_buf_rekey(struct kcmping_buf *buf)
{
	int mapped = ib_map_mr_sg(buf->mr, buf->pages.sgl, buf->pages.nents, NULL,
				  buf->mr_page_size);

	if (mapped != buf->pages.nents)
		return mapped < 0 ? mapped : -EINVAL;

	ib_update_fast_reg_key(buf->mr, ib_inc_rkey(buf->mr->rkey));
	buf->addr = buf->mr->iova;
	buf->lkey = buf->mr->lkey;
	buf->rkey = buf->mr->rkey;
	return 0;
}

void kcmping_buf_for_cpu(struct kcmping_buf *buf)
{
	if (!ib_uses_virt_dma(buf->ibdev))
		dma_sync_sgtable_for_cpu(buf->ibdev->dma_device, &buf->pages, DMA_BIDIRECTIONAL);
	if (is_vmalloc_addr(buf->base))
		invalidate_kernel_vmap_range(buf->data, buf->len);
}

void kcmping_buf_for_device(struct kcmping_buf *buf)
{
	if (is_vmalloc_addr(buf->base))
		flush_kernel_vmap_range(buf->data, buf->len);
	if (!ib_uses_virt_dma(buf->ibdev))
		dma_sync_sgtable_for_device(buf->ibdev->dma_device, &buf->pages,
					    DMA_BIDIRECTIONAL);
}
