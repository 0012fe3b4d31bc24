// SPDX-License-Identifier: GPL-2.0-only
/*
 * An RDMA endpoint that does as it is told. It knows nothing of kcmping's
 * protocol, so a test can break that in any way. It answers each line of its
 * input with one line, and may wait for ever to do so:
 *
 *   connect SOURCE ADDRESS PORT READS BYTES  "accepted BYTES" or "rejected BYTES"
 *   listen ADDRESS PORT                      "ok"
 *   request                                  the next request's private data
 *   accept BYTES, reject BYTES               "ok"
 *   send BYTES                               "ok" or "failed"
 *   invalidate KEY BYTES                     likewise: a SEND that invalidates that key
 *   receive                                  the next message, or "closed"
 *   write REGION BYTES                       "ok" or "failed"
 *   immediate                                likewise: an empty WRITE with immediate data
 *   read REGION LENGTH                       the data as runs, after "failed" if it did
 *   share BYTES                              the REGION of a buffer that starts with BYTES
 *   show LENGTH                              the start of that buffer, as runs
 *   swap                                     "ok": the last two connections change places
 *   close                                    "ok"
 *
 * A REGION is an address and a key, in 16 and 8 hexadecimal digits. READS is how
 * many the other end may have in flight. Commands act on the latest connection;
 * one that was not closed stays open, and is the latest again once those after it are.
 */

#include <err.h>
#include <inttypes.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "peer.h"

#define RESOLVE_MS	30000
#define RETRIES		7
#define POISON		0xee

static struct rdma_cm_id *listener;
static struct link *latest;

static struct link *connection(void)
{
	if (!latest)
		errx(2, "there is no connection");
	return latest;
}

static void add_connection(struct rdma_cm_id *id)
{
	struct link *link = link_create(id);

	link->earlier = latest;
	latest = link;
}

static char *word(char **line)
{
	if (!*line)
		errx(2, "an argument is missing");
	return strsep(line, " ");
}

static size_t length(char **line)
{
	size_t len = strtoul(word(line), NULL, 10);

	if (len > BUFFER_SIZE)
		errx(2, "more than %d bytes", BUFFER_SIZE);
	return len;
}

static struct sockaddr_storage address(const char *host, const char *port)
{
	struct addrinfo *info, hints = { .ai_flags = AI_NUMERICHOST | AI_NUMERICSERV };
	struct sockaddr_storage storage = {};

	if (getaddrinfo(host, port, &hints, &info))
		errx(2, "not an address and port: %s %s", host, port);
	memcpy(&storage, info->ai_addr, info->ai_addrlen);
	freeaddrinfo(info);
	return storage;
}

static struct rdma_event_channel *create_channel(void)
{
	struct rdma_event_channel *channel = rdma_create_event_channel();

	if (!channel)
		err(1, "rdma_create_event_channel");
	return channel;
}

static struct rdma_cm_id *create_id(void)
{
	struct rdma_cm_id *id;

	if (rdma_create_id(create_channel(), &id, NULL, RDMA_PS_TCP))
		err(1, "rdma_create_id");
	return id;
}

/* The caller acknowledges it. */
static struct rdma_cm_event *next_event(struct rdma_cm_id *id, enum rdma_cm_event_type one,
					enum rdma_cm_event_type other)
{
	struct rdma_cm_event *event;

	if (rdma_get_cm_event(id->channel, &event))
		err(1, "rdma_get_cm_event");
	if (event->event != one && event->event != other)
		errx(1, "%s, status %d", rdma_event_str(event->event), event->status);
	return event;
}

static void await_event(struct rdma_cm_id *id, enum rdma_cm_event_type type)
{
	rdma_ack_cm_event(next_event(id, type, type));
}

static void print_private_data(const struct rdma_cm_event *event)
{
	const struct rdma_conn_param *param = &event->param.conn;

	bytes_print((struct bytes) { (uint8_t *)param->private_data, param->private_data_len });
}

static struct rdma_conn_param offer(char *line, uint8_t reads)
{
	struct bytes bytes = bytes_parse(line, connection()->memory.outgoing, UINT8_MAX);

	return (struct rdma_conn_param) {
		.private_data = bytes.data,
		.private_data_len = bytes.len,
		.responder_resources = reads,
		.initiator_depth = 1,
		.retry_count = RETRIES,
		.rnr_retry_count = RETRIES,
	};
}

static void do_connect(char *line)
{
	struct sockaddr_storage source = address(word(&line), "0"), target;
	const char *host = word(&line), *port = word(&line);
	struct rdma_cm_id *id = create_id();
	uint8_t reads = atoi(word(&line));
	struct rdma_conn_param param;
	struct rdma_cm_event *event;

	target = address(host, port);
	if (rdma_resolve_addr(id, (void *)&source, (void *)&target, RESOLVE_MS))
		err(1, "rdma_resolve_addr");
	await_event(id, RDMA_CM_EVENT_ADDR_RESOLVED);
	if (rdma_resolve_route(id, RESOLVE_MS))
		err(1, "rdma_resolve_route");
	await_event(id, RDMA_CM_EVENT_ROUTE_RESOLVED);

	add_connection(id);
	latest->active = true;
	param = offer(line, reads);
	if (rdma_connect(id, &param))
		err(1, "rdma_connect");

	event = next_event(id, RDMA_CM_EVENT_ESTABLISHED, RDMA_CM_EVENT_REJECTED);
	printf(event->event == RDMA_CM_EVENT_REJECTED ? "rejected " : "accepted ");
	print_private_data(event);
	rdma_ack_cm_event(event);
}

