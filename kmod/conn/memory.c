// SPDX-License-Identifier: GPL-2.0-only
/* Giving a connection its buffers. */

#include "conn/conn.h"

/* The registration is only chained: it goes out ahead of whatever uses it. */
int kcmping_conn_add_buf(struct kcmping_conn *conn, const struct kcmping_buf_attr *attr,
			 bool register_now, struct kcmping_buf **buf)
{
	int ret = kcmping_conn_check(conn) ?: kcmping_conn_reserve(conn, 1);

	if (ret)
		return ret;

	cond_resched();
	*buf = kcmping_queue_add_buf(&conn->queue, attr);
	if (IS_ERR(*buf))
		return kcmping_conn_fail_call(conn, PTR_ERR(*buf), "allocate a buffer");
	if (register_now)
		kcmping_sq_register(&conn->queue.sq, *buf);
	return 0;
}

/* The caller frees the array with kvfree(), even if this fails. */
int kcmping_conn_add_bufs(struct kcmping_conn *conn, const struct kcmping_buf_attr *attr,
			  bool register_now, u32 count, struct kcmping_buf ***bufs)
{
	int ret = 0;
	u32 i;

	*bufs = kvcalloc(count, sizeof(**bufs), GFP_KERNEL);
	if (!*bufs)
		return kcmping_conn_fail_call(conn, -ENOMEM, "allocate a buffer");

	for (i = 0; !ret && i < count; i++)
		ret = kcmping_conn_add_buf(conn, attr, register_now, &(*bufs)[i]);
	return ret;
}

/* On iWARP the answer to a READ is a remote write, and needs that right. */
int kcmping_conn_sink_access(const struct kcmping_conn *conn)
{
	return kcmping_cm_is_iwarp(conn->id) ? IB_ACCESS_REMOTE_WRITE : 0;
}
