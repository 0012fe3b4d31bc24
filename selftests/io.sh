#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# io: both profiles, every place that data can travel in, many queues, a fixed rate, and
# how its runs fail.

# shellcheck source=selftests/lib/packets.sh
source "${0%/*}/lib/packets.sh"

# on rxe|siw: start the servers, and aim the client at that device
on()
{
	serve_both
	job cli workload=io warmup=0
	AIM=()
	[[ $1 == rxe ]] || AIM=(source= "address=$IWARP")
}

# moves READS WRITES KEY=VALUE...: the run passes, and both ends count the same
moves()
{
	passes "${AIM[@]}" "count=$(($1 + $2))" "${@:3}"
	has "ops=$(($1 + $2))" "peer_ops=$(($1 + $2))" "peer_bytes=${R[bytes]}" \
		"reads.ops=$1" "reads.bytes=$(($1 * R[size]))" "rx_bytes=${R[reads.bytes]}" \
		"writes.ops=$2" "writes.bytes=$(($2 * R[size]))" "tx_bytes=${R[writes.bytes]}"
}

the_defaults_are_those_of_nvme()
{
	on rxe
	moves 40 0 warmup=0.1
	has size=4096 profile=nvme read=100 depth=32 qps=1 queue_size=128 in_capsule=4096 \
		srq=false rate=0 qp.retry_count=7 qp.rnr_retry=7 unsent_ops= writes.rtt_ns.p50=
	holds "${R[warmup_ops]} > 0 && ${R[reads.rtt_ns.min]} > 0"
	holds "${R[reads.rtt_ns.max]} == ${R[rtt_ns.max]}"

	served rdma_cm 0
	has state=passed workload=io ops=40 "tx_bytes=$((40 * 4096))" 'warmup_ops=[1-9]*'
}

nfs_has_its_own_retries_unless_others_are_asked_for()
{
	on rxe
	moves 4 0 profile=nfs cm=ib_cm
	has qp.retry_count=6 qp.rnr_retry=0 retry_count=6 rnr_retry=0
	moves 4 0 retry_count=7 rnr_retry=7
	has qp.retry_count=7 qp.rnr_retry=7
}

# The sizes are on either side of what each profile sends inline.
verified_data_is_intact()
{
	local size

	on "$1"
	job cli "profile=$2" "cm=$3" read=30 verify=1 depth=5 offset=4090
	moves 3 7 size=1
	for size in "${R[in_capsule]}" $((R[in_capsule] + 1)) 70000; do
		moves 3 7 "size=$size"
	done
	holds "${R[writes.rtt_ns.min]} > 0"
	moves 1 1 size=1M offset=0 read=50
}

every_wait_mode_works()
{
	local mode

	on "$1"
	for mode in poll event softirq workqueue; do
		moves 10 10 "wait=$mode" read=50 qps=2 depth=4 verify=1 "profile=$2"
	done
}

# damage_is_found DEVICE PROFILE READ SIZE FINDER
damage_is_found()
{
	local fault number=0

	on "$1"
	for fault in corrupt stale shift swap; do
		fails corrupt "${AIM[@]}" "profile=$2" "read=$3" "size=$4" count=9 depth=2 verify=1 \
			"fault=$fault" fault_at=5
		has error.corrupt.op=5 "error.side=$5"
		[[ $fault != corrupt ]] || has "error.corrupt.offset=$(($4 / 2))"
		served rdma_cm $((number++))
		has state=failed error.reason=corrupt error.corrupt.op=5
	done
}

# resources KIND DEVICE: sets RESOURCES to the number that the module has
resources()
{
	RESOURCES=$(rdma resource show "$1" dev "$2" | grep -c kcmping) || true
}

# The job has a thread to supervise it and one to run it, and each listener has one.
queues_have_no_threads()
{
	on rxe
	start cli qps=256 depth=1 size=512 count=0 rate=200
	await progressed cli
	has_live $((2 * 257)) connections || fail "not all the queues are connected"
	has_live 4 threads || fail "there are more threads: $(<"$STATUS/live/threads")"
	put cli run=0
	finish cli
	has state=cancelled
	served rdma_cm 0
	has state=cancelled error.endless=true
}

# There is one for each completion vector in use, and no more of those than CPUs.
queues_share_srqs()
{
	on rxe
	start cli qps=8 depth=2 count=0 rate=100 srq=1
	await progressed cli
	resources srq rxe1
	holds "$RESOURCES >= 1 && $RESOURCES <= $(nproc)"
	resources srq rxe0
	holds "$RESOURCES == 0"
}

shared_receives_carry_verified_data()
{
	local size

	on "$1"
	for size in 2000 9000; do
		moves 30 30 "profile=$2" "size=$size" read=50 qps=5 depth=3 srq=1 verify=1
	done
}

