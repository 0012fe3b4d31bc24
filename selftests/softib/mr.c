// SPDX-License-Identifier: GPL-2.0-only
/* Memory regions, and the only way to memory: buffers that have been checked against them. */

#include "softib.h"

/* A key is an MR's number, and below it a byte of the consumer's choosing. */
#define KEY_SHIFT	8

struct softib_mr {
	struct ib_mr ibmr;
	struct softib_region region;
	bool valid;
	u32 max_pages;		/* 0 for a DMA MR, which covers all memory */
	u32 nr_mapped;
	u64 *mapped;		/* by ib_map_mr_sg(), for the next registration */
	u64 pages[];		/* of this registration; mapped follows them */
};

#define to_mr(p)	container_of(p, struct softib_mr, ibmr)

static struct ib_mr *create_mr(struct ib_pd *pd, u32 max_pages, u32 access)
{
	struct softib_adapter *adapter = to_adapter(pd->device);
	struct softib_mr *mr = kvzalloc(struct_size(mr, pages, 2 * max_pages), GFP_KERNEL);
	u32 number;
	int ret;

	if (!mr)
		return ERR_PTR(-ENOMEM);

	mr->ibmr.pd = pd;
	mr->max_pages = max_pages;
	mr->mapped = mr->pages + max_pages;
	ret = xa_alloc_cyclic(&adapter->mrs, &number, mr, XA_LIMIT(1, SOFTIB_MAX_ID),
			      &adapter->next_mr, GFP_KERNEL);
	if (ret < 0) {
		kvfree(mr);
		return ERR_PTR(ret);
	}

	mr->ibmr.lkey = number << KEY_SHIFT;
	mr->ibmr.rkey = mr->ibmr.lkey;
	spin_lock_irq(&softib_lock);
	mr->region.key = mr->ibmr.lkey;
	mr->region.access = access;
	mr->valid = !max_pages;
	spin_unlock_irq(&softib_lock);
	return &mr->ibmr;
}

struct ib_mr *softib_get_dma_mr(struct ib_pd *pd, int access)
{
	return create_mr(pd, 0, access);
}

struct ib_mr *softib_alloc_mr(struct ib_pd *pd, enum ib_mr_type type, u32 max_pages)
{
	if (type != IB_MR_TYPE_MEM_REG || !max_pages || max_pages > SOFTIB_MAX_MR_PAGES)
		return ERR_PTR(-EINVAL);
	return create_mr(pd, max_pages, 0);
}

int softib_dereg_mr(struct ib_mr *ibmr, struct ib_udata *udata)
{
	struct softib_mr *mr = to_mr(ibmr);

	xa_erase(&to_adapter(ibmr->device)->mrs, ibmr->lkey >> KEY_SHIFT);
	/* Wait out a copy that has already found it. */
	spin_lock_irq(&softib_lock);
	spin_unlock_irq(&softib_lock);
	kvfree(mr);
	return 0;
}

static int map_page(struct ib_mr *ibmr, u64 addr)
{
	struct softib_mr *mr = to_mr(ibmr);

	if (mr->nr_mapped == mr->max_pages)
		return -ENOMEM;
	mr->mapped[mr->nr_mapped++] = addr;
	return 0;
}

int softib_map_mr_sg(struct ib_mr *ibmr, struct scatterlist *sg, int nents, unsigned int *offset)
{
	if (ibmr->page_size != PAGE_SIZE)
		return -EINVAL;

	to_mr(ibmr)->nr_mapped = 0;
	return ib_sg_to_pages(ibmr, sg, nents, offset, map_page);
}

static struct softib_mr *find_mr(struct softib_qp *qp, u32 key)
{
	struct softib_mr *mr = xa_load(&softib_qp_adapter(qp)->mrs, key >> KEY_SHIFT);

	lockdep_assert_held(&softib_lock);

	return mr && mr->ibmr.pd == qp->ibqp.pd ? mr : NULL;
}

