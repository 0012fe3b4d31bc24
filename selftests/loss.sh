#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A bad network: CM messages that are lost, repeated or overtaken. Retries take
# seconds, so each case runs all its pairings of CMs at once.

# shellcheck source=selftests/lib/packets.sh
source "${0%/*}/lib/packets.sh"
# shellcheck source=selftests/lib/features.sh
source "$HERE/lib/features.sh"

# After a lost DREQ or DREP, a CM still has the QP that the other end has destroyed.
needs_fresh_qp_numbers()
{
	! rxe_reuses_qp_numbers || skip "this rxe reuses a QP's number at once, which a CM finds stale"
}

lanes_for_each_message()
{
	needs_fresh_qp_numbers
	lanes {rdma_cm,ib_cm}-{rdma_cm,ib_cm}-{REQ,REP,DREQ,DREP}
	separate_lanes
}

# rdma_cm takes 4.6 seconds over each retry, so it loses only one.
first_few_of_each_message_are_retried()
{
	local lane first
	local -A few=([rdma_cm]=1 [ib_cm]=3)

	lanes_for_each_message
	for lane in "${LANES[@]}"; do
		first="numgen inc mod 1000 < ${few[${lane%%-*}]}"
		rule "$lane" "${LANE[$lane]} ${MESSAGE[${lane##*-}]} $first" drop
		[[ $lane != ib_cm-* ]] || put "$lane" cm_timeout=17
	done
	filter

	for lane in "${LANES[@]}"; do
		launch "$lane" count=2
	done
	for lane in "${LANES[@]}"; do
		ended "$lane" state=passed ops=2 warning=
		timeline "$lane"
		in_order local.{req_sent,rep_received,dreq_sent,drep_received}
		server_saw "$lane" state=passed ops=2 warning=
		record "$lane.server" snapshot
		has clients.finished=1 clients.active=0
	done

	count_packets
	for lane in "${LANES[@]}"; do
		counted "$lane" "== ${few[${lane%%-*}]}"
	done
}

all_were_lost()
{
	case $1 in
	*-REQ | *-REP)
		ended "$1" state=failed error.reason=timeout error.phase=connect \
		      error.status_name=ETIMEDOUT 'error.message=*the REQ or its answer was lost*'
		;;&
	*-DREQ | *-DREP)
		ended "$1" state=passed ops=2 'warning=*the DREQ or the DREP was lost'
		;;&
	*-REQ)
		record "$1.server" snapshot
		has clients.finished=0 clients.active=0
		;;
	ib_cm-*-REP)
		server_saw "$1" error.reason=timeout 'error.message=*the REP or the RTU was lost'
		;;
	rdma_cm-*-REP)
		server_saw "$1" error.reason=peer_gone 'error.message=*gave up while connecting'
		;;
	*-DREQ)
		server_saw "$1" state=passed ops=2 'warning=*its DREQ may have been lost'
		;;
	*-DREP)
		server_saw "$1" state=passed ops=2 warning=
		;;
	esac
}

# A raw client's CM gives up first. rdma_cm's would take 74 seconds, so there
# the job's timeout ends the wait.
all_of_each_message_are_lost()
{
	local lane began

	lanes_for_each_message
	for lane in "${LANES[@]}"; do
		rule "$lane" "${LANE[$lane]} ${MESSAGE[${lane##*-}]}" drop
		[[ $lane != ib_cm-* ]] || put "$lane" cm_timeout=18 cm_retries=1
		put "$lane.server" timeout=5
	done
	filter

	for lane in "${LANES[@]}"; do
		launch "$lane" count=2 timeout=5
	done
	began=$SECONDS
	for lane in "${LANES[@]}"; do
		all_were_lost "$lane"
	done
	holds "$SECONDS - $began < 60"

	count_packets
	for lane in "${LANES[@]}"; do
		counted "$lane" '>= 1'
	done
}

# statistic FILE: one of the server's port
statistic()
{
	read -r VALUE <"/sys/class/infiniband/rxe1/ports/1/$1"
}

