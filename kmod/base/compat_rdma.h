/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between RDMA cores. See compat.h. */
#ifndef KCMPING_BASE_COMPAT_RDMA_H
#define KCMPING_BASE_COMPAT_RDMA_H

#include <linux/slab.h>
#include <rdma/ib_sa.h>
#include <rdma/ib_user_sa.h>
#include <rdma/ib_verbs.h>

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

/* A mask of 0 matches the whole service ID. */
#ifdef KCMPING_HAVE_service_mask
#define kcmping_ib_cm_listen(cm, service_id)	ib_cm_listen(cm, service_id, 0)
#else
#define kcmping_ib_cm_listen(cm, service_id)	ib_cm_listen(cm, service_id)
#endif

/* An older rdma_cm always gives a QP the longest RNR timer, which can be changed afterwards. */
#ifdef KCMPING_HAVE_rdma_set_min_rnr_timer
#define KCMPING_CMA_SETS_RNR_TIMER		true
#define kcmping_set_min_rnr_timer(cm, timer)	rdma_set_min_rnr_timer(cm, timer)
#else
#define KCMPING_CMA_SETS_RNR_TIMER		false
#define kcmping_set_min_rnr_timer(cm, timer)	((void)(cm), (void)(timer), 0)
#endif

#ifdef KCMPING_HAVE_kernel_cap_flags
#define kcmping_has_gap_mrs(attrs)	((attrs)->kernel_cap_flags & IBK_SG_GAPS_REG)
#else
#define kcmping_has_gap_mrs(attrs)	((attrs)->device_cap_flags & IB_DEVICE_SG_GAPS_REG)
#endif

/* Nothing shows that rxe has left tasklets for a workqueue, but this came to the core later. */
#define KCMPING_RXE_MAY_HAVE_TASKLETS (!__is_defined(KCMPING_HAVE_fill_res_srq_entry))

#define KCMPING_IW_CM_HAS_AFONLY __is_defined(KCMPING_HAVE_afonly)

/*
 * KCMPING_DEFINE_SA_CALLBACK() makes a callback for ib_sa_path_rec_get() out of a function
 * that takes an array of paths. The oldest cores answer with one path and no flags, and
 * the next count in a signed number.
 */
#ifdef KCMPING_HAVE_num_prs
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

#define kcmping_path_flags(path) ((path)->flags)
#define KCMPING_DEFINE_SA_CALLBACK(name, fn)							\
static void name(int status, struct sa_path_rec *paths, kcmping_sa_count_t count, void *context)\
{												\
	fn(status, paths, count, context);							\
}
#else
#define kcmping_path_flags(path) ((void)(path), 0)
#define KCMPING_DEFINE_SA_CALLBACK(name, fn)							\
static void name(int status, struct sa_path_rec *path, void *context)				\
{												\
	fn(status, path, 1, context);								\
}
#endif

/*
 * kcmping_alloc_hw_stats() makes room for a port's counters or, if the driver counts only
 * for the device as a whole, for those, and then sets @port to 0. An older core has one
 * operation for both, which returns NULL for the kind that the driver lacks.
 */
#ifdef KCMPING_HAVE_alloc_hw_port_stats
#define kcmping_has_hw_stats(ops) ((ops)->alloc_hw_port_stats || (ops)->alloc_hw_device_stats)

static inline struct rdma_hw_stats *kcmping_alloc_hw_stats(struct ib_device *ibdev, u32 *port)
{
	if (ibdev->ops.alloc_hw_port_stats)
		return ibdev->ops.alloc_hw_port_stats(ibdev, *port);
	*port = 0;
	return ibdev->ops.alloc_hw_device_stats(ibdev);
}
#else
#define kcmping_has_hw_stats(ops) ((ops)->alloc_hw_stats)

static inline struct rdma_hw_stats *kcmping_alloc_hw_stats(struct ib_device *ibdev, u32 *port)
{
	struct rdma_hw_stats *stats = ibdev->ops.alloc_hw_stats(ibdev, *port);

	if (stats)
		return stats;
	*port = 0;
	return ibdev->ops.alloc_hw_stats(ibdev, 0);
}
#endif

#ifdef KCMPING_HAVE_rdma_stat_desc
#define kcmping_stat_name(stats, i)		((stats)->descs[i].name)
#define kcmping_stat_is_optional(stats, i)	((stats)->descs[i].flags & IB_STAT_FLAG_OPTIONAL)
#else
#define kcmping_stat_name(stats, i)		((stats)->names[i])
#define kcmping_stat_is_optional(stats, i)	((void)(stats), (void)(i), false)
#endif

#ifndef KCMPING_HAVE_rdma_free_hw_stats_struct
#define rdma_free_hw_stats_struct kfree
#endif

#endif
