/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM kcmping

#if !defined(KCMPING_BASE_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define KCMPING_BASE_TRACE_H

#include <linux/tracepoint.h>

/* Fired by the connection's thread; @time is when the event happened. */
TRACE_EVENT(kcmping_event,
	    TP_PROTO(u32 conn, const char *event, int status, s64 time),
	    TP_ARGS(conn, event, status, time),
	    TP_STRUCT__entry(__field(s64, time)
			     __field(u32, conn)
			     __field(int, status)
			     __array(char, event, 24)),
	    TP_fast_assign(__entry->time = time;
			   __entry->conn = conn;
			   __entry->status = status;
			   strscpy_pad(__entry->event, event, sizeof(__entry->event));),
	    TP_printk("conn=%u event=%s status=%d time=%lld",
		      __entry->conn, __entry->event, __entry->status, __entry->time));

/* A client starts or stops its clock for one operation of ping or lat. */
TRACE_EVENT(kcmping_span,
	    TP_PROTO(u32 conn, bool begins),
	    TP_ARGS(conn, begins),
	    TP_STRUCT__entry(__field(u32, conn)
			     __field(bool, begins)),
	    TP_fast_assign(__entry->conn = conn;
			   __entry->begins = begins;),
	    TP_printk("conn=%u %s", __entry->conn, __entry->begins ? "begin" : "end"));

/* After a drain the device has given back all its work, and both counts are 0. */
TRACE_EVENT(kcmping_destroy_qp,
	    TP_PROTO(u32 qp, u32 receives, bool sends),
	    TP_ARGS(qp, receives, sends),
	    TP_STRUCT__entry(__field(u32, qp)
			     __field(u32, receives)
			     __field(bool, sends)),
	    TP_fast_assign(__entry->qp = qp;
			   __entry->receives = receives;
			   __entry->sends = sends;),
	    TP_printk("qp=%u receives=%u sends=%d",
		      __entry->qp, __entry->receives, __entry->sends));

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH base
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
