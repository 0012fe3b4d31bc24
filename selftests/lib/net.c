// SPDX-License-Identifier: GPL-2.0-only
/* The network of net-setup.sh: its addresses, and ways to spoil it. */

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "link.h"
#include "net.h"

#define CLIENT_IP	"192.0.2.1"
#define SERVER_IP	"192.0.2.2"
#define ABSENT_IP	"192.0.2.77"
#define SILENT_IP	"192.0.2.78"
#define IWARP_IP	"198.51.100.1"
#define IWARP_SILENT_IP	"198.51.100.78"		/* a dummy interface swallows everything */

#define TABLE "ip kcmping_soak"

const char *const transport_names[] = { "rdma_cm", "ib_cm", "iwarp" };

static const struct {
	const char *name, *driver, *netdev;
} devices[NR_DEVICES] = {
	{ "rxe0", "rxe", "veth0" },
	{ "rxe1", "rxe", "veth1" },
	{ "siw0", "siw", "iw0" },
};

/*
 * An interface's group, an enum loss, picks the rule, so that changing it starts
 * no program. Only on input: rxe takes a drop on output for an error.
 */
static const char filter[] =
	"table " TABLE " { chain in { type filter hook input priority 0;"
	"ip daddr != { " CLIENT_IP ", " SERVER_IP ", " IWARP_IP " } accept;"
	"iifgroup 1 numgen random mod 100 < 2 drop;"
	"iifgroup 2 numgen random mod 100 < 20 drop;"
	"iifgroup 3 drop;"
	"iifgroup 4 meta length > 1000 drop; }; }";

static void unclaim(void)
{
	net_lose(LOSE_NONE);
	if (system("ip neighbour delete " SILENT_IP " dev veth0 && nft delete table " TABLE))
		error(0, 0, "the test network is not as it was");
}

/* Devices are about to be deleted, so make sure that they are the test network's. */
void net_claim(void)
{
	char path[128], alias[32];

	for (enum device i = 0; i < NR_DEVICES; i++) {
		snprintf(path, sizeof(path), "/sys/class/net/%s/ifalias", devices[i].netdev);
		if (!read_file(path, alias, sizeof(alias)) || strcmp(alias, "kcmping"))
			die("%s is not the test network's: run net-setup.sh first", devices[i].netdev);
	}

	shell("ip neighbour replace " SILENT_IP " dev veth0 lladdr 02:00:00:00:00:78 && nft '%s'",
	      filter);
	atexit(unclaim);
}

static const char *cm_name(enum transport transport)
{
	return transport_names[transport == IB_CM ? IB_CM : RDMA_CM];
}

void net_point_client(struct job *job, enum transport transport, enum peer peer, int port)
{
	job_set(job, "cm=%s port=%d", cm_name(transport), port);
	if (transport == IWARP)
		job_set(job, "address=%s", peer == SILENT ? IWARP_SILENT_IP : IWARP_IP);
	else
		job_set(job, "source=" CLIENT_IP " address=%s",
			peer == SILENT ? SILENT_IP : peer == ABSENT ? ABSENT_IP : SERVER_IP);
}

void net_point_server(struct job *job, enum transport transport, bool bound, int port)
{
	job_set(job, "role=server cm=%s port=%d", cm_name(transport), port);
	if (bound)
		job_set(job, "address=%s", transport == IWARP ? IWARP_IP : SERVER_IP);
}

/* The kernel completes TCP's handshake. Closing the socket resets those that wait. */
int net_open_mute(int port)
{
	struct sockaddr_in addr = { AF_INET, htons(port), { inet_addr(IWARP_IP) }, {} };
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), on = 1;

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(fd, (struct sockaddr *)&addr, sizeof(addr)) || listen(fd, SOMAXCONN))
		die_errno("cannot listen on TCP port %d", port);
	return fd;
}

void net_lose(enum loss loss)
{
	static const char *const netdevs[] = { "veth0", "veth1", "lo" };
	static enum loss current;
	char path[64];
	FILE *file;

	if (loss == current)
		return;
	current = loss;

	for (size_t i = 0; i < ARRAY_SIZE(netdevs); i++) {
		snprintf(path, sizeof(path), "/sys/class/net/%s/netdev_group", netdevs[i]);
		file = fopen(path, "we");
		if (!file || fprintf(file, "%d\n", loss) < 0 || fclose(file))
			die_errno("cannot write %s", path);
	}
}

/* Return how long it took. */
double net_remove(enum device device)
{
	watch(PATIENCE, "the removal of %s", devices[device].name);
	link_delete(devices[device].name);
	return unwatch();
}

void net_restore(enum device device)
{
	watch(PATIENCE, "the return of %s", devices[device].name);
	link_add(devices[device].name, devices[device].driver, devices[device].netdev);
	unwatch();
}
