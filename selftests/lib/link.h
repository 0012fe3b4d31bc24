/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef LIB_LINK_H
#define LIB_LINK_H

void link_add(const char *name, const char *driver, const char *netdev);
void link_delete(const char *name);

#endif
