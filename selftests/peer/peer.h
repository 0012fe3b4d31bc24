/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef PEER_H
#define PEER_H

#include <rdma/rdma_cma.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BUFFER_SIZE	(16 * 1024)
#define MESSAGE_SIZE	1024
#define RECEIVES	16

struct bytes {
	uint8_t *data;
	size_t len;
};

/* One connection. Any failure other than the other end's doing ends the program. */
struct link {
	struct link *earlier;		/* the next of those that are open */
	struct rdma_cm_id *id;
	struct ibv_comp_channel *channel;
	struct ibv_cq *cq;
	struct ibv_pd *pd;
	struct ibv_mr *mr;		/* covers memory */
	struct ibv_mr *shared;		/* covers memory.buffer, for the other end */

	bool active;
	bool closed;
	unsigned int arrived;
	unsigned int taken;
	uint32_t lengths[RECEIVES];
	unsigned int unfinished;
	enum ibv_wc_status status;	/* of the latest operation */

	struct {
		uint8_t buffer[BUFFER_SIZE];
		uint8_t outgoing[2 * MESSAGE_SIZE];
		uint8_t incoming[RECEIVES][MESSAGE_SIZE];
	} memory;
};

/* bytes.c */
struct bytes bytes_parse(char *text, uint8_t *data, size_t size);
void bytes_print(struct bytes bytes);
void bytes_print_runs(struct bytes bytes);

/* link.c */
struct link *link_create(struct rdma_cm_id *id);
void link_destroy(struct link *link);
bool link_post(struct link *link, struct ibv_send_wr *wr, struct bytes bytes);
bool link_receive(struct link *link, struct bytes *message);

#endif
