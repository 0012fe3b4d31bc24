// SPDX-License-Identifier: GPL-2.0-only
/*
 * Faults in the kernel, without kcmping, as requests meet a listener that closes.
 *
 * On rxe (192.0.2.2), KASAN reports a use after free in cma_ib_req_handler(). That takes
 * no reference to the listener that it looks up, and relies on ib_destroy_cm_id() to
 * wait for it. A listener that is shared does not wait.
 *
 * On siw (198.51.100.1), cm_work_handler() drops a request without rejecting or
 * freeing it, so its client times out. And a socket that is still in its handshake
 * keeps a pointer to the freed listener, which siw_cm_llp_error_report() follows.
 *
 *	cc -o build/closing-listener selftests/kernel-faults/closing-listener.c -lrdmacm
 *	scripts/vm --kernel debug -- build/closing-listener ADDRESS
 */

#define _GNU_SOURCE
#include <errno.h>
#include <error.h>
#include <netdb.h>
#include <rdma/rdma_cma.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define check(condition) ((condition) ? (void)0 : error(2, errno, "%s", #condition))

#define SECONDS 30

static struct rdma_event_channel *channel;

static struct sockaddr *address(const char *host)
{
	struct addrinfo *info;

	check(!getaddrinfo(host, "7000", NULL, &info));
	return info->ai_addr;
}

static struct rdma_cm_id *listen_on(struct sockaddr *local)
{
	struct rdma_cm_id *id;

	check(!rdma_create_id(channel, &id, NULL, RDMA_PS_TCP));
	check(!rdma_bind_addr(id, local) && !rdma_listen(id, 8));
	return id;
}

/* With no channel, each call waits for its event. The last gets a reject. */
static void knock(struct sockaddr *server)
{
	struct ibv_qp_init_attr qp = { .qp_type = IBV_QPT_RC, .cap = { 1, 1, 1, 1, 0 } };
	struct rdma_conn_param param = { .private_data = "knock", .private_data_len = 5 };
	struct rdma_cm_id *id;

	check(!rdma_create_id(NULL, &id, NULL, RDMA_PS_TCP));
	if (!rdma_resolve_addr(id, NULL, server, 1000) && !rdma_resolve_route(id, 1000) &&
	    !rdma_create_qp(id, NULL, &qp) && rdma_connect(id, &param) && errno == ETIMEDOUT)
		error(0, 0, "a request was never answered");
	rdma_destroy_ep(id);
}

int main(int argc, char **argv)
{
	time_t end = time(NULL) + SECONDS;
	struct sockaddr *server;

	check(argc == 2);
	server = address(argv[1]);
	for (int i = 0; i < 4; i++) {
		if (!fork()) {
			while (time(NULL) < end)
				knock(server);
			return 0;
		}
	}

	/* At this priority the whole destroy can run while the handler is preempted. */
	check(!sched_setscheduler(0, SCHED_FIFO, &(struct sched_param) { 1 }));
	check((channel = rdma_create_event_channel()));
	listen_on(address("2001:db8::2"));
	while (time(NULL) < end) {
		struct rdma_cm_id *id = listen_on(server);

		usleep(rand() % 10000);
		rdma_destroy_id(id);
	}
	while (wait(NULL) > 0)
		;
	return 0;
}