/* An MR has to be invalidated before it is registered again. */
bool softib_mr_register(struct softib_qp *qp, const struct softib_region *region)
{
	u64 nr_pages = DIV_ROUND_UP(offset_in_page(region->iova) + region->length, PAGE_SIZE);
	struct softib_mr *mr = find_mr(qp, region->key);

	if (!mr || mr->valid || nr_pages > mr->max_pages)
		return false;
	if ((region->access & (IB_ACCESS_REMOTE_WRITE | IB_ACCESS_REMOTE_ATOMIC)) &&
	    !(region->access & IB_ACCESS_LOCAL_WRITE))
		return false;

	memcpy(mr->pages, mr->mapped, nr_pages * sizeof(*mr->pages));
	mr->region = *region;
	mr->valid = true;
	return true;
}

bool softib_mr_invalidate(struct softib_qp *qp, u32 key)
{
	struct softib_mr *mr = find_mr(qp, key);

	if (!mr || !mr->max_pages || mr->region.key != key)
		return false;

	mr->valid = false;
	return true;
}

static bool permits(const struct softib_mr *mr, const struct ib_sge *sge, u32 access)
{
	const struct softib_region *region = &mr->region;

	if (!mr->valid || region->key != sge->lkey || (access & ~region->access))
		return false;
	return !mr->max_pages ||
	       (sge->addr >= region->iova && sge->length <= region->length &&
		sge->addr - region->iova <= region->length - sge->length);
}

/* Fails unless @qp has @access to every byte. What is empty needs no key. */
bool softib_buffer_from_sges(struct softib_buffer *buffer, struct softib_qp *qp,
			     const struct ib_sge *sges, u32 num_sge, u32 access)
{
	const struct ib_sge *sge;

	buffer->length = 0;
	buffer->nr_spans = 0;
	for (sge = sges; sge < sges + num_sge; sge++) {
		const struct softib_mr *mr;

		if (!sge->length)
			continue;
		mr = find_mr(qp, sge->lkey);
		if (!mr || !permits(mr, sge, access))
			return false;

		buffer->length += sge->length;
		buffer->spans[buffer->nr_spans++] = (struct softib_span) {
			.mr = mr->max_pages ? mr : NULL,
			.addr = sge->addr,
			.length = sge->length,
		};
	}
	return true;
}

void softib_buffer_from_memory(struct softib_buffer *buffer, void *data, u32 length)
{
	buffer->length = length;
	buffer->nr_spans = 1;
	buffer->spans[0] = (struct softib_span) { .addr = (uintptr_t)data, .length = length };
}

/* The byte at @offset, which must exist. *@length is cut to what is contiguous from there. */
void *softib_buffer_at(const struct softib_buffer *buffer, u32 offset, u32 *length)
{
	const struct softib_span *span = buffer->spans;
	u64 addr;

	for (; offset >= span->length; span++)
		offset -= span->length;
	addr = span->addr + offset;
	*length = min(*length, span->length - offset);

	if (span->mr) {
		u64 page = (addr >> PAGE_SHIFT) - (span->mr->region.iova >> PAGE_SHIFT);

		*length = min_t(u32, *length, PAGE_SIZE - offset_in_page(addr));
		addr = span->mr->pages[page] + offset_in_page(addr);
	}
	return (void *)(uintptr_t)addr;
}

void softib_buffer_copy(const struct softib_buffer *to, u32 to_offset,
			const struct softib_buffer *from, u32 from_offset, u32 length)
{
	u32 done, run;

	for (done = 0; done < length; done += run) {
		const u8 *source;
		u8 *target;

		run = length - done;
		source = softib_buffer_at(from, from_offset + done, &run);
		target = softib_buffer_at(to, to_offset + done, &run);
		memcpy(target, source, run - 1);
		/* Consumers watch a WRITE's last byte to learn that the rest has landed. */
		smp_store_release(&target[run - 1], source[run - 1]);
	}
}
