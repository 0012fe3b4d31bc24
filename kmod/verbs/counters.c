// SPDX-License-Identifier: GPL-2.0-only
/*
 * A port's retry and error counters: the driver's, the link's and the CM's. They
 * belong to the port, so they also count what others do during a run.
 */

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/mount.h>
#include <rdma/ib_pma.h>

#include "base/compat.h"
#include "base/compat_rdma.h"
#include "base/error.h"
#include "verbs/counter_names.h"
#include "verbs/counters.h"

#define NR_LINK_COUNTERS 13

static const char *const cm_groups[] = { "cm_tx_retries", "cm_rx_duplicates" };
static const char *const cm_messages[] = { "req", "mra", "rej", "rep", "rtu", "dreq", "drep" };

static void add_counter(struct kcmping_reading *reading, enum kcmping_counted source,
			const char *name, u64 value)
{
	struct kcmping_counter *counter = &reading->counters[reading->count++];

	kcmping_identifier(counter->name, sizeof(counter->name), name, strlen(name));
	counter->value = value;
	reading->counted |= source;
}

/* Ask the driver directly, since sysfs answers from a cache that can outlast a short run. */
static int read_driver(struct kcmping_reading *reading, const struct kcmping_devref *dev,
		       struct rdma_hw_stats *stats, u32 port)
{
	/* Drivers count on the core to make one such call at a time. */
	static DEFINE_MUTEX(stats_lock);
	int i, count;

	if (!stats)
		return 0;

	mutex_lock(&stats_lock);
	count = dev->ibdev->ops.get_hw_stats(dev->ibdev, stats, port, 0);
	mutex_unlock(&stats_lock);

	for (i = 0; i < count && i < stats->num_counters; i++)
		if (!kcmping_stat_is_optional(stats, i) &&
		    kcmping_counts_trouble(kcmping_stat_name(stats, i),
					   kcmping_devref_port(dev)->quirks))
			add_counter(reading, KCMPING_COUNTED_DEVICE, kcmping_stat_name(stats, i),
				    stats->value[i]);
	return min(count, 0);
}

/* The link's counters get the names that they have in sysfs. */
static void add_link(struct kcmping_reading *reading, const struct ib_pma_portcounters *pma)
{
	const struct {
		const char *name;
		u32 value;
	} link[NR_LINK_COUNTERS] = {
		{ "symbol_error", be16_to_cpu(pma->symbol_error_counter) },
		{ "link_error_recovery", pma->link_error_recovery_counter },
		{ "link_downed", pma->link_downed_counter },
		{ "port_rcv_errors", be16_to_cpu(pma->port_rcv_errors) },
		{ "port_rcv_remote_physical_errors", be16_to_cpu(pma->port_rcv_remphys_errors) },
		{ "port_rcv_switch_relay_errors", be16_to_cpu(pma->port_rcv_switch_relay_errors) },
		{ "port_xmit_discards", be16_to_cpu(pma->port_xmit_discards) },
		{ "port_xmit_constraint_errors", pma->port_xmit_constraint_errors },
		{ "port_rcv_constraint_errors", pma->port_rcv_constraint_errors },
		{ "local_link_integrity_errors", pma->link_overrun_errors >> 4 },
		{ "excessive_buffer_overrun_errors", pma->link_overrun_errors & 0xf },
		{ "VL15_dropped", be16_to_cpu(pma->vl15_dropped) },
		{ "port_xmit_wait", be32_to_cpu(pma->port_xmit_wait) },
	};
	int i;

	for (i = 0; i < NR_LINK_COUNTERS; i++)
		add_counter(reading, KCMPING_COUNTED_DEVICE, link[i].name, link[i].value);
}

