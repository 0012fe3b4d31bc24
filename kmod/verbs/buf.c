// SPDX-License-Identifier: GPL-2.0-only
/* Buffers for test data. */

#include <linux/highmem.h>
#include <linux/vmalloc.h>

#include "base/status.h"
#include "verbs/buf.h"
#include "verbs/dma.h"
#include "verbs/footprint.h"

/* A page's entries in vmalloc's array, the page table, the scatterlist and the MR's list. */
#define BYTES_PER_PAGE	(PAGE_SIZE / 32)

/* The structures of a buffer and its MR. On 6.1 rxe's page list takes a whole page besides. */
#define BYTES_PER_BUF	(SZ_2K + PAGE_SIZE)

/* The most that an MR for @nr_pages takes, with what describes those pages. */
size_t kcmping_mr_footprint(u32 nr_pages)
{
	return ((size_t)nr_pages * BYTES_PER_PAGE + BYTES_PER_BUF) * KCMPING_SLAB_FACTOR;
}

/* The most that a buffer takes, with its MR. */
size_t kcmping_buf_footprint(u32 len, u32 offset)
{
	size_t nr_pages = kcmping_span_pages(len, offset);
	size_t shadow = IS_ENABLED(CONFIG_KASAN) ? PAGE_SIZE / 8 : 0;

	return nr_pages * (PAGE_SIZE + shadow) + kcmping_mr_footprint(nr_pages);
}

/* The data must not come from the slab allocator, as siw passes its pages to TCP by reference. */
void *kcmping_data_alloc(u32 nr_pages, int node)
{
	struct page *page;

	if (nr_pages > 1)
		return vzalloc_node(nr_pages << PAGE_SHIFT, node);

	page = alloc_pages_node(node, GFP_KERNEL | __GFP_ZERO, 0);
	return page ? page_address(page) : NULL;
}

void kcmping_data_free(void *base)
{
	if (is_vmalloc_addr(base))
		vfree(base);
	else
		free_page((unsigned long)base);
}

struct page *kcmping_data_page(const void *at)
{
	return is_vmalloc_addr(at) ? vmalloc_to_page(at) : virt_to_page(at);
}

/* Where the device sees the start of a page. */
static u64 page_addr(const struct scatterlist *sg)
{
	return sg_dma_address(sg) - sg->offset;
}

static int map_page(struct kcmping_buf *buf, struct scatterlist *sg, u8 *at, u32 len)
{
	struct page *page = kcmping_data_page(at);
	u64 addr;
	int ret = kcmping_map_page(buf->ibdev, page, DMA_BIDIRECTIONAL, &addr);

	if (ret)
		return ret;

	sg_set_page(sg, page, len, offset_in_page(at));
	sg_dma_address(sg) = addr + sg->offset;
	sg_dma_len(sg) = len;
	buf->nr_pages++;
	return 0;
}

/*
 * Each page has a mapping of its own, since the DMA API syncs a scatterlist only as a
 * whole. This is to be undone even if it fails.
 */
static int map_pages(struct kcmping_buf *buf, u32 nr_pages)
{
	u8 *at = buf->data - buf->lead, *end = buf->data + buf->len;
	int ret = 0;

	buf->pages = kvmalloc_array(nr_pages, sizeof(*buf->pages), GFP_KERNEL);
	if (!buf->pages)
		return -ENOMEM;

	sg_init_table(buf->pages, nr_pages);
	while (!ret && at < end) {
		u32 len = min_t(size_t, end - at, PAGE_SIZE - offset_in_page(at));

		ret = map_page(buf, &buf->pages[buf->nr_pages], at, len);
		at += len;
	}
	return ret;
}

static void unmap_pages(struct kcmping_buf *buf)
{
	u32 i;

	for (i = 0; i < buf->nr_pages; i++)
		kcmping_unmap_page(buf->ibdev, page_addr(&buf->pages[i]), DMA_BIDIRECTIONAL);
	kvfree(buf->pages);
}