static void do_listen(char *line)
{
	const char *host = word(&line), *port = word(&line);
	struct sockaddr_storage local = address(host, port);

	listener = create_id();
	if (rdma_bind_addr(listener, (void *)&local) || rdma_listen(listener, 8))
		err(1, "cannot listen");
	printf("ok");
}

static void do_request(char *line)
{
	struct rdma_cm_event *event;
	struct rdma_cm_id *id;

	if (!listener)
		errx(2, "there is no listener");
	event = next_event(listener, RDMA_CM_EVENT_CONNECT_REQUEST, RDMA_CM_EVENT_CONNECT_REQUEST);
	id = event->id;
	print_private_data(event);
	rdma_ack_cm_event(event);

	if (rdma_migrate_id(id, create_channel()))
		err(1, "rdma_migrate_id");
	add_connection(id);
}

static void do_accept(char *line)
{
	struct rdma_conn_param param = offer(line, 1);

	if (rdma_accept(latest->id, &param))
		err(1, "rdma_accept");
	printf("ok");
}

static void do_reject(char *line)
{
	struct rdma_conn_param param = offer(line, 0);

	if (rdma_reject(latest->id, param.private_data, param.private_data_len))
		err(1, "rdma_reject");
	printf("ok");
}

static void push(struct ibv_send_wr wr, char *line)
{
	struct link *link = connection();
	struct bytes bytes;

	bytes = bytes_parse(line, link->memory.outgoing, sizeof(link->memory.outgoing));
	printf(link_post(link, &wr, bytes) ? "ok" : "failed");
}

static struct ibv_send_wr aimed(enum ibv_wr_opcode opcode, char **line)
{
	struct ibv_send_wr wr = { .opcode = opcode };

	if (sscanf(word(line), "%16" SCNx64 "%8" SCNx32, &wr.wr.rdma.remote_addr,
		   &wr.wr.rdma.rkey) != 2)
		errx(2, "not a region");
	return wr;
}

static void do_send(char *line)
{
	push((struct ibv_send_wr) { .opcode = IBV_WR_SEND }, line);
}

static void do_invalidate(char *line)
{
	struct ibv_send_wr wr = { .opcode = IBV_WR_SEND_WITH_INV };

	/* siw's library takes the key from where a WRITE has it. */
	wr.invalidate_rkey = strtoul(word(&line), NULL, 16);
	wr.wr.rdma.rkey = wr.invalidate_rkey;
	push(wr, line);
}

static void do_write(char *line)
{
	struct ibv_send_wr wr = aimed(IBV_WR_RDMA_WRITE, &line);

	push(wr, line);
}

static void do_immediate(char *line)
{
	push((struct ibv_send_wr) { .opcode = IBV_WR_RDMA_WRITE_WITH_IMM }, NULL);
}

static void do_receive(char *line)
{
	struct bytes message;

	if (link_receive(connection(), &message))
		bytes_print(message);
	else
		printf("closed");
}

/* Even a READ that fails shows any data that it brought. */
static void do_read(char *line)
{
	struct ibv_send_wr wr = aimed(IBV_WR_RDMA_READ, &line);
	struct bytes bytes = { connection()->memory.buffer, length(&line) };

	memset(bytes.data, POISON, bytes.len);
	if (!link_post(latest, &wr, bytes))
		printf("failed ");
	bytes_print_runs(bytes);
}

static void do_share(char *line)
{
	uint8_t *buffer = connection()->memory.buffer;

	bytes_parse(line, buffer, BUFFER_SIZE);
	printf("%016" PRIxPTR "%08" PRIx32, (uintptr_t)buffer, latest->shared->rkey);
}

static void do_show(char *line)
{
	bytes_print_runs((struct bytes) { connection()->memory.buffer, length(&line) });
}

static void do_swap(char *line)
{
	struct link *other = connection()->earlier;

	if (!other)
		errx(2, "there is only one connection");
	latest->earlier = other->earlier;
	other->earlier = latest;
	latest = other;
	printf("ok");
}

static void do_close(char *line)
{
	struct link *link = connection();

	latest = link->earlier;
	link_destroy(link);
	printf("ok");
}

static void obey(char *line)
{
	static const struct {
		const char *name;
		void (*run)(char *line);
	} commands[] = {
		{ "connect", do_connect }, { "listen", do_listen }, { "request", do_request },
		{ "accept", do_accept }, { "reject", do_reject }, { "send", do_send },
		{ "receive", do_receive }, { "write", do_write }, { "immediate", do_immediate },
		{ "read", do_read }, { "share", do_share }, { "show", do_show },
		{ "invalidate", do_invalidate }, { "swap", do_swap }, { "close", do_close },
	};
	const char *name = word(&line);

	for (size_t i = 0; i < sizeof(commands) / sizeof(commands[0]); i++) {
		if (!strcmp(name, commands[i].name)) {
			commands[i].run(line);
			return;
		}
	}
	errx(2, "unknown command '%s'", name);
}

int main(void)
{
	char *line = NULL;
	size_t size;

	while (getline(&line, &size, stdin) > 0) {
		line[strcspn(line, "\n")] = '\0';
		obey(line);
		putchar('\n');
		fflush(stdout);
	}
	free(line);
	return 0;
}
