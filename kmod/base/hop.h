/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_BASE_HOP_H
#define KCMPING_BASE_HOP_H

#include <linux/if.h>

#include "base/addr.h"

/* For IPv4, an interface with no route to the peer is tried as if the peer were on its link. */
#define KCMPING_HOP_ASSUMED	(-1)

/* How a packet would leave this host. Names are safe to print. */
struct kcmping_hop {
	union kcmping_addr source;
	int ifindex;		/* for a peer on this host, the interface that has its address */
	char name[IFNAMSIZ];
	int prefix_len;		/* of the route, or KCMPING_HOP_ASSUMED */
	bool local;
	bool routed;		/* through a gateway */
	bool infiniband;
	bool has_link;
};

int kcmping_hop_find(struct kcmping_hop *hop, const union kcmping_addr *source,
		     const union kcmping_addr *peer, int ifindex);

#endif