static int alloc_mr(struct kcmping_buf *buf, struct ib_pd *pd)
{
	u32 offset = buf->addr & (buf->mr_page_size - 1);

	buf->mr = ib_alloc_mr(pd, IB_MR_TYPE_MEM_REG,
			      DIV_ROUND_UP(offset + buf->len, buf->mr_page_size));
	if (IS_ERR(buf->mr))
		return PTR_ERR(buf->mr);

	buf->rkey = buf->mr->rkey;
	return 0;
}

/* A buffer that gets an MR cannot be used until kcmping_sq_register(). */
struct kcmping_buf *kcmping_buf_create(const struct kcmping_port *port, struct ib_pd *pd,
				       const struct kcmping_buf_attr *attr)
{
	u32 nr_pages = kcmping_span_pages(attr->len, attr->offset);
	int node = ibdev_to_node(pd->device);
	struct kcmping_buf *buf;
	int ret = -ENOMEM;

	buf = kzalloc_node(sizeof(*buf), GFP_KERNEL, node);
	if (!buf)
		return ERR_PTR(ret);

	buf->base = kcmping_data_alloc(nr_pages, node);
	if (!buf->base)
		goto free_buf;
	buf->data = buf->base + attr->offset;
	buf->len = attr->len;
	buf->access = attr->access | IB_ACCESS_LOCAL_WRITE;
	buf->ibdev = pd->device;
	buf->mr_page_size = port->mr_page_size;
	buf->lead = attr->offset % port->mr_align;

	ret = map_pages(buf, nr_pages);
	if (ret)
		goto unmap_pages;
	buf->addr = sg_dma_address(buf->pages) + buf->lead;
	buf->lkey = pd->local_dma_lkey;

	if (attr->needs_mr || attr->access || nr_pages > 1) {
		ret = alloc_mr(buf, pd);
		if (ret)
			goto unmap_pages;
	}

	kcmping_live_inc(KCMPING_LIVE_BUFFERS);
	return buf;

unmap_pages:
	unmap_pages(buf);
	kcmping_data_free(buf->base);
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
	kcmping_data_free(buf->base);
	kfree(buf);
	kcmping_live_dec(KCMPING_LIVE_BUFFERS);
}

/* The CPU's half of a fast registration: a new page list and a new key. */
int kcmping_buf_rekey(struct kcmping_buf *buf)
{
	int mapped = ib_map_mr_sg(buf->mr, buf->pages, buf->nr_pages, NULL, buf->mr_page_size);

	if (mapped != buf->nr_pages)
		return mapped < 0 ? mapped : -EINVAL;

	ib_update_fast_reg_key(buf->mr, ib_inc_rkey(buf->mr->rkey));
	buf->addr = buf->mr->iova + buf->lead;
	buf->lkey = buf->mr->lkey;
	buf->rkey = buf->mr->rkey;
	return 0;
}

static void sync_pages(struct kcmping_buf *buf, u32 offset, u32 len, bool for_cpu)
{
	u32 at = offset_in_page(buf->data) + offset, end = at + len;

	while (at < end) {
		u64 addr = page_addr(&buf->pages[at >> PAGE_SHIFT]) + offset_in_page(at);
		u32 part = min_t(u32, end - at, PAGE_SIZE - offset_in_page(at));

		if (for_cpu)
			ib_dma_sync_single_for_cpu(buf->ibdev, addr, part, DMA_BIDIRECTIONAL);
		else
			ib_dma_sync_single_for_device(buf->ibdev, addr, part, DMA_BIDIRECTIONAL);
		at += part;
	}
}

void kcmping_buf_for_cpu(struct kcmping_buf *buf, u32 offset, u32 len)
{
	sync_pages(buf, offset, len, true);
	if (is_vmalloc_addr(buf->base))
		invalidate_kernel_vmap_range(buf->data + offset, len);
}

void kcmping_buf_for_device(struct kcmping_buf *buf, u32 offset, u32 len)
{
	if (is_vmalloc_addr(buf->base))
		flush_kernel_vmap_range(buf->data + offset, len);
	sync_pages(buf, offset, len, false);
}
