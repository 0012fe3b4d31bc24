// SPDX-License-Identifier: GPL-2.0-only
/* A server's clients, and their connections. */

#include "job/server.h"

/* How long a client may be without a connection before the next counts as a new client's. */
#define LINGER_NS NSEC_PER_SEC

/*
 * A client that has announced more connections, and has had no failure, gets longer. This
 * leaves time for a lost REQ to be repeated.
 */
#define OWED_LINGER_NS (6ULL * NSEC_PER_SEC)

/* Refused clients that are remembered, so that all the requests of one make one record. */
#define MAX_REFUSED 64

struct kcmping_session *kcmping_session_find(struct kcmping_server *server,
					     const struct kcmping_request *request)
{
	struct kcmping_session *session;

	if (!request->test.client_id)
		return NULL;

	list_for_each_entry(session, &server->sessions, node)
		if (session->client_id == request->test.client_id &&
		    kcmping_addr_same_ip(&session->peer, &request->info.remote))
			return session;
	return NULL;
}

struct kcmping_session *kcmping_session_open(struct kcmping_server *server,
					     const struct kcmping_request *request)
{
	struct kcmping_session *session = kzalloc(sizeof(*session), GFP_KERNEL);

	if (!session)
		return NULL;

	session->server = server;
	session->client_id = request->test.client_id;
	session->peer = request->info.remote;
	session->more = request->test.more;
	session->expected = request->test.connections;
	kcmping_reservation_init(&session->resv, &server->run->settings, server->run->budget);
	kcmping_result_init(&session->result, &server->run->settings, &server->run->result);
	kcmping_result_describe(&session->result, &request->info, &request->test);
	kcmping_result_open_client(&session->result);

	list_add(&session->node, &server->sessions);
	server->nr_sessions++;
	return session;
}

static bool is_owed_more(const struct kcmping_session *session)
{
	return session->admitted && session->seen < session->expected;
}

static void fail_unfinished(struct kcmping_session *session)
{
	struct kcmping_error err = { .phase = KCMPING_PHASE_ACCEPT };

	if (kcmping_waiter_stopped(session->server->run->thread.waiter))
		kcmping_fail_cancelled(&err);
	else
		kcmping_fail(&err, KCMPING_PEER_GONE, "the client left after %u of %u connections",
			     session->seen, session->expected);
	kcmping_result_fail(&session->result, &err);
}

/*
 * With "once", does the end of this session end the server? A client that was refused
 * counts as the one client only if it was refused for its test, and no other was being
 * served.
 */
static bool ends_server(const struct kcmping_session *session, enum kcmping_reason reason)
{
	const struct kcmping_server *server = session->server;

	if (!server->run->settings.once)
		return false;
	if (!session->admitted)
		return session->refused_alone && !server->nr_admitted && !server->done;
	return !session->more || reason;
}

/* Give the client its verdict and its record. Only the first call does anything. */
static void file_session(struct kcmping_session *session)
{
	struct kcmping_server *server = session->server;
	struct kcmping_error verdict;

	if (session->filed)
		return;
	session->filed = true;

	if (is_owed_more(session))
		fail_unfinished(session);
	kcmping_result_close_client(&session->result);
	kcmping_result_verdict(&session->result, &verdict);
	if (ends_server(session, verdict.reason)) {
		kcmping_result_fail(&server->run->result, &verdict);
		server->done = true;
	}
}

static void close_session(struct kcmping_session *session)
{
	struct kcmping_server *server = session->server;

	file_session(session);
	server->nr_sessions--;
	server->nr_admitted -= session->admitted;
	list_del(&session->node);
	kcmping_reservation_destroy(&session->resv);
	kcmping_result_destroy(&session->result);
	kfree(session);
}

static bool is_complete(const struct kcmping_session *session)
{
	return !session->nr_conns && session->expected && session->seen >= session->expected;
}

void kcmping_session_refused(struct kcmping_session *session, const struct kcmping_error *err)
{
	struct kcmping_server *server = session->server;

	kcmping_result_fail(&session->result, err);
	session->refused_alone = err->reason != KCMPING_DENIED && err->reason != KCMPING_BUSY &&
			       !server->nr_admitted;
	session->seen++;
	session->expires = kcmping_deadline(LINGER_NS);
	if (is_complete(session) ||
	    (!session->admitted && server->nr_sessions - server->nr_admitted > MAX_REFUSED))
		close_session(session);
}