/* Query the port's performance management agent. On Ethernet its answer is blank or a repeat. */
static int read_link(struct kcmping_reading *reading, const struct kcmping_devref *dev)
{
	const int answered = IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
	size_t size = sizeof(struct ib_mad);
	struct ib_pma_mad *get, *answer;
	u16 pkey_index = 0;
	int ret;

	if (!kcmping_devref_port(dev)->has_sa || !dev->ibdev->ops.process_mad)
		return 0;
	get = kcalloc(2, sizeof(*get), GFP_KERNEL);
	if (!get)
		return -ENOMEM;

	answer = get + 1;
	get->mad_hdr = (struct ib_mad_hdr) {
		.base_version	= IB_MGMT_BASE_VERSION,
		.mgmt_class	= IB_MGMT_CLASS_PERF_MGMT,
		.class_version	= 1,
		.method		= IB_MGMT_METHOD_GET,
		.attr_id	= IB_PMA_PORT_COUNTERS,
	};
	((struct ib_pma_portcounters *)get->data)->port_select = dev->port;
	ret = dev->ibdev->ops.process_mad(dev->ibdev, IB_MAD_IGNORE_MKEY, dev->port, NULL, NULL,
					  (void *)get, (void *)answer, &size, &pkey_index);
	if ((ret & answered) == answered && !answer->mad_hdr.status)
		add_link(reading, (void *)answer->data);
	kfree(get);
	return 0;
}

static int read_cm_counter(struct kcmping_reading *reading, const struct kcmping_devref *dev,
			   struct vfsmount *sysfs, const char *group, const char *message)
{
	char text[2 * IB_DEVICE_NAME_MAX];
	struct file *file;
	ssize_t len;
	u64 value;

	snprintf(text, sizeof(text), "class/infiniband/%s/ports/%u/%s/%s", kcmping_devref_name(dev),
		 dev->port, group, message);
	file = file_open_root_mnt(sysfs, text, O_RDONLY, 0);
	if (IS_ERR(file))
		return PTR_ERR(file);
	len = kernel_read(file, text, sizeof(text) - 1, &(loff_t) { 0 });
	fput(file);
	if (len < 0)
		return len;

	text[len] = '\0';
	if (kstrtou64(text, 10, &value))
		return -EINVAL;
	snprintf(text, sizeof(text), "%s_%s", group, message);
	add_counter(reading, KCMPING_COUNTED_CM, text, value);
	return 0;
}

/*
 * ib_cm shows its counters nowhere but in sysfs, and tells nobody that it has sent a
 * message again. A private mount does not depend on what user space has mounted.
 */
static int read_cm(struct kcmping_reading *reading, const struct kcmping_devref *dev)
{
	struct vfsmount *sysfs;
	int group, i, ret = 0;

	if (!rdma_cap_ib_cm(dev->ibdev, dev->port))
		return 0;
	sysfs = vfs_kern_mount(get_fs_type("sysfs"), SB_KERNMOUNT, "sysfs", NULL);
	if (IS_ERR(sysfs))
		return PTR_ERR(sysfs);

	for (group = 0; group < ARRAY_SIZE(cm_groups); group++)
		for (i = 0; !ret && i < ARRAY_SIZE(cm_messages); i++)
			ret = read_cm_counter(reading, dev, sysfs, cm_groups[group],
					      cm_messages[i]);
	mntput(sysfs);
	return ret;
}

/* Read all of a port's counters. Return NULL if any read fails, so that no reading is partial. */
static struct kcmping_reading *read_port(const struct kcmping_devref *dev)
{
	size_t room = NR_LINK_COUNTERS + ARRAY_SIZE(cm_groups) * ARRAY_SIZE(cm_messages);
	const struct ib_device_ops *ops = &dev->ibdev->ops;
	struct rdma_hw_stats *stats = NULL;
	struct kcmping_reading *reading;
	u32 port = dev->port;

	/* cxgb4 counts for the device as a whole. */
	if (ops->get_hw_stats && kcmping_has_hw_stats(ops)) {
		stats = kcmping_alloc_hw_stats(dev->ibdev, &port);
		if (!stats)
			return NULL;
		room += stats->num_counters;
	}

	reading = kzalloc(struct_size(reading, counters, room), GFP_KERNEL);
	if (reading && (read_cm(reading, dev) || read_driver(reading, dev, stats, port) ||
			read_link(reading, dev))) {
		kfree(reading);
		reading = NULL;
	}
	if (reading)
		strscpy(reading->device, kcmping_devref_name(dev), sizeof(reading->device));
	rdma_free_hw_stats_struct(stats);
	return reading;
}

