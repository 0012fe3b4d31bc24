// SPDX-License-Identifier: GPL-2.0-only
/*
 * A fault in rxe, without kcmping. When it retransmits, it also carries out again
 * the local operations behind the lost packet, and the second time they fail.
 * REG_MR and LOCAL_INV are not open to user space, so this binds a memory window.
 *
 *	cc -o build/rxe-replay selftests/soak/kernel-faults/rxe-replay.c -libverbs
 *	scripts/vm -- build/rxe-replay
 */

#include <errno.h>
#include <error.h>
#include <infiniband/verbs.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define check(condition) ((condition) ? (void)0 : error(2, errno, "%s", #condition))

/* rxe0's GID for 192.0.2.1, on the network of net-setup.sh. */
static int find_gid(struct ibv_context *device, union ibv_gid *gid)
{
	int index = 0;

	do
		check(!ibv_query_gid(device, 1, ++index, gid));
	while (gid->raw[11] != 0xff || gid->raw[12] != 192);
	return index;
}

/* To a QP that does not exist, with 7 retries, which to rxe are endless. */
static void connect_to_nobody(struct ibv_qp *qp)
{
	struct ibv_qp_attr attr = {
		.port_num = 1, .path_mtu = IBV_MTU_256, .dest_qp_num = 0xfffff, .timeout = 14,
		.retry_cnt = 7, .ah_attr = { .is_global = 1, .port_num = 1, .grh.hop_limit = 1 },
	};

	attr.ah_attr.grh.sgid_index = find_gid(qp->context, &attr.ah_attr.grh.dgid);
	attr.qp_state = IBV_QPS_INIT;
	check(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_PKEY_INDEX | IBV_QP_PORT |
			     IBV_QP_ACCESS_FLAGS));
	attr.qp_state = IBV_QPS_RTR;
	check(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU |
			     IBV_QP_DEST_QPN | IBV_QP_RQ_PSN | IBV_QP_MAX_DEST_RD_ATOMIC |
			     IBV_QP_MIN_RNR_TIMER));
	attr.qp_state = IBV_QPS_RTS;
	check(!ibv_modify_qp(qp, &attr, IBV_QP_STATE | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
			     IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN | IBV_QP_MAX_QP_RD_ATOMIC));
}

/* Return whether a QP is still retrying its SEND after a second. */
static int survives(struct ibv_pd *pd, int with_bind)
{
	static char memory[64];
	struct ibv_cq *cq = ibv_create_cq(pd->context, 8, NULL, NULL, 0);
	struct ibv_mr *mr = ibv_reg_mr(pd, memory, sizeof(memory), IBV_ACCESS_MW_BIND);
	struct ibv_mw *mw = ibv_alloc_mw(pd, IBV_MW_TYPE_2);
	struct ibv_qp_init_attr init = {
		.send_cq = cq, .recv_cq = cq, .qp_type = IBV_QPT_RC, .cap = { 4, 1, 1, 1, 0 },
	};
	struct ibv_send_wr bind = { .opcode = IBV_WR_BIND_MW }, *bad;
	struct ibv_send_wr send = { .opcode = IBV_WR_SEND, .next = with_bind ? &bind : NULL };
	struct ibv_qp_attr attr;
	struct ibv_qp *qp;

	check(cq && mr && mw && (qp = ibv_create_qp(pd, &init)));
	connect_to_nobody(qp);
	bind.bind_mw.mw = mw;
	bind.bind_mw.rkey = ibv_inc_rkey(mw->rkey);
	bind.bind_mw.bind_info = (struct ibv_mw_bind_info) {
		mr, (uintptr_t)memory, sizeof(memory), IBV_ACCESS_REMOTE_READ
	};
	check(!ibv_post_send(qp, &send, &bad));

	/* The first retry is 67 ms away. */
	usleep(20000);
	check(!ibv_query_qp(qp, &attr, IBV_QP_STATE, &init) && attr.qp_state == IBV_QPS_RTS);
	sleep(1);
	check(!ibv_query_qp(qp, &attr, IBV_QP_STATE, &init));
	return attr.qp_state == IBV_QPS_RTS;
}

int main(void)
{
	struct ibv_device **device = ibv_get_device_list(NULL);
	struct ibv_context *context;
	struct ibv_pd *pd;

	while (device && *device && strcmp(ibv_get_device_name(*device), "rxe0"))
		device++;
	check(device && *device && (context = ibv_open_device(*device)) &&
	      (pd = ibv_alloc_pd(context)));

	printf("a SEND alone: %s\n", survives(pd, 0) ? "retrying" : "the QP has failed");
	printf("with a bind behind it: %s\n", survives(pd, 1) ? "retrying" : "the QP has failed");
	return 0;
}
