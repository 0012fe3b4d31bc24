/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_SGL_H
#define KCMPING_VERBS_SGL_H

#include <linux/scatterlist.h>
#include <rdma/ib_verbs.h>

/*
 * The data of one I/O: zeroed, scattered pages, which the device can reach only between a
 * map and an unmap. The CPU may touch them only outside that. With an MR, it takes no more
 * memory than a struct kcmping_buf.
 */
struct kcmping_sgl {
	u8 *data;
	u32 len;
	struct scatterlist *pages;
	u32 nr_pages;
	u32 nr_mapped;		/* DMA segments; 0 while it is not mapped */
	enum dma_data_direction direction;

	struct ib_device *ibdev;
	void *base;
};

int kcmping_sgl_init(struct kcmping_sgl *sgl, struct ib_device *ibdev, u32 len, u32 offset);
void kcmping_sgl_destroy(struct kcmping_sgl *sgl);

int kcmping_sgl_map(struct kcmping_sgl *sgl, enum dma_data_direction direction);
void kcmping_sgl_unmap(struct kcmping_sgl *sgl);
u32 kcmping_sgl_gather(const struct kcmping_sgl *sgl, u32 lkey, struct ib_sge *sges);

#endif
