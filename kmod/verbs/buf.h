/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_BUF_H
#define KCMPING_VERBS_BUF_H

#include <linux/scatterlist.h>

#include "verbs/port.h"

/*
 * Test data: zeroed, scattered pages, mapped for the CPU and the device, and
 * covered by at most one MR. A key reaches those @len bytes, and any zeroes
 * before them that the port's mr_align takes in.
 */
struct kcmping_buf {
	u8 *data;
	u32 len;

	/* For work requests. With an MR, they change at each registration. */
	u64 addr;
	u32 lkey;
	u32 rkey;

	struct ib_mr *mr;
	int access;
	bool valid;		/* the MR is registered, or will be by a queued request */

	struct ib_device *ibdev;
	u32 mr_page_size;
	u32 lead;		/* how many zeroes that is */
	void *base;
	struct scatterlist *pages;	/* the MR's part of each, with its DMA address */
	u32 nr_pages;
	struct list_head node;
};

struct kcmping_buf_attr {
	u32 len;
	u32 offset;		/* in the first page */
	int access;		/* IB_ACCESS_REMOTE_* */
	bool needs_mr;		/* even if the PD's own key would do */
};

struct kcmping_buf *kcmping_buf_create(const struct kcmping_port *port, struct ib_pd *pd,
				       const struct kcmping_buf_attr *attr);
void kcmping_buf_destroy(struct kcmping_buf *buf);
int kcmping_buf_rekey(struct kcmping_buf *buf);
size_t kcmping_buf_footprint(u32 len, u32 offset);
size_t kcmping_mr_footprint(u32 nr_pages);

static inline u32 kcmping_span_pages(u32 len, u32 offset)
{
	return DIV_ROUND_UP(offset + len, PAGE_SIZE);
}

/* The pages behind test data. */
void *kcmping_data_alloc(u32 nr_pages, int node);
void kcmping_data_free(void *base);
struct page *kcmping_data_page(const void *at);

/*
 * Call the first before reading bytes that the device has written, and the second once the
 * CPU has finished with bytes that it has read or written. Behind a bounce buffer each is
 * a copy, so the second would undo a WRITE that lands in those bytes meanwhile.
 */
void kcmping_buf_for_cpu(struct kcmping_buf *buf, u32 offset, u32 len);
void kcmping_buf_for_device(struct kcmping_buf *buf, u32 offset, u32 len);

#endif
