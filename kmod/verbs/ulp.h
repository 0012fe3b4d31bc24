/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KCMPING_VERBS_ULP_H
#define KCMPING_VERBS_ULP_H

#include <linux/seq_buf.h>

#include "verbs/port.h"

void kcmping_ulp_print_lacks(struct seq_buf *out, const struct kcmping_port *port);

#endif
