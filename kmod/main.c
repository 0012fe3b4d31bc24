// SPDX-License-Identifier: GPL-2.0-only
/* kcmping: RDMA tests from inside the kernel, over rdma_cm and raw ib_cm. */

#include <linux/module.h>

#include "base/status.h"
#include "base/version.h"
#include "control/control.h"

static int __init kcmping_init(void)
{
	int ret;

	ret = kcmping_status_init();
	if (ret)
		return ret;
	ret = kcmping_devices_init();
	if (ret)
		goto exit_status;
	ret = kcmping_conns_init();
	if (ret)
		goto exit_devices;
	ret = kcmping_control_init();
	if (ret)
		goto exit_conns;
	return 0;

exit_conns:
	kcmping_conns_exit();
exit_devices:
	kcmping_devices_exit();
exit_status:
	kcmping_status_exit();
	return ret;
}

static void __exit kcmping_exit(void)
{
	kcmping_control_exit();
	kcmping_conns_exit();
	kcmping_devices_exit();
	kcmping_status_exit();
}

module_init(kcmping_init);
module_exit(kcmping_exit);

MODULE_DESCRIPTION("RDMA ping, latency, bandwidth and connection tests over rdma_cm and ib_cm");
MODULE_VERSION(KCMPING_VERSION);
MODULE_LICENSE("GPL");
