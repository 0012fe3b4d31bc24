// SPDX-License-Identifier: GPL-2.0-only
/* An adapter's hw_counters. It tallies what happens, and its card gives the sums their names. */

#include "softib.h"

#define LINK_WAIT	"port_xmit_wait"

void softib_count(struct softib_qp *qp, enum softib_tally tally)
{
	lockdep_assert_held(&softib_lock);

	if (qp->ibqp.qp_type == IB_QPT_RC)
		softib_qp_adapter(qp)->counters.tallies[__ffs(tally)]++;
}

static enum softib_tally send_failure(enum ib_wc_status status)
{
	switch (status) {
	case IB_WC_WR_FLUSH_ERR:
		return SOFTIB_SQ_FLUSH;
	case IB_WC_LOC_PROT_ERR:
		return SOFTIB_SQ_PROTECTION;
	case IB_WC_REM_ACCESS_ERR:
		return SOFTIB_SQ_REMOTE_ACCESS;
	case IB_WC_REM_INV_REQ_ERR:
		return SOFTIB_SQ_REMOTE_INVALID;
	case IB_WC_RETRY_EXC_ERR:
		return SOFTIB_SQ_RETRIES;
	case IB_WC_RNR_RETRY_EXC_ERR:
		return SOFTIB_SQ_RNR_RETRIES;
	default:
		return SOFTIB_SQ_OTHER;
	}
}

static enum softib_tally recv_failure(enum ib_wc_status status)
{
	if (status == IB_WC_WR_FLUSH_ERR)
		return SOFTIB_RQ_FLUSH;
	return status == IB_WC_LOC_LEN_ERR ? SOFTIB_RQ_LENGTH : SOFTIB_RQ_OTHER;
}

void softib_count_failure(struct softib_qp *qp, const struct softib_cqe *cqe)
{
	enum ib_wc_status status = cqe->wc.status;

	softib_count(qp, cqe->is_send ? send_failure(status) : recv_failure(status));
}

int softib_counter_raise(struct softib_adapter *adapter, const char *name, u32 amount)
{
	struct softib_counters *counters = &adapter->counters;
	u64 *value = NULL;
	unsigned int i;

	if (adapter->card->has_pma && !strcmp(name, LINK_WAIT))
		value = &counters->xmit_wait;
	for (i = 0; i < counters->count; i++)
		if (!strcmp(name, counters->descs[i].name))
			value = &counters->raised[i];
	if (!value)
		return -ENOENT;

	spin_lock_irq(&softib_lock);
	*value += amount;
	spin_unlock_irq(&softib_lock);
	return 0;
}

static struct rdma_hw_stats *alloc_stats(struct ib_device *ibdev, softib_port_t port)
{
	const struct softib_counters *counters = &to_adapter(ibdev)->counters;

	if (!port)
		return NULL;
	return rdma_alloc_hw_stats_struct(counters->descs, counters->count,
					  RDMA_HW_STATS_DEFAULT_LIFESPAN);
}

static int get_stats(struct ib_device *ibdev, struct rdma_hw_stats *stats, softib_port_t port,
		     int index)
{
	const struct softib_adapter *adapter = to_adapter(ibdev);
	const struct softib_counters *counters = &adapter->counters;
	unsigned int i, tally;

	/* A card has to ask its firmware. */
	might_sleep();

	spin_lock_irq(&softib_lock);
	for (i = 0; i < counters->count; i++) {
		unsigned long tallies = adapter->card->counters[i].tallies;

		stats->value[i] = counters->raised[i];
		for_each_set_bit(tally, &tallies, SOFTIB_TALLIES)
			stats->value[i] += counters->tallies[tally];
	}
	spin_unlock_irq(&softib_lock);
	return counters->count;
}

static const struct ib_device_ops stats_ops = {
	.alloc_hw_port_stats	= alloc_stats,
	.get_hw_stats		= get_stats,
};

void softib_counters_init(struct softib_adapter *adapter)
{
	const struct softib_counter *counter = adapter->card->counters;
	struct softib_counters *counters = &adapter->counters;

	if (!counter)
		return;

	for (; counter->name && !WARN_ON(counters->count == SOFTIB_MAX_COUNTERS); counter++)
		counters->descs[counters->count++].name = counter->name;
	ib_set_device_ops(&adapter->ibdev, &stats_ops);
}
