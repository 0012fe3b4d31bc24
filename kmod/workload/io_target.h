/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_WORKLOAD_IO_TARGET_H
#define KCMPING_WORKLOAD_IO_TARGET_H

#include "workload/io_queue.h"

/* A server's end of an I/O queue. */
struct kcmping_io_target {
	struct kcmping_io_queue queue;
	struct kcmping_io_group *group;	/* NULL once it has left that */
	struct list_head node;
	struct kcmping_io_cqe write_cqe;
	struct kcmping_io_cqe read_cqe;
	struct kcmping_io_slot *slots;

	/* The queue's lock covers these. */
	bool live;			/* its QP can send */
	struct list_head backlog;	/* receives whose commands have not been begun */
	struct list_head free;		/* slots; the one that has been free longest first */
	struct kcmping_io_served served;
};

struct kcmping_io_target *kcmping_io_target_create(struct kcmping_link *link);
void kcmping_io_target_go_live(struct kcmping_io_target *target);

/* io_server.c */
void kcmping_io_group_leave(struct kcmping_io_target *target);

#endif
