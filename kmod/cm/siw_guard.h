/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_CM_SIW_GUARD_H
#define KCMPING_CM_SIW_GUARD_H

#include "base/addr.h"
#include "verbs/port.h"

struct kcmping_siw_guard;

static inline bool kcmping_is_siw(const struct ib_device *ibdev)
{
	return kcmping_driver_quirks(ibdev) & KCMPING_QUIRK_HOST_SOCKETS;
}

/* In the order of a listener's life. */
struct kcmping_siw_guard *kcmping_siw_guard_create(const union kcmping_addr *addr, u16 port,
						   bool wildcard);
int kcmping_siw_guard_status(void);
void kcmping_siw_guard_open(struct kcmping_siw_guard *guard);
void kcmping_siw_guard_delivered(struct kcmping_siw_guard *guard);
void kcmping_siw_guard_close(struct kcmping_siw_guard *guard);
void kcmping_siw_guard_destroy(struct kcmping_siw_guard *guard);

void kcmping_siw_guards_init(void);
void kcmping_siw_guards_exit(void);

#endif
