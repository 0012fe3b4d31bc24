# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The kernel's own faults that no module can avoid, and whose reports would hide ours.
# Documentation/kernel-faults.rst lists them. A fix must bear being applied twice.

# In the top directory of a kernel's source.
apply_fixes()
{
	# siw takes a lock with softirqs enabled that TCP also takes in them. Lockdep reports
	# that when any listener closes with a connection unaccepted, and then switches off.
	sed -i 's/\(read_\(un\)\?lock\)(&sk->sk_callback_lock)/\1_bh(\&sk->sk_callback_lock)/' \
		drivers/infiniband/sw/siw/siw_{cm,qp}.c

	# ib_cm lets go of an id before it reports a timeout, and rdma_cm's handler trusts it.
	sed -i '/^static void cm_process_send_error(/,/^}/ {
		s/^\tcm_free_priv_msg(msg);/refcount_inc(\&cm_id_priv->refcount); &/
		s/^\tif (ret)$/cm_deref_id(cm_id_priv); &/
		s/^out_unlock:$/& cm_deref_id(cm_id_priv);/
	}' drivers/infiniband/core/cm.c

	# rxe looks a QP up under RCU, but frees it with no grace period. This uses a lock,
	# since a late free would hide a use after free of ours.
	sed -i -e 's/^void \*rxe_pool_get_index(/static DEFINE_SPINLOCK(lookups); &/' \
		-e 's/^\trcu_read_lock();/\tguard(spinlock_irqsave)(\&lookups); &/' \
		-e 's/^\t__rxe_put(elem);/\tscoped_guard(spinlock_irqsave, \&lookups) &/' \
		drivers/infiniband/sw/rxe/rxe_pool.c

	# rxe schedules a QP after it has queued the packet that holds its reference.
	sed -i 's/^\t\trxe_rcv_pkt(pkt, skb);/{ struct rxe_qp *qp = pkt->qp; rxe_get(qp); & rxe_put(qp); }/' \
		drivers/infiniband/sw/rxe/rxe_recv.c
}
