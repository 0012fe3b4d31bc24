// SPDX-License-Identifier: GPL-2.0-only
/* kcmping: RDMA tests from inside the kernel, over rdma_cm and raw ib_cm. */

#include <linux/module.h>

#include "base/status.h"
#include "base/version.h"
#include "cm/reaper.h"
#include "cm/siw_guard.h"
#include "control/control.h"
#include "verbs/hotplug.h"

static int __init kcmping_init(void)
{
	int ret;

	ret = kcmping_status_init();
	if (ret)
		return ret;
	kcmping_siw_guards_init();
	/*
	 * The RDMA core removes its clients in reverse order. The hotplug client
	 * registers before the device client, so that all references to a device are put
	 * before LEAVING is sent.
	 */
	ret = kcmping_hotplug_init();
	if (ret)
		goto exit_guards;
	ret = kcmping_devices_init();
	if (ret)
		goto exit_hotplug;
	ret = kcmping_reaper_init();
	if (ret)
		goto exit_devices;
	ret = kcmping_control_init();
	if (ret)
		goto exit_reaper;
	return 0;

exit_reaper:
	kcmping_reaper_exit();
exit_devices:
	kcmping_devices_exit();
exit_hotplug:
	kcmping_hotplug_exit();
exit_guards:
	kcmping_siw_guards_exit();
	kcmping_status_exit();
	return ret;
}

static void __exit kcmping_exit(void)
{
	kcmping_control_exit();
	kcmping_reaper_exit();
	kcmping_devices_exit();
	kcmping_hotplug_exit();
	kcmping_siw_guards_exit();
	kcmping_status_exit();
}

module_init(kcmping_init);
module_exit(kcmping_exit);

MODULE_DESCRIPTION("RDMA ping, latency, bandwidth and connection tests over rdma_cm and ib_cm");
MODULE_VERSION(KCMPING_VERSION);
MODULE_LICENSE("GPL");
