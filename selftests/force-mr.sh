#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# io with ib_core.force_mr, under which a server registers its side of every transfer too.

# shellcheck source=selftests/lib/ib.sh
source "${0%/*}/lib/ib.sh"

# moves_data KEY=VALUE...: with sizes that end within a page, and with the largest
moves_data()
{
	serve_both
	passes workload=io count=12 warmup=0 read=50 verify=1 depth=3 size=5000 "$@"
	passes profile=nfs size=1M count=2 depth=1
}

# On RoCE it would otherwise have none.
the_server_has_a_pool_of_mrs()
{
	serve_both
	start cli workload=io count=0 rate=10
	await progressed cli
	expect "its MRs" "$(rdma resource show mr dev rxe1)" '*kcmping*'
}

on_rxe()
{
	moves_data "cm=$1"
}

on_siw()
{
	moves_data source= "address=$IWARP"
}

# Without a LOCAL_INV ahead of it, rxe would repeat the first registration of an MR. The first
# packet of the second WRITE is lost, and the delay lets registrations get behind that.
rxe_may_retransmit()
{
	serve_both
	netem delay 20ms
	rule lost "$ROCE $OPCODE 0x06 numgen inc mod 1000 == 1" drop
	filter
	passes workload=io count=16 warmup=0 depth=8 verify=1
	has_matched lost || fail "no packet was lost"
}

# The server is on softib0, since changing softib1 restarts OpenSM.
on_card()
{
	cards "$1,plain"
	moves_data "source=${IB_ADDRESS[1]}" "address=${IB_ADDRESS[0]}" "cm=$2"
}

hns_is_refused_for_lack_of_local_inv()
{
	cards hns,plain
	serve_both
	fails unsupported workload=io "source=${IB_ADDRESS[1]}" "address=${IB_ADDRESS[0]}"
	has 'error.message=*LOCAL_INV*force_mr*'
}

if [[ $(</proc/cmdline) != *ib_core.force_mr=1* ]]; then
	echo "KTAP version 1"
	skip_all "needs a kernel that was booted with ib_core.force_mr=1"
fi

run_ib_cases \
	the_server_has_a_pool_of_mrs \
	"${CMS[@]/#/on_rxe }" \
	on_siw \
	rxe_may_retransmit \
	'on_card '{'plain ib_cm','mlx4 rdma_cm','mlx5 ib_cm','bnxt_re rdma_cm','irdma ib_cm'} \
	'on_card '{'erdma rdma_cm','hfi1 ib_cm'} \
	hns_is_refused_for_lack_of_local_inv
