// SPDX-License-Identifier: GPL-2.0-only
/* Fitting a test to a device: what the workloads' plans have in common. */

#include "workload/workload.h"

int kcmping_plan_require(bool has, const char *feature, const struct kcmping_port *port,
			 struct kcmping_error *err)
{
	return has ? 0 : kcmping_fail(err, KCMPING_UNSUPPORTED, "%s does not support %s",
				      kcmping_port_name(port), feature);
}

int kcmping_plan_require_local_inv(const struct kcmping_port *port, struct kcmping_error *err)
{
	return kcmping_plan_require(port->local_inv, "LOCAL_INV, which registering again needs",
				    port, err);
}

/* Fit @test to @port as its workload says, or say what the device cannot do. */
int kcmping_plan_test(struct kcmping_test *test, enum kcmping_role role,
		      const struct kcmping_port *port, struct kcmping_plan *plan,
		      struct kcmping_error *err)
{
	return kcmping_plan_require(port->has_rc, "RC QPs in the kernel", port, err) ?:
	       (test->per_io ? kcmping_plan_require_local_inv(port, err) : 0) ?:
	       kcmping_workload_of(test)->plan(test, role, port, plan, err);
}

/* Lower the segment to what one MR and one work request can cover. */
int kcmping_plan_segment(struct kcmping_test *test, const struct kcmping_port *port,
			 u32 max_segments, struct kcmping_error *err)
{
	u32 limit;

	if (port->max_mr_bytes < 2 * port->mr_page_size)
		return kcmping_plan_require(false, "fast memory registration", port, err);

	limit = min(port->max_mr_bytes - test->offset, port->max_message);
	if (test->segment > limit)
		test->segment = round_down(limit, port->mr_page_size) ?: limit;
	if (kcmping_test_segments(test) <= max_segments)
		return 0;
	return kcmping_fail(err, KCMPING_UNSUPPORTED,
			    "%s does not support %s with %u bytes: one MR covers %u",
			    kcmping_port_name(port), kcmping_workload_names[test->workload],
			    test->size, limit);
}

bool kcmping_plan_fits(const struct kcmping_plan *plan, const struct kcmping_port *port)
{
	return plan->send_wrs < port->max_wrs && kcmping_rq_size(plan->messages) <= port->max_wrs &&
	       kcmping_plan_cqes(plan) <= port->max_cqes;
}

/* For an end that only exchanges a few control messages. */
void kcmping_plan_small(struct kcmping_test *test, struct kcmping_plan *plan)
{
	test->chain = 1;
	test->signal = 1;
	test->max_inline = 0;
	*plan = (struct kcmping_plan) {
		.send_wrs	= KCMPING_SQ_MIN_SIZE,
		.send_msgs	= 4,
		.chain		= KCMPING_SQ_BURST,
		.messages	= 2,
		.reads		= 1,
		.spin_ns	= KCMPING_QUEUED_SPIN_NS,
	};
}
