// SPDX-License-Identifier: GPL-2.0-only
/* Uses base/compat*.h, in a module that builds in a moment. It is never loaded. */

#include <linux/module.h>
#include <rdma/ib_cm.h>

#include "base/compat.h"
#include "base/compat_rdma.h"

/* A stand-in for OFED defines each of these in one of its headers. */
MODULE_INFO(verbs, __stringify(OFED_VERBS));
MODULE_INFO(uapi, __stringify(OFED_UAPI));
MODULE_INFO(backports, __stringify(OFED_BACKPORTS));

static void take_answer(int status, struct sa_path_rec *paths, u32 count, void *context)
{
}

KCMPING_DEFINE_SA_CALLBACK(answered, take_answer)

static int __init user_init(void)
{
	if (queue_work(system_dfl_wq, NULL))
		return kcmping_send_mra(NULL);
	return ib_sa_path_rec_get(NULL, NULL, 1, NULL, 0, 0, GFP_KERNEL, answered, NULL, NULL);
}

module_init(user_init);

MODULE_DESCRIPTION("A user of kcmping's compat.h");
MODULE_LICENSE("GPL");
