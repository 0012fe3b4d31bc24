// SPDX-License-Identifier: GPL-2.0-only
/* The operations whose form differs between kernels. */

#include "softib.h"

/* There are no userspace verbs, but the core hides a device that lacks this operation. */
#ifdef SOFTIB_HAVE_DMAH
static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 struct ib_dmah *dmah, struct ib_udata *udata)
#else
static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 iova, int access,
				 struct ib_udata *udata)
#endif
{
	return ERR_PTR(-EOPNOTSUPP);
}

#ifndef SOFTIB_HAVE_CORE_QP
static struct ib_qp *allocate_qp(struct ib_pd *pd, struct ib_qp_init_attr *init,
				 struct ib_udata *udata)
{
	struct softib_qp *qp = kzalloc(sizeof(*qp), GFP_KERNEL);
	int ret;

	if (!qp)
		return ERR_PTR(-ENOMEM);

	qp->ibqp.device = pd->device;
	qp->ibqp.pd = pd;
	qp->ibqp.qp_type = init->qp_type;
	qp->ibqp.send_cq = init->send_cq;
	qp->ibqp.recv_cq = init->recv_cq;
	qp->ibqp.srq = init->srq;
	ret = softib_create_qp(&qp->ibqp, init, udata);
	if (ret) {
		kfree(qp);
		return ERR_PTR(ret);
	}
	return &qp->ibqp;
}

static int free_qp(struct ib_qp *ibqp, struct ib_udata *udata)
{
	int ret = softib_destroy_qp(ibqp, udata);

	kfree(to_qp(ibqp));
	return ret;
}
#endif

const struct ib_device_ops softib_compat_ops = {
	.reg_user_mr	= reg_user_mr,
#ifdef SOFTIB_HAVE_CORE_QP
	.create_qp	= softib_create_qp,
	.destroy_qp	= softib_destroy_qp,

	INIT_RDMA_OBJ_SIZE(ib_qp, softib_qp, ibqp),
#else
	.create_qp	= allocate_qp,
	.destroy_qp	= free_qp,
#endif
};
