/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_REAPER_H
#define KCMPING_CM_REAPER_H

#include <linux/workqueue.h>

#include "base/settings.h"

/* A call that destroys CM ids, and so waits for their last messages to complete. */
struct kcmping_closing {
	struct list_head node;
	unsigned long since;
};

void kcmping_closing_begin(struct kcmping_closing *closing);
void kcmping_closing_end(struct kcmping_closing *closing);

/**
 * struct kcmping_leftover - something that the kernel cannot free at once
 * @kind: one word for user space
 * @name: printable; the name of the job or the device
 * @await: waits for the kernel
 * @free: then frees what holds this struct
 * @serial: run only after all earlier serial leftovers have been freed
 */
struct kcmping_leftover {
	const char *kind;
	char name[KCMPING_DEVICE_NAME_LEN];
	void (*await)(struct kcmping_leftover *leftover);
	void (*free)(struct kcmping_leftover *leftover);
	bool serial;

	/* private: */
	struct work_struct work;
	struct list_head node;
	unsigned long since;
};

void kcmping_reaper_take(struct kcmping_leftover *leftover);

int kcmping_reaper_init(void);
void kcmping_reaper_exit(void);

#endif
