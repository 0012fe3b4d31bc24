/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What differs between kernels. Nothing here looks at a version number: stable
 * and vendor kernels backport, and OFED brings an RDMA core of another age.
 * Kbuild defines KCMPING_HAVE_x if the symbol x is exported.
 */
#ifndef KCMPING_BASE_COMPAT_H
#define KCMPING_BASE_COMPAT_H

#include <linux/device.h>
#include <linux/workqueue.h>
#include <net/net_namespace.h>
#include <rdma/ib_sa.h>

/* Kernels that have the new name log a warning when the old one is used. */
#if !defined(KCMPING_HAVE_system_dfl_wq) && !defined(system_dfl_wq)
#define system_dfl_wq system_unbound_wq
#endif

/*
 * An RDMA core that has only ib_prepare_cm_mra() cannot send an MRA at once, and sends
 * one when the REQ is repeated. Both calls ask the peer to wait for 4.096 us * 2^24,
 * about a minute.
 */
#ifdef KCMPING_HAVE_ib_send_cm_mra
#define KCMPING_MRA_AT_ONCE	true
#define kcmping_send_mra(cm)	ib_send_cm_mra(cm, 24, NULL, 0)
#else
#define KCMPING_MRA_AT_ONCE	false
#define kcmping_send_mra(cm)	ib_prepare_cm_mra(cm)
#endif

/* In older kernels, ib_sa_path_rec_get() gives its callback a signed number of paths. */
typedef void kcmping_signed_path_fn(int status, struct sa_path_rec *paths, int count,
				    void *context);
typedef int kcmping_signed_query_fn(struct ib_sa_client *client, struct ib_device *device,
				    u32 port, struct sa_path_rec *rec, ib_sa_comp_mask mask,
				    unsigned long timeout_ms, gfp_t gfp,
				    kcmping_signed_path_fn *callback, void *context,
				    struct ib_sa_query **query);

#define kcmping_sa_count_t \
	typeof(__builtin_choose_expr(__same_type(ib_sa_path_rec_get, kcmping_signed_query_fn), \
				     0, 0U))

/* In older kernels, a class interface's callbacks also take the interface. */
#define kcmping_class_callback(new, old) \
	__builtin_choose_expr(__same_type(((struct class_interface *)NULL)->add_dev, \
					  (int (*)(struct device *))NULL), new, old)

#define KCMPING_DEFINE_CLASS_INTERFACE(name, add, remove)				\
static int add##_of_old(struct device *dev, struct class_interface *unused)		\
{											\
	return add(dev);								\
}											\
static void remove##_of_old(struct device *dev, struct class_interface *unused)		\
{											\
	remove(dev);									\
}											\
static struct class_interface name = {							\
	.add_dev	= kcmping_class_callback(add, add##_of_old),			\
	.remove_dev	= kcmping_class_callback(remove, remove##_of_old),		\
}

#if IS_ENABLED(CONFIG_IPV6)
#define kcmping_bindv6only()	READ_ONCE(init_net.ipv6.sysctl.bindv6only)
#else
#define kcmping_bindv6only()	true
#endif

#endif
