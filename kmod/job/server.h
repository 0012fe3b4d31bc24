/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_JOB_SERVER_H
#define KCMPING_JOB_SERVER_H

/* Shared by the files of a server job. All of it belongs to the listener's thread. */

#include <linux/llist.h>

#include "job/run.h"

struct kcmping_server {
	struct kcmping_run *run;
	struct list_head sessions;
	u32 nr_sessions;
	u32 nr_seated;
	u32 next_place;			/* threads take the CPUs in turn */
	ktime_t rests_until;		/* no request waits for room before then */
	bool done;			/* once: its client has been served */
	struct list_head spares;	/* guests between two connections */
	u32 nr_spares;

	/* The one thing that other threads write: they add themselves as they end. */
	struct llist_head ended;
};

/* One client: a run, however many connections it makes. */
struct kcmping_session {
	struct kcmping_server *server;
	struct list_head node;
	struct kcmping_result result;
	u64 client_id;
	union kcmping_addr peer;
	bool more;

	struct kcmping_claim claim;
	struct list_head guests;
	u32 nr_guests;
	bool seated;			/* it has had a guest, and counts against max_clients */
	bool turned_away;		/* it was allowed and alone, and refused all the same */
	u32 seen;			/* requests, granted or not */
	u32 expected;			/* 0 if not known */
	ktime_t expires;		/* while it has no guests */
};

/* One connection, and the thread that serves it. */
struct kcmping_guest {
	struct kcmping_session *session;
	struct list_head node;
	struct llist_node ended;
	struct kcmping_thread thread;
	struct kcmping_worker worker;
	struct kcmping_charge charge;	/* for the thread, which outlasts a connection */
	u64 memory;			/* that and its connection's */
	bool leaving;			/* set by its thread: it will not wait for the peer again */
};

/* A request, while it is being considered. */
struct kcmping_request {
	struct kcmping_cm_id *id;
	struct kcmping_conn_info info;
	struct kcmping_test test;
	struct kcmping_plan plan;
	struct kcmping_charge charge;
	struct kcmping_error err;
};

/* admit.c */
void kcmping_server_admit(struct kcmping_server *server, struct kcmping_cm_id *id);

/* guest.c */
struct kcmping_guest *kcmping_guest_get(struct kcmping_server *server,
					const struct kcmping_test *test);
void kcmping_guest_put(struct kcmping_server *server, struct kcmping_guest *guest);
void kcmping_guest_discard(struct kcmping_guest *guest);
void kcmping_guests_discard_spares(struct kcmping_server *server);
u64 kcmping_guests_leaving_bytes(void);

/* session.c */
struct kcmping_session *kcmping_session_find(struct kcmping_server *server,
					     const struct kcmping_request *request);
struct kcmping_session *kcmping_session_open(struct kcmping_server *server,
					     const struct kcmping_request *request);
int kcmping_session_add_guest(struct kcmping_session *session, struct kcmping_request *request);
void kcmping_session_refused(struct kcmping_session *session, const struct kcmping_error *err);
ktime_t kcmping_sessions_reap(struct kcmping_server *server);
bool kcmping_sessions_make_room(struct kcmping_server *server,
				const struct kcmping_session *keep);
void kcmping_sessions_stop(struct kcmping_server *server);
void kcmping_sessions_end(struct kcmping_server *server);

#endif
