// SPDX-License-Identifier: GPL-2.0-only
/* The io workload's description. */

#include "workload/io.h"

static void io_adjust(struct kcmping_test *test, const struct kcmping_settings *settings)
{
	test->segment = test->size;
	/* The control link has nothing to poll for, and the profile says how queues wait. */
	test->wait = KCMPING_WAIT_EVENT;
}

static void io_show(const struct kcmping_test *test, struct seq_buf *out)
{
	if (!kcmping_test_is_planned(test))
		return;
	kcmping_put_number(out, "", "queue_size", test->queue_size);
	kcmping_put_number(out, "", "in_capsule", test->in_capsule);
}

const struct kcmping_workload kcmping_io_workload = {
	.settings	= KCMPING_FOR_BUFFERS | KCMPING_FOR_IO,
	.unit		= KCMPING_UNIT_MESSAGE,
	.defaults	= { .size = SZ_4K, .depth = 32, .duration = 5ULL * NSEC_PER_SEC },
	.max_size	= SZ_1M,
	.max_depth	= KCMPING_MAX_DEPTH,
	.threadless	= true,
	.adjust		= io_adjust,
	.plan		= kcmping_io_plan,
	.attach		= kcmping_io_attach,
	.client		= kcmping_io_client,
	.server		= kcmping_io_server,
	.show		= io_show,
};
