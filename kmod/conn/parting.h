/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CONN_PARTING_H
#define KCMPING_CONN_PARTING_H

/* The messages that end a connection, by which both ends come to one verdict. */

#include "conn/conn.h"

/* message.c */
int kcmping_conn_send_now(struct kcmping_conn *conn, const void *data, u32 len);
int kcmping_conn_take_word(struct kcmping_conn *conn, const struct kcmping_arrival *arrival,
			   struct kcmping_error *word);

/* parting.c */
void kcmping_conn_hear_out(struct kcmping_conn *conn);
void kcmping_conn_say_goodbye(struct kcmping_conn *conn, const struct kcmping_error *verdict,
			      u64 ops, struct kcmping_error *answer);
bool kcmping_conn_can_report(struct kcmping_conn *conn);
void kcmping_conn_send_report(struct kcmping_conn *conn, const struct kcmping_error *verdict);

#endif
