/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between kernels. Kbuild finds each feature in the headers. */
#ifndef SOFTIB_COMPAT_H
#define SOFTIB_COMPAT_H

#include <linux/dma-direct.h>
#include <rdma/ib_verbs.h>

#ifdef SOFTIB_HAVE_WIDE_PORT
#define softib_port_t		u32
#else
#define softib_port_t		u8
#endif

#ifdef SOFTIB_HAVE_CQ_BUNDLE
#define SOFTIB_CQ_UDATA		uverbs_attr_bundle
#else
#define SOFTIB_CQ_UDATA		ib_udata
#endif

#ifndef SOFTIB_HAVE_KERNEL_CAPS
#define kernel_cap_flags	device_cap_flags
#define IBK_LOCAL_DMA_LKEY	IB_DEVICE_LOCAL_DMA_LKEY
#endif

#ifndef SOFTIB_HAVE_STANDARD_BITS
#define IB_QP_ATTR_STANDARD_BITS GENMASK(20, 0)
#endif

/* The older operation is also called for the device as a whole, with a port of 0. */
#ifndef SOFTIB_HAVE_PORT_STATS
#define alloc_hw_port_stats	alloc_hw_stats
#endif

#ifndef SOFTIB_HAVE_STAT_DESC
struct rdma_stat_desc {
	const char *name;
};

#define rdma_alloc_hw_stats_struct(descs, count, lifespan) \
	rdma_alloc_hw_stats_struct(&(descs)->name, count, lifespan)
#endif

/* These numbers are ABI. */
#ifndef SOFTIB_HAVE_IRDMA
#define RDMA_DRIVER_IRDMA	RDMA_DRIVER_I40IW
#endif
#ifndef SOFTIB_HAVE_ERDMA
#define RDMA_DRIVER_ERDMA	19
#endif
#ifndef SOFTIB_HAVE_MANA
#define RDMA_DRIVER_MANA	20
#endif

static inline void softib_finish_dma_region(struct bus_dma_region *region)
{
#ifdef SOFTIB_HAVE_RANGE_OFFSET
	region->offset = region->cpu_start - region->dma_start;
#endif
}

/* compat.c: the operations whose form has changed. */
extern const struct ib_device_ops softib_compat_ops;

#endif /* SOFTIB_COMPAT_H */