# verified_traffic_passes KEY=VALUE...
verified_traffic_passes()
{
	local lane
	# rxe cannot take the packets of one READ out of order: see kernel-faults.rst.
	local -A size=([ping]=1000 [bw]=2500)

	lanes "${PAIRINGS[@]/%/-ping}" "${PAIRINGS[@]/%/-bw}"
	for lane in "${LANES[@]}"; do
		[[ $lane != ib_cm-* ]] || put "$lane" cm_timeout=17
		launch "$lane" "workload=${lane##*-}" op=send verify=1 "size=${size[${lane##*-}]}" \
		       depth=4 warmup=0 count=5 "$@"
	done
	for lane in "${LANES[@]}"; do
		ended "$lane" state=passed ops=5 peer_ops=5 warning=
		server_saw "$lane" state=passed ops=5
		record "$lane.server" snapshot
		has clients.finished=1 clients.active=0
	done
}

duplicates_make_no_second_client()
{
	local before

	rule requests "${MESSAGE[REQ]}"
	filter
	netem duplicate 100%
	statistic hw_counters/duplicate_request
	before=$VALUE
	verified_traffic_passes
	statistic hw_counters/duplicate_request
	holds "$VALUE > $before"
	count_packets
	counted requests ">= 2 * ${#LANES[@]}"
}

# A quarter of the packets overtake the others.
reordering_passes()
{
	local before

	netem delay 10ms reorder 25%
	statistic hw_counters/out_of_seq_request
	before=$VALUE
	verified_traffic_passes ack_timeout=16
	statistic hw_counters/out_of_seq_request
	holds "$VALUE > $before"
}

random_loss_passes()
{
	needs_fresh_qp_numbers
	rule lost "$ROCE numgen random mod 100 < 5" drop
	filter
	verified_traffic_passes ack_timeout=16
	count_packets
	counted lost '>= 1'
}

# The client's first ACK or READ response answers the server's probe, which is then repeated.
a_lost_answer_to_a_probe_harms_nobody()
{
	serve rdma_cm timeout=3
	rule answer "ip saddr $CLIENT $ROCE $OPCODE { 0x10, 0x11 } numgen inc mod 1000 < 1" drop
	filter
	passes workload=connect count=1 hold=1 duration=5
	served rdma_cm 0
	has state=passed
	count_packets
	counted answer '== 1'
}

# rxe would repeat a registration that it had made behind a lost SEND, and fail it. Each end
# of each lane loses four of its first six SENDs.
registrations_outlast_a_retransmission()
{
	local lane end
	local -A tests=([reg]='workload=reg' [write]='workload=bw op=write reg=per-io depth=4'
			[read]='workload=bw op=read reg=per-io invalidate=send depth=4')

	! rxe_is_old || skip "this rxe has no fence that holds a registration back"
	lanes ib_cm-ib_cm-{reg,write,read}
	separate_lanes
	for lane in "${LANES[@]}"; do
		for end in saddr daddr; do
			rule "$lane" "${LANE[$lane]} ip $end $SERVER $ROCE $OPCODE { 0x04, 0x17 } \
				      numgen inc mod 1000 { 0, 2, 3, 5 }" drop
		done
	done
	filter

	for lane in "${LANES[@]}"; do
		# shellcheck disable=SC2086 # several settings
		launch "$lane" ${tests[${lane##*-}]} size=100 warmup=0 count=8 ack_timeout=14 timeout=10
	done
	for lane in "${LANES[@]}"; do
		ended "$lane" state=passed ops=8
	done
	count_packets
	for lane in "${LANES[@]}"; do
		counted "$lane" '>= 4'
	done
}

run_cases \
	registrations_outlast_a_retransmission \
	a_lost_answer_to_a_probe_harms_nobody \
	first_few_of_each_message_are_retried \
	all_of_each_message_are_lost \
	duplicates_make_no_second_client \
	reordering_passes \
	random_loss_passes
