// SPDX-License-Identifier: GPL-2.0-only
/* Deciding on a request. One that is refused is told why. */

#include <net/ipv6.h>

#include "job/server.h"

/* By where the answers will go. The address in rdma_cm's header plays no part in that. */
static int check_allowed(const struct kcmping_allow_list *allow, struct kcmping_request *request)
{
	struct in6_addr ip = kcmping_addr_to_ip6(&request->id->peer);
	union kcmping_addr shown;
	u32 i;

	if (!kcmping_cm_is_iwarp(request->id))
		memcpy(&ip, &request->id->path.dgid, sizeof(ip));

	for (i = 0; i < allow->count; i++)
		if (ipv6_prefix_equal(&ip, &allow->prefixes[i].ip, allow->prefixes[i].len))
			return 0;
	if (!allow->count)
		return 0;

	kcmping_addr_from_ip6(&shown, &ip);
	return kcmping_fail(&request->err, KCMPING_DENIED, "%pISc is not on its allow list",
			    &shown);
}

/* The CM takes the client's MTU on trust, and then large packets just vanish. */
static int check_mtu(struct kcmping_request *request)
{
	const struct kcmping_cm_id *id = request->id;

	if (!id->port_mtu || id->path.mtu <= id->port_mtu)
		return 0;
	return kcmping_fail(&request->err, KCMPING_MTU_MISMATCH,
			    "the client's path MTU is %d, and the server's %s takes %d",
			    ib_mtu_enum_to_int(id->path.mtu), request->info.device,
			    ib_mtu_enum_to_int(id->port_mtu));
}

static bool server_reads(const struct kcmping_test *test)
{
	return test->workload == KCMPING_PING ||
	       (!kcmping_test_pushes(test) && (test->reverse || test->bidir));
}

static int examine(const struct kcmping_settings *settings, struct kcmping_request *request)
{
	struct kcmping_test *test = &request->test;
	struct kcmping_error *err = &request->err;
	struct kcmping_cm_id *id = request->id;
	int ret;

	kcmping_info_from_id(&request->info, id);
	request->info.knows_peer = true;
	ret = kcmping_wire_decode_request(id->offer.data, id->offer.len, &request->info.peer,
					  test, err) ?:
	      check_allowed(&settings->allow, request) ?:
	      check_mtu(request);
	if (ret)
		return ret;

	/* As in krping, a ping's server has its own say in how it registers. */
	if (test->workload == KCMPING_PING) {
		test->per_io |= settings->test.per_io;
		test->invalidate |= settings->test.invalidate;
	}
	ret = kcmping_workload_plan(test, KCMPING_SERVER, &id->hold, &request->plan, err);
	if (ret)
		return ret;

	if (test->fault == KCMPING_FAULT_REJECT)
		return kcmping_fail(err, KCMPING_REJECTED, "the client asked to be rejected");
	if (server_reads(test) && !id->offer.initiator_depth)
		return kcmping_fail(err, KCMPING_PROTOCOL, "the client has to allow a READ");
	return 0;
}

static u32 max_clients(const struct kcmping_settings *settings)
{
	return settings->once ? 1 : settings->max_clients;
}

static bool has_memory(const struct kcmping_server *server, u64 bytes)
{
	return server->memory + kcmping_conns_lingering_bytes() + bytes <=
	       server->run->settings.max_memory;
}

static bool has_seat(const struct kcmping_server *server, const struct kcmping_session *session)
{
	return (session && session->seated) ||
	       (server->nr_seated < max_clients(&server->run->settings) && !server->done);
}

static int check_limits(struct kcmping_server *server, const struct kcmping_session *session,
			struct kcmping_request *request)
{
	const struct kcmping_settings *settings = &server->run->settings;
	const struct kcmping_test *test = &request->test;
	u64 bytes = kcmping_plan_bytes(&request->plan), total = bytes;

	if (kcmping_test_is_stream(test))
		total *= clamp_t(u32, test->connections, 1, KCMPING_MAX_THREADS);
	if (total > settings->max_memory)
		return kcmping_fail(&request->err, KCMPING_LIMIT,
				    "the test needs %llu KiB, and its max_memory is %llu KiB",
				    total >> 10, settings->max_memory >> 10);

	if (!has_seat(server, session) || !has_memory(server, bytes))
		kcmping_sessions_make_room(server, session);
	if (!has_seat(server, session))
		return kcmping_fail(&request->err, KCMPING_BUSY,
				    "it is busy: its max_clients is %u", max_clients(settings));
	if (!has_memory(server, bytes))
		return kcmping_fail(&request->err, KCMPING_BUSY,
				    "it is busy: its max_memory of %llu KiB is taken",
				    settings->max_memory >> 10);
	return 0;
}

/* Takes over @id. */
void kcmping_server_admit(struct kcmping_server *server, struct kcmping_cm_id *id)
{
	struct kcmping_request request = { .id = id, .err.phase = KCMPING_PHASE_ACCEPT };
	struct kcmping_session *session;
	int ret;

	ret = examine(&server->run->settings, &request);
	session = kcmping_session_find(server, &request);
	ret = ret ?: check_limits(server, session, &request);

	/* Even a client that is refused gets a session, to leave a record. */
	session = session ?: kcmping_session_open(server, &request);
	if (!ret) {
		ret = session ? kcmping_session_add_guest(session, &request) : -ENOMEM;
		if (!ret)
			return;
		kcmping_fail_call(&request.err, ret, "make room for the client");
	}

	kcmping_cm_reject(id, request.err.reason, request.err.message);
	id->ops->close(id);
	kcmping_cm_free(id);
	if (session)
		kcmping_session_refused(session, &request.err);
}