a_rate_is_kept()
{
	on rxe
	passes rate=40 duration=0.5 qps=3
	holds "${R[ops]} + ${R[unsent_ops]} == 20 && ${R[elapsed_ns]} >= ${R[ops]} * 25000000"
	moves 10 0 rate=50 duration=0
	holds "${R[elapsed_ns]} >= 200000000"
}

# An I/O takes at least 20 ms and one is due every 2, so the last of 20 ends 362 ms late.
latency_counts_from_when_an_io_was_due()
{
	on rxe
	netem delay 10ms
	moves 20 0 rate=500 depth=1
	holds "${R[rtt_ns.max]} >= 362000000"
	has unsent_ops=0
}

a_load_that_is_not_met_is_reported()
{
	on rxe
	netem delay 10ms
	passes rate=1000 depth=1 duration=0.2
	holds "${R[ops]} <= 13 && ${R[ops]} + ${R[unsent_ops]} == 200"
}

# rxe would repeat the registrations that are behind a lost command, and fail them.
lost_packets_are_retransmitted()
{
	on rxe
	rule lost "$RC numgen inc mod 53 == 7" drop
	filter
	moves 20 20 "profile=$1" read=50 size=5000 depth=8 verify=1 ack_timeout=13
	has_matched lost 3 || fail "too few packets were lost"
}

a_lost_rtu_does_not_stop_a_queue()
{
	on rxe
	moves 8 0 cm=ib_cm fault=no_rtu qps=2
}

a_silent_server_is_given_up_on()
{
	on rxe
	start cli count=0 timeout=1
	await progressed cli
	rule silence "$RC ip daddr $CLIENT" drop
	filter
	finish cli
	has state=failed error.reason=timeout error.phase=transfer
}

a_server_that_is_stopped_says_so()
{
	on "$1"
	start cli "${AIM[@]}" count=0 qps=3 depth=2 read=50
	await progressed cli
	put rdma_cm run=0
	finish cli
	has state=failed error.reason=peer_gone 'error.message=*stopped*'
}

# The queue's disconnect comes first, and the reason a round trip later on the control link.
a_distant_server_is_heard_out()
{
	on rxe
	netem delay 150ms
	fails corrupt read=0 count=2 depth=1 verify=1 fault=corrupt fault_at=1 ack_timeout=19
	has error.side=peer
}

the_depth_is_lowered_to_the_servers_memory()
{
	serve rdma_cm max_memory=8M
	AIM=()
	moves 8 0 workload=io warmup=0 size=256K qps=2
	holds "${R[depth]} < 16"
	fails limit size=1M qps=8
	has ops=0
}

# The limit comes down in steps that are smaller than what the spare entries take.
a_queue_gives_up_its_spare_entries_first()
{
	local kib

	on rxe
	for ((kib = 24 << 10; ; kib -= kib / 6)); do
		moves 0 2 read=0 qps=2 depth=70 size=512 "max_memory=${kib}K"
		((R[queue_size] == 128)) || break
	done
	has depth=70 queue_size=70
}

the_tool_runs_it()
{
	serve_both
	tool 0 io "$SERVER" -I "$CLIENT" --cm both -s 4k,8k --read 50 -c 10 --warmup 0 --json
	json '.runs | length == 4 and all(.ops == 10 and .reads.ops == 5 and .writes.rtt_ns.p50 > 0)'
	tool 1 io "$SERVER" -I "$CLIENT" -c 10 --warmup 0 --max-p99 1ns --json
	json '.runs[0].error.reason == "gate"'
	tool 2 io "$SERVER" -s 2m
}

run_cases \
	the_defaults_are_those_of_nvme \
	nfs_has_its_own_retries_unless_others_are_asked_for \
	'verified_data_is_intact '{'rxe nvme ib_cm','rxe nfs rdma_cm','siw '{nvme,nfs}' rdma_cm'} \
	'every_wait_mode_works '{'rxe nvme','siw nfs'} \
	'damage_is_found '{'rxe nvme 100 4096 local','rxe nfs 100 1000 local'} \
	'damage_is_found '{'rxe nvme 0 4096 peer','siw nvme 0 8192 peer'} \
	queues_have_no_threads \
	queues_share_srqs \
	'shared_receives_carry_verified_data '{'rxe nfs','siw nvme'} \
	a_rate_is_kept \
	latency_counts_from_when_an_io_was_due \
	a_load_that_is_not_met_is_reported \
	'lost_packets_are_retransmitted '{nvme,nfs} \
	a_lost_rtu_does_not_stop_a_queue \
	a_silent_server_is_given_up_on \
	'a_server_that_is_stopped_says_so '{rxe,siw} \
	a_distant_server_is_heard_out \
	the_depth_is_lowered_to_the_servers_memory \
	a_queue_gives_up_its_spare_entries_first \
	the_tool_runs_it
