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
	u32 nr_admitted;
	struct list_head conns;		/* those not yet stopped; the urgent ones first */
	u32 nr_stopped;			/* that have yet to end */
	u32 next_index;			/* connections take the CPUs in turn */
	ktime_t no_waits_until;		/* no request waits for room before then */
	bool done;			/* once: its client has been served */
	struct workqueue_struct *wq;	/* for threadless connections; made for the first */

	/* The connections write these two, from their own threads. */
	atomic_t nr_closing;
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

	struct kcmping_reservation resv;
	u32 nr_conns;
	bool admitted;			/* it has had a connection, so counts against max_clients */
	bool refused_alone;		/* refused for its test, and not by allow or as busy */
	bool filed;			/* its record is in the server's result */
	bool has_control;		/* one of its threadless connections is urgent */
	u32 seen;			/* requests, granted or not */
	u32 expected;			/* 0 if not known */
	ktime_t expires;		/* while it has no connection */
};

/* One connection, and the thread or the work item that serves it. */
struct kcmping_server_conn {
	struct kcmping_session *session;
	struct list_head node;
	struct llist_node ended;
	struct kcmping_worker worker;
	u64 memory;			/* all that it was charged */
	bool urgent;			/* a stop ends it at once, however many are open */

	struct kcmping_thread thread;
	struct kcmping_charge charge;	/* the thread's part */

	/* If thread.task is NULL: */
	struct delayed_work work;
	struct wait_queue_entry wake;	/* on the worker's waiter */
	int cpu;
};

/* A request, while it is being considered. */
struct kcmping_request {
	struct kcmping_cm_id *id;
	struct kcmping_link_info info;
	struct kcmping_test test;
	struct kcmping_plan plan;
	struct kcmping_charge charge;
	struct kcmping_error err;
};

/* admit.c */
void kcmping_server_admit(struct kcmping_server *server, struct kcmping_cm_id *id);

/* server_conn.c */
struct kcmping_server_conn *kcmping_server_conn_create(struct kcmping_session *session,
						       struct kcmping_request *request);
void kcmping_server_conn_start(struct kcmping_server_conn *conn);
void kcmping_server_conn_free(struct kcmping_server_conn *conn);
u64 kcmping_server_conns_closing_bytes(void);

/* session.c */
struct kcmping_session *kcmping_session_find(struct kcmping_server *server,
					     const struct kcmping_request *request);
struct kcmping_session *kcmping_session_open(struct kcmping_server *server,
					     const struct kcmping_request *request);
int kcmping_session_add_conn(struct kcmping_session *session, struct kcmping_request *request);
void kcmping_session_refused(struct kcmping_session *session, const struct kcmping_error *err);
ktime_t kcmping_sessions_reap(struct kcmping_server *server);
bool kcmping_sessions_make_room(struct kcmping_server *server,
				const struct kcmping_session *keep);
void kcmping_sessions_reap_conns(struct kcmping_server *server);
void kcmping_sessions_cancel(struct kcmping_server *server);
void kcmping_sessions_end(struct kcmping_server *server);

#endif
