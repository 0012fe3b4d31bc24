// SPDX-License-Identifier: GPL-2.0-only
/* A connection's queues, used one operation at a time. */

#include <err.h>
#include <poll.h>
#include <stdlib.h>

#include "peer.h"

#define SENDS		64
#define KICK_MS	100

enum { RECEIVE, OPERATION, KICK };

static void post_receive(struct link *link, unsigned int slot)
{
	struct ibv_sge sge = {
		.addr = (uintptr_t)link->memory.incoming[slot],
		.length = MESSAGE_SIZE,
		.lkey = link->mr->lkey,
	};
	struct ibv_recv_wr *bad, wr = { .wr_id = RECEIVE, .sg_list = &sge, .num_sge = 1 };

	if (ibv_post_recv(link->id->qp, &wr, &bad))
		link->closed = true;
}

/* Takes over @id, which has a device and an event channel of its own. */
struct link *link_create(struct rdma_cm_id *id)
{
	struct link *link = calloc(1, sizeof(*link));
	struct ibv_qp_init_attr attr = {
		.cap = { SENDS, RECEIVES, 1, 1 },
		.qp_type = IBV_QPT_RC,
		.sq_sig_all = 1,
	};

	if (!link)
		err(1, "calloc");
	link->id = id;
	link->pd = ibv_alloc_pd(id->verbs);
	link->channel = ibv_create_comp_channel(id->verbs);
	if (!link->pd || !link->channel)
		err(1, "cannot use the device");

	link->cq = ibv_create_cq(id->verbs, SENDS + RECEIVES, NULL, link->channel, 0);
	link->mr = ibv_reg_mr(link->pd, &link->memory, sizeof(link->memory),
			      IBV_ACCESS_LOCAL_WRITE);
	link->shared = ibv_reg_mr(link->pd, link->memory.buffer, BUFFER_SIZE,
				  IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ |
				  IBV_ACCESS_REMOTE_WRITE);
	attr.send_cq = link->cq;
	attr.recv_cq = link->cq;
	if (!link->cq || !link->mr || !link->shared || rdma_create_qp(id, link->pd, &attr))
		err(1, "cannot create the queues");

	for (unsigned int slot = 0; slot < RECEIVES; slot++)
		post_receive(link, slot);
	return link;
}

void link_destroy(struct link *link)
{
	struct rdma_event_channel *events = link->id->channel;

	rdma_disconnect(link->id);
	rdma_destroy_qp(link->id);
	rdma_destroy_id(link->id);
	rdma_destroy_event_channel(events);
	ibv_dereg_mr(link->shared);
	ibv_dereg_mr(link->mr);
	ibv_destroy_cq(link->cq);
	ibv_destroy_comp_channel(link->channel);
	ibv_dealloc_pd(link->pd);
	free(link);
}

static bool take_completions(struct link *link)
{
	bool any = false;
	struct ibv_wc wc;

	while (ibv_poll_cq(link->cq, 1, &wc) > 0) {
		any = true;
		if (wc.status)
			link->closed = true;
		if (wc.wr_id == RECEIVE && !wc.status)
			link->lengths[link->arrived++ % RECEIVES] = wc.byte_len;
		if (wc.wr_id == OPERATION) {
			link->status = wc.status;
			link->unfinished--;
		}
	}
	return any;
}

/* siw can overlook a message that arrives just as it accepts, until more follows. */
static void kick(struct link *link)
{
	struct ibv_send_wr *bad, wr = { .wr_id = KICK, .opcode = IBV_WR_RDMA_WRITE };

	if (link->active && !link->arrived &&
	    link->id->verbs->device->transport_type == IBV_TRANSPORT_IWARP)
		ibv_post_send(link->id->qp, &wr, &bad);
}

static void await_news(struct link *link)
{
	struct pollfd fds[] = {
		{ .fd = link->channel->fd, .events = POLLIN },
		{ .fd = link->id->channel->fd, .events = POLLIN },
	};
	struct rdma_cm_event *event;
	struct ibv_cq *cq;
	void *context;

	ibv_req_notify_cq(link->cq, 0);
	if (take_completions(link))
		return;
	if (!poll(fds, 2, KICK_MS))
		kick(link);

	if (fds[0].revents && !ibv_get_cq_event(link->channel, &cq, &context))
		ibv_ack_cq_events(cq, 1);
	if (fds[1].revents && !rdma_get_cm_event(link->id->channel, &event)) {
		link->closed |= event->event != RDMA_CM_EVENT_ESTABLISHED;
		rdma_ack_cm_event(event);
	}
	take_completions(link);
}

/* Post @wr with @bytes, which lie in link->memory. Return whether it succeeded. */
bool link_post(struct link *link, struct ibv_send_wr *wr, struct bytes bytes)
{
	struct ibv_sge sge = {
		.addr = (uintptr_t)bytes.data,
		.length = bytes.len,
		.lkey = link->mr->lkey,
	};
	struct ibv_send_wr *bad;

	wr->wr_id = OPERATION;
	wr->sg_list = &sge;
	wr->num_sge = !!bytes.len;
	if (link->closed || ibv_post_send(link->id->qp, wr, &bad))
		return false;

	link->unfinished++;
	while (link->unfinished && !link->closed)
		await_news(link);
	return !link->unfinished && !link->status;
}

/* Return false if the connection ends first. @message lasts until the next call. */
bool link_receive(struct link *link, struct bytes *message)
{
	unsigned int slot = link->taken % RECEIVES;

	while (link->taken == link->arrived && !link->closed)
		await_news(link);
	if (link->taken == link->arrived)
		return false;

	if (link->taken++)
		post_receive(link, (slot + RECEIVES - 1) % RECEIVES);
	*message = (struct bytes) { link->memory.incoming[slot], link->lengths[slot] };
	return true;
}
