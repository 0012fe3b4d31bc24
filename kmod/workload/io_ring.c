// SPDX-License-Identifier: GPL-2.0-only
/* The buffers that commands and responses are received into, with any data that they carry. */

#include "workload/io_queue.h"

/* A body is this many neighbouring message buffers, which are always in one page. */
#define MSGS_PER_BODY (KCMPING_MAX_CAPSULE / KCMPING_MSG_SIZE)

static u32 nr_heads(const struct kcmping_io_shape *shape)
{
	return !shape->data_len || shape->splits_receives ? shape->receives : 0;
}

static u32 nr_body_msgs(const struct kcmping_io_shape *shape)
{
	return shape->data_len ? shape->receives * MSGS_PER_BODY : 0;
}

u64 kcmping_io_ring_footprint(const struct kcmping_io_shape *shape)
{
	struct kcmping_io_ring *ring;

	return kcmping_heap_bytes(struct_size(ring, recvs, shape->receives)) +
	       kcmping_msg_bufs_footprint(nr_heads(shape)) +
	       kcmping_msg_bufs_footprint(nr_body_msgs(shape));
}

static const void *describe(struct ib_sge *sge, const struct kcmping_msg_bufs *msgs, u32 index,
			    u32 len, const struct ib_pd *pd)
{
	*sge = (struct ib_sge) {
		.addr = kcmping_msg_addr(msgs, index),
		.length = len,
		.lkey = pd->local_dma_lkey,
	};
	return kcmping_msg_data(msgs, index);
}

static void lay_out(struct kcmping_io_ring *ring, u32 i, const struct kcmping_io_shape *shape,
		    const struct ib_pd *pd)
{
	struct kcmping_io_recv *recv = &ring->recvs[i];

	if (!nr_heads(shape)) {
		recv->head = describe(recv->sges, &ring->bodies, i * MSGS_PER_BODY,
				      shape->head_len + shape->data_len, pd);
		recv->data = recv->head + shape->head_len;
		return;
	}

	recv->head = describe(recv->sges, &ring->heads, i, shape->head_len, pd);
	if (shape->data_len)
		recv->data = describe(recv->sges + 1, &ring->bodies, i * MSGS_PER_BODY,
				      shape->data_len, pd);
}

struct kcmping_io_ring *kcmping_io_ring_create(const struct kcmping_io_shape *shape,
					       struct ib_pd *pd,
					       void (*done)(struct ib_cq *cq, struct ib_wc *wc))
{
	struct kcmping_io_ring *ring;
	int ret;
	u32 i;

	ring = kvzalloc(struct_size(ring, recvs, shape->receives), GFP_KERNEL);
	if (!ring)
		return ERR_PTR(-ENOMEM);

	ret = kcmping_msg_bufs_init(&ring->heads, pd->device, nr_heads(shape), DMA_FROM_DEVICE) ?:
	      kcmping_msg_bufs_init(&ring->bodies, pd->device, nr_body_msgs(shape),
				    DMA_FROM_DEVICE);
	if (ret) {
		kcmping_io_ring_destroy(ring);
		return ERR_PTR(ret);
	}

	ring->count = shape->receives;
	ring->nr_sges = 1 + shape->splits_receives;
	for (i = 0; i < ring->count; i++) {
		ring->recvs[i].cqe.done = done;
		ring->recvs[i].ring = ring;
		lay_out(ring, i, shape, pd);
	}
	return ring;
}

void kcmping_io_ring_destroy(struct kcmping_io_ring *ring)
{
	kcmping_msg_bufs_destroy(&ring->bodies);
	kcmping_msg_bufs_destroy(&ring->heads);
	kvfree(ring);
}

static void sync(const struct kcmping_io_recv *recv, bool for_cpu)
{
	struct ib_device *ibdev = recv->ring->heads.ibdev;
	u32 i, len, left = recv->synced;

	for (i = 0; left && i < recv->ring->nr_sges; i++, left -= len) {
		len = min(left, recv->sges[i].length);
		if (for_cpu)
			ib_dma_sync_single_for_cpu(ibdev, recv->sges[i].addr, len, DMA_FROM_DEVICE);
		else
			ib_dma_sync_single_for_device(ibdev, recv->sges[i].addr, len,
						      DMA_FROM_DEVICE);
	}
}

/* Let the CPU read up to @wanted bytes of what has arrived. */
void kcmping_io_recv_open(struct kcmping_io_recv *recv, const struct ib_wc *wc, u32 wanted)
{
	/* A WRITE with immediate data uses up a receive, and puts nothing in it. */
	recv->len = wc->opcode == IB_WC_RECV ? wc->byte_len : 0;
	recv->synced = min(recv->len, wanted);
	sync(recv, true);
}

/* Give it back to the device, and fill in @wr to post it. */
void kcmping_io_recv_prepare(struct kcmping_io_recv *recv, struct ib_recv_wr *wr)
{
	sync(recv, false);
	recv->synced = 0;
	*wr = (struct ib_recv_wr) {
		.wr_cqe = &recv->cqe,
		.sg_list = recv->sges,
		.num_sge = recv->ring->nr_sges,
	};
}
