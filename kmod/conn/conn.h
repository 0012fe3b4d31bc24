/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CONN_CONN_H
#define KCMPING_CONN_CONN_H

/*
 * One connection, from either end. It is used by one thread, and no order is
 * assumed between its CM events and its completions.
 *
 * Whatever returns an error here has explained it in conn->err.
 */

#include "base/wire.h"
#include "cm/cm.h"
#include "cm/reaper.h"
#include "verbs/queue.h"

enum kcmping_transport {
	KCMPING_TRANSPORT_UNKNOWN,
	KCMPING_ROCE_V1,
	KCMPING_ROCE_V2,
	KCMPING_INFINIBAND,
	KCMPING_IWARP,
	KCMPING_NR_TRANSPORTS
};

/* What is known of a connection, kept for results. */
struct kcmping_conn_info {
	char device[KCMPING_DEVICE_NAME_LEN];
	u32 device_port;
	union kcmping_addr local;
	union kcmping_addr remote;
	bool knows_peer;
	struct kcmping_peer peer;
	enum kcmping_established_by established_by;

	enum kcmping_transport transport;
	struct sa_path_rec path;
	bool has_qp;
	struct {
		u32 gid_index;
		u32 mtu;
		u32 max_inline;
		u8 ack_timeout;
		u8 retry_count;
		u8 rnr_retry;
		u8 rnr_timer;
		u8 max_rd_atomic;
		u8 max_dest_rd_atomic;
	} qp;
};

struct kcmping_conn {
	const struct kcmping_settings *settings;
	struct kcmping_waiter *waiter;
	struct kcmping_cm_id *id;
	struct kcmping_test test;
	struct kcmping_plan plan;
	struct kcmping_queue queue;
	struct list_head node;		/* for the owner's use */
	int ifindex;			/* what had its address when the QP was made, or 0 */

	bool answered;			/* a REP or REJ has passed: too late to reject */
	bool connected;			/* the QP may send */
	bool impatient;			/* do not wait for the DREP */
	u8 initiator_depth;
	ktime_t rtu_due;		/* if withheld on request; otherwise 0 */
	ktime_t start_by;		/* server: when an idle client is dropped */
	bool comm_est;
	struct kcmping_cm_event end;	/* the first event that ended it, if time is set */

	u32 misses;			/* waits in a row that outlasted a brief poll */
	u32 data_len;			/* a length that control messages must not have */
	bool has_report;
	struct kcmping_report report;

	enum kcmping_phase phase;
	enum kcmping_phase *shown_phase;
	ktime_t phase_start;
	u64 phase_ns[KCMPING_NR_TIMED_PHASES];
	struct kcmping_conn_info info;
	struct kcmping_timeline timeline;
	struct kcmping_error err;
	const char *warning;

	struct kcmping_leftover leftover;	/* if closing it has kept its id */
};

static inline bool kcmping_conn_is_server(const struct kcmping_conn *conn)
{
	return conn->settings->role == KCMPING_SERVER;
}

/* conn.c: its life */
struct kcmping_conn *kcmping_conn_create(const struct kcmping_settings *settings,
					 struct kcmping_waiter *waiter, struct kcmping_cm_id *id);
void kcmping_conn_enter(struct kcmping_conn *conn, enum kcmping_phase phase);
int kcmping_conn_create_qp(struct kcmping_conn *conn);
struct kcmping_cm_offer kcmping_conn_offer(struct kcmping_conn *conn, const void *data, u8 len);
void kcmping_conn_close(struct kcmping_conn *conn);
void kcmping_conn_free(struct kcmping_conn *conn);
unsigned int kcmping_conns_abandoned(void);

/* info.c */
extern const char *const kcmping_transport_names[KCMPING_NR_TRANSPORTS];
void kcmping_info_from_id(struct kcmping_conn_info *info, const struct kcmping_cm_id *id);
void kcmping_conn_describe(struct kcmping_conn *conn);

/* dial.c: the active side's handshake */
int kcmping_conn_resolve(struct kcmping_conn *conn);
int kcmping_conn_connect(struct kcmping_conn *conn);
int kcmping_conn_send_rtu(struct kcmping_conn *conn);

/* route.c */
int kcmping_conn_resolve_route(struct kcmping_conn *conn);

/* answer.c: the passive side's */
int kcmping_conn_accept(struct kcmping_conn *conn);

/* wait.c */
typedef bool kcmping_ready_fn(void *arg);

bool kcmping_conn_take_events(struct kcmping_conn *conn);
int kcmping_conn_check(struct kcmping_conn *conn);
int kcmping_conn_post(struct kcmping_conn *conn);
int kcmping_conn_pop(struct kcmping_conn *conn);
int kcmping_conn_wait_for(struct kcmping_conn *conn, kcmping_ready_fn *in_memory, void *arg);
int kcmping_conn_doze(struct kcmping_conn *conn, ktime_t until);
int kcmping_conn_sleep(struct kcmping_conn *conn, ktime_t until);
int kcmping_conn_reserve(struct kcmping_conn *conn, u32 wrs);

static inline int kcmping_conn_wait(struct kcmping_conn *conn)
{
	return kcmping_conn_wait_for(conn, NULL, NULL);
}

/* explain.c: failures, in words */
bool kcmping_conn_is_cut_off(const struct kcmping_conn *conn);
int kcmping_conn_fail_no_link(struct kcmping_conn *conn);
int kcmping_conn_fail_event(struct kcmping_conn *conn, const struct kcmping_cm_event *event);
int kcmping_conn_fail_addr(struct kcmping_conn *conn, int errno);
int kcmping_conn_fail_route(struct kcmping_conn *conn, int errno);
int kcmping_conn_fail_call(struct kcmping_conn *conn, int errno, const char *what);
int kcmping_conn_fail_completion(struct kcmping_conn *conn);
int kcmping_conn_fail_wait(struct kcmping_conn *conn, int errno);

/* message.c: control messages */
void kcmping_conn_send(struct kcmping_conn *conn, const void *data, u32 len);
int kcmping_conn_tell(struct kcmping_conn *conn, enum kcmping_wire_type type);
int kcmping_conn_announce(struct kcmping_conn *conn);
int kcmping_conn_peek(struct kcmping_conn *conn, const struct kcmping_arrival **arrival);
int kcmping_conn_await_message(struct kcmping_conn *conn);
int kcmping_conn_receive(struct kcmping_conn *conn, const struct kcmping_arrival **arrival);
int kcmping_conn_type(const struct kcmping_conn *conn, const struct kcmping_arrival *arrival);
int kcmping_conn_out_of_turn(struct kcmping_conn *conn, const struct kcmping_arrival *arrival);
int kcmping_conn_finish(struct kcmping_conn *conn);
void kcmping_conn_complain(struct kcmping_conn *conn);

/* memory.c */
int kcmping_conn_add_buf(struct kcmping_conn *conn, const struct kcmping_buf_attr *attr,
			 bool register_now, struct kcmping_buf **buf);
int kcmping_conn_add_bufs(struct kcmping_conn *conn, const struct kcmping_buf_attr *attr,
			  bool register_now, u32 count, struct kcmping_buf ***bufs);
int kcmping_conn_sink_access(const struct kcmping_conn *conn);

#endif
