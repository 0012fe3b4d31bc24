/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LIB_NET_H
#define LIB_NET_H

#include "job.h"

/* How a job connects. iWARP is rdma_cm on siw, and the others are on rxe. */
enum transport { RDMA_CM, IB_CM, IWARP, NR_TRANSPORTS };

enum device { RXE0, RXE1, SIW0, NR_DEVICES };

/* What a client is pointed at. */
enum peer {
	LISTENER,	/* the server's address */
	ABSENT,		/* a host that does not answer ARP; not on iWARP */
	SILENT,		/* a host that answers nothing else */
	MUTE,		/* a TCP socket that sends no MPA reply; only on iWARP */
};

/* Which packets are dropped. */
enum loss { LOSE_NONE, LOSE_FEW, LOSE_MANY, LOSE_ALL, LOSE_LARGE };

extern const char *const transport_names[NR_TRANSPORTS];

void net_claim(void);
void net_point_client(struct job *job, enum transport transport, enum peer peer, int port);
void net_point_server(struct job *job, enum transport transport, bool bound, int port);
int net_open_mute(int port);

void net_lose(enum loss loss);
double net_remove(enum device device);
void net_restore(enum device device);

#endif