static struct kcmping_reading *read_if_there(const struct kcmping_baseline *baseline)
{
	struct kcmping_reading *reading = NULL;
	struct kcmping_devref dev = {};

	if (kcmping_devref_get(&dev, baseline->ibdev, baseline->port) &&
	    dev.ibdev->index == baseline->index)
		reading = read_port(&dev);
	kcmping_devref_put(&dev);
	return reading;
}

static void read_baseline(struct work_struct *work)
{
	struct kcmping_baseline *baseline = container_of(work, struct kcmping_baseline, work);

	baseline->reading = read_if_there(baseline);
}

void kcmping_baseline_init(struct kcmping_baseline *baseline)
{
	mutex_init(&baseline->lock);
	INIT_WORK(&baseline->work, read_baseline);
}

void kcmping_baseline_destroy(struct kcmping_baseline *baseline)
{
	cancel_work_sync(&baseline->work);
	kfree(baseline->latest);
	kfree(baseline->reading);
	mutex_destroy(&baseline->lock);
}

/*
 * Only the first call does anything. A card takes milliseconds to answer, so a work item
 * reads the counters, where that delays no handshake.
 */
void kcmping_baseline_start(struct kcmping_baseline *baseline, const struct kcmping_devref *dev)
{
	mutex_lock(&baseline->lock);
	if (!baseline->ibdev) {
		baseline->ibdev = dev->ibdev;
		baseline->index = dev->ibdev->index;
		baseline->port = dev->port;
		queue_work(system_dfl_wq, &baseline->work);
	}
	mutex_unlock(&baseline->lock);
}

void kcmping_baseline_await(struct kcmping_baseline *baseline)
{
	flush_work(&baseline->work);
}

/*
 * When a run fails, all its threads call this at once. A thread reuses a reading that
 * began after its own call did, so that they do not each query the device in turn.
 */
static struct kcmping_reading *read_now(struct kcmping_baseline *baseline)
{
	struct kcmping_reading *latest;
	ktime_t asked_at = ktime_get();

	guard(mutex)(&baseline->lock);

	if (!baseline->latest || !ktime_after(baseline->latest_at, asked_at)) {
		kfree(baseline->latest);
		baseline->latest_at = ktime_get();
		baseline->latest = read_if_there(baseline);
	}
	latest = baseline->latest;
	return latest ? kmemdup(latest, struct_size(latest, counters, latest->count), GFP_KERNEL) :
	       NULL;
}

/* Return each counter's delta since the baseline, or NULL if that cannot be known. */
struct kcmping_reading *kcmping_baseline_deltas(struct kcmping_baseline *baseline)
{
	struct kcmping_reading *before, *now;
	u32 i;

	kcmping_baseline_await(baseline);
	before = baseline->reading;
	now = before ? read_now(baseline) : NULL;
	if (!now || now->count != before->count) {
		kfree(now);
		return NULL;
	}

	/* A counter that has fallen was reset, so its value is a lower bound on its delta. */
	for (i = 0; i < now->count; i++)
		if (now->counters[i].value >= before->counters[i].value)
			now->counters[i].value -= before->counters[i].value;
	return now;
}

/* Copy the counters whose delta is not 0. @reading may be NULL. */
void kcmping_reading_digest(const struct kcmping_reading *reading, struct kcmping_deltas *deltas)
{
	u32 i;

	*deltas = (struct kcmping_deltas) { .known = reading };
	if (!reading)
		return;

	deltas->counted = reading->counted;
	memcpy(deltas->device, reading->device, sizeof(deltas->device));
	for (i = 0; i < reading->count; i++) {
		if (!reading->counters[i].value)
			continue;
		if (deltas->count < KCMPING_MAX_DELTAS)
			deltas->counters[deltas->count++] = reading->counters[i];
		else
			deltas->omitted++;
	}
}