/*
 * A connect client's first thread keeps its oldest connection open, to learn of a stop.
 * This guesses wrong if that thread's first cycle fails, and the client then hears later.
 */
static bool is_control(const struct kcmping_session *session, const struct kcmping_request *request)
{
	return !request->test.index && !session->has_control;
}

/* Takes over the request's id and its charge, on success. */
int kcmping_session_add_conn(struct kcmping_session *session, struct kcmping_request *request)
{
	struct kcmping_server_conn *conn = kcmping_server_conn_create(session, request);
	struct kcmping_server *server = session->server;

	if (IS_ERR(conn))
		return PTR_ERR(conn);

	server->nr_admitted += !session->admitted;
	session->admitted = true;
	session->seen++;
	session->nr_conns++;
	conn->urgent = conn->thread.task || is_control(session, request);
	session->has_control |= conn->urgent;
	if (conn->urgent)
		list_add(&conn->node, &server->conns);
	else
		list_add_tail(&conn->node, &server->conns);
	kcmping_server_conn_start(conn);
	return 0;
}

static u64 linger(struct kcmping_session *session)
{
	return is_owed_more(session) && !kcmping_result_reason(&session->result) ? OWED_LINGER_NS :
	       LINGER_NS;
}

/* Free the connections that have ended. */
void kcmping_sessions_reap_conns(struct kcmping_server *server)
{
	struct kcmping_server_conn *conn, *next;

	llist_for_each_entry_safe(conn, next, llist_del_all(&server->ended), ended) {
		if (!--conn->session->nr_conns) {
			kcmping_reservation_trim(&conn->session->resv);
			conn->session->expires = kcmping_deadline(linger(conn->session));
		}
		if (conn->urgent)
			conn->session->has_control = false;
		if (list_empty(&conn->node))
			server->nr_stopped--;
		list_del(&conn->node);
		kcmping_server_conn_free(conn);
	}
}

/* Close the sessions that are complete or expire by @now. Return when the next expires. */
static ktime_t close_sessions(struct kcmping_server *server, ktime_t now)
{
	struct kcmping_session *session, *next;
	ktime_t soonest = KCMPING_FOREVER;

	kcmping_sessions_reap_conns(server);
	list_for_each_entry_safe_reverse(session, next, &server->sessions, node) {
		if (session->nr_conns)
			continue;
		if (is_complete(session) || session->expires <= now)
			close_session(session);
		else
			soonest = min(soonest, session->expires);
	}
	return soonest;
}

/* Tidy up after the connections that have ended. Return when to do so again at the latest. */
ktime_t kcmping_sessions_reap(struct kcmping_server *server)
{
	return close_sessions(server, ktime_get());
}

/*
 * Can this session be closed early, to make room? A client with no open connection may be
 * about to make another, so keep one that has announced more, or whose end could wrongly
 * end "once".
 */
static bool can_make_way(struct kcmping_session *session)
{
	if (!session->admitted || session->nr_conns || linger(session) > LINGER_NS)
		return false;
	return session->expected || session->more || !session->server->run->settings.once;
}

/* Tidy up for a client that needs room. Return whether a connection is about to make more. */
bool kcmping_sessions_make_room(struct kcmping_server *server, const struct kcmping_session *keep)
{
	struct kcmping_session *session, *next;

	kcmping_sessions_reap_conns(server);
	list_for_each_entry_safe_reverse(session, next, &server->sessions, node)
		if (session != keep && can_make_way(session))
			close_session(session);
	return atomic_read(&server->nr_closing);
}

/* For a server that was stopped: file every client now, even one whose connections are open. */
void kcmping_sessions_cancel(struct kcmping_server *server)
{
	struct kcmping_error err = { .phase = KCMPING_PHASE_START };
	struct kcmping_session *session;

	kcmping_fail_cancelled(&err);
	list_for_each_entry_reverse(session, &server->sessions, node) {
		if (session->nr_conns)
			kcmping_result_fail(&session->result, &err);
		file_session(session);
	}
}

/* Once every connection has ended. */
void kcmping_sessions_end(struct kcmping_server *server)
{
	close_sessions(server, KCMPING_FOREVER);
}
