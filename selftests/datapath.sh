#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# lat, bw and reg: every operation, size, direction, wait mode and way of
# registering. All but a few cases alternate between the two CMs.

# shellcheck source=selftests/lib/packets.sh
source "${0%/*}/lib/packets.sh"
# shellcheck source=selftests/lib/features.sh
source "$HERE/lib/features.sh"

MiB=$((1 << 20))
declare -A OPS=([rxe]="send write read" [siw]="send write read")
! rxe_answers_atomics || OPS[rxe]+=" atomic"

# on rxe|siw: start the servers, and aim the client at that device
on()
{
	DEVICE=$1
	TURN=0
	serve_both
	job cli warmup=0
}

aim()
{
	if [[ $DEVICE == siw ]]; then
		AIM=(source= "address=$IWARP")
	else
		AIM=(source= "cm=${CMS[TURN++ % 2]}")
	fi
}

# moves OPS KEY=VALUE...: the run passes, and both ends count OPS and the same bytes
moves()
{
	local ways=1 size

	aim
	passes "${AIM[@]}" "${@:2}"
	[[ ${R[workload]}/${R[op]} != lat/@(send|write) ]] || ways=2
	read -r size <"$JOBS/cli/size"
	has "ops=$1" "peer_ops=$1" "bytes=$(($1 * ${size/auto/R[size]} * ways))" "peer_bytes=${R[bytes]}"
}

# size_for OP SIZE
size_for()
{
	SIZE=size=$2
	[[ $1 != atomic ]] || SIZE=size=8
}

every_op_counts_alike_at_both_ends()
{
	local op

	on "$1"
	for op in ${OPS[$1]}; do
		size_for "$op" 3000
		moves 20 workload=lat "op=$op" "$SIZE" count=20
		holds "${R[rtt_ns.min]} > 0 && ${R[rtt_ns.p50]} <= ${R[rtt_ns.max]}"
		moves 300 workload=bw count=300
		case $op in
		send | write) has "tx_bytes=${R[bytes]}" rx_bytes=0 ;;
		*) has tx_bytes=0 "rx_bytes=${R[bytes]}" ;;
		esac
	done
}

either_end_or_both_can_post()
{
	local op

	on "$1"
	for op in ${OPS[$1]}; do
		size_for "$op" 700
		moves 100 workload=bw "op=$op" "$SIZE" count=100 depth=8 bidir=0 reverse=1
		case $op in
		send | write) has tx_bytes=0 ;;
		*) has rx_bytes=0 ;;
		esac
		moves 200 reverse=0 bidir=1
		has "tx_bytes=${R[rx_bytes]}"
	done
}

verified_data_is_intact()
{
	local op

	on "$1"
	for op in ${OPS[$1]}; do
		size_for "$op" 5001
		moves 80 workload=bw "op=$op" "$SIZE" count=40 depth=6 offset=4088 verify=1 bidir=1
		moves 10 workload=lat count=10
	done
}

# These are the lengths of control messages, and of a receive's head.
sends_are_not_taken_for_control_messages()
{
	local size

	on "$1"
	for size in 1 24 28 472 512 513; do
		moves 60 workload=bw op=send "size=$size" count=30 depth=4 verify=1 bidir=1
	done
}

largest_message_spans_mrs_and_counts_once()
{
	local op

	on "$1"
	for op in send write read; do
		moves 1 workload=bw "op=$op" size=8M count=1 offset=1 verify=1
		holds "${R[segment]} < 8 * $MiB"
	done
	moves 1 workload=lat op=write size=$((2 * MiB + 1)) verify=0
	moves 1 op=send
}

# per_io_passes DEVICE OP:INVALIDATE...
per_io_passes()
{
	local pair

	on "$1"
	for pair in "${@:2}"; do
		[[ ${OPS[$1]} == *"${pair%:*}"* ]] || continue
		size_for "${pair%:*}" 9000
		moves 40 workload=bw "op=${pair%:*}" "invalidate=${pair#*:}" "$SIZE" reg=per-io \
			count=20 depth=4 offset=1000 verify=1 bidir=1
		moves 5 workload=lat count=5 verify=0
	done
}

missing_features_exit_4_by_name()
{
	serve rdma_cm
	tool 4 lat "$IWARP" --op atomic
	expect message "$OUT$ERR" "*siw0 does not support atomics*"
	if [[ ${OPS[rxe]} != *atomic ]]; then
		tool 4 lat "$SERVER" -I "$CLIENT" --op atomic
		expect message "$OUT$ERR" "*rxe1 does not support atomics*"
	fi
	tool 4 bw "$SERVER" --op read --reg per-io --invalidate read
	expect message "$OUT$ERR" "*rxe1 does not support READ_WITH_INV*"

	# Here it is the server that would have to post one.
	fails unsupported reg=per-io invalidate=read count=1
	has error.side=peer "error.message=*READ_WITH_INV*"
}

every_wait_mode_passes()
{
	local wait

	on "$1"
	for wait in poll event softirq workqueue; do
		moves 10 "wait=$wait" workload=lat op=write count=10
		has "wait=$wait"
		case $wait in
		poll) has arrival=memory ;;
		*) has arrival=send ;;
		esac
		moves 300 workload=bw op=send size=64 count=300
	done
}

# damage_is_found OP SIDE_THAT_CHECKS
damage_is_found()
{
	local fault

	on rxe
	for fault in corrupt stale shift swap; do
		aim
		fails corrupt "${AIM[@]}" workload=bw "op=$1" size=2000 count=20 verify=1 \
			"fault=$fault" fault_at=7
		has error.corrupt.op=7 "error.side=$2"
		[[ $fault != corrupt ]] || has error.corrupt.offset=1000 \
			"error.corrupt.actual=$((${R[error.corrupt.expected]} ^ 0x80))"
	done
}

qps_share_the_count_and_make_one_client()
{
	on rxe
	moves 103 workload=bw size=256 qps=4 count=103 warmup=0.01
	has qps=4
	served rdma_cm 0
	has state=passed ops=103
	moves 2 workload=lat count=2
	has qps=2
}

worker_is_on_cpu()
{
	local task name

	for task in /proc/[0-9]*; do
		{ read -r name <"$task/comm"; } 2>/dev/null || continue
		[[ $name == "kcmping/$1" && $(<"$task/status") == *$'Cpus_allowed_list:\t'"$2"$'\n'* ]] &&
			return
	done
	return 1
}

threads_are_spread_or_pinned()
{
	[[ -d /sys/devices/system/cpu/cpu1 ]] || skip "needs two CPUs"
	serve rdma_cm
	start cli workload=lat qps=2 duration=0 wait=event
	await progressed cli
	worker_is_on_cpu c0 0
	worker_is_on_cpu c1 1
	put cli run=0 cpus=1 run=1
	await progressed cli
	worker_is_on_cpu c0 1
	worker_is_on_cpu c1 1
}

tuning_is_granted_within_limits()
{
	on siw
	moves 100 workload=bw size=64 count=100 depth=5 chain=64 signal=100 inline=1024
	has depth=5 chain=5 signal=5 inline=64
	moves 100 depth=16 chain=3 signal=7 inline=0
	has depth=16 chain=3 signal=7 inline=0

	# rxe's largest CQ is too small for this.
	DEVICE=rxe
	moves 20 "address=$SERVER" depth=4096 count=10 reg=per-io bidir=1
	holds "${R[depth]} > 1000 && ${R[depth]} < 4096"
}

# histogram_holds COUNT: it may need several pages
histogram_holds()
{
	local number count next total=0

	while [[ $(<"$JOBS/cli/result/histogram") ]]; do
		while read -r number _ _ count; do
			total=$((total + count)) next=$((number + 1))
		done <"$JOBS/cli/result/histogram"
		put cli "result/histogram=$next"
	done
	expect "histogram total" "$total" "$1"
}

timed_runs_exclude_their_warm_up()
{
	serve rdma_cm
	passes workload=lat duration=0.3 warmup=0.05
	holds "${R[elapsed_ns]} >= 300000000 && ${R[warmup_ops]} > 0"
	has "peer_ops=${R[ops]}"
	histogram_holds "${R[ops]}"

	passes workload=bw size=4k depth=8 interval=0.1
	holds "${R[elapsed_ns]} >= 300000000 && ${R[warmup_ops]} > 0"
	has "peer_ops=${R[ops]}"
	expect samples "$(<"$JOBS/cli/result/samples")" "0 * 0"
	histogram_holds $(((R[ops] + R[signal] - 1) / R[signal]))
}

bw_times_evenly_spaced_messages()
{
	on rxe
	moves 400 workload=bw size=64 count=400 depth=16 signal=4
	histogram_holds 100
	moves 400 depth=256 signal=1
	histogram_holds 13
	moves 2 size=$((2 * MiB + 1)) count=2 depth=2
	histogram_holds 2
	moves 10 size=64 count=10 reverse=1
	histogram_holds 0
}

# All eight are posted at once, and 10 Mbit/s carries a byte in 800 ns.
bw_latency_includes_the_link_and_the_queue()
{
	local op from=() link=(delay 10ms rate 10mbit)

	on "$1"
	if [[ $1 == siw ]]; then
		tc qdisc add dev lo root netem "${link[@]}"
		at_exit tc qdisc delete dev lo root
	else
		netem "${link[@]}"
		from=("source=$CLIENT")
	fi
	for op in send write read; do
		moves 8 "${from[@]}" workload=bw "op=$op" size=16k count=8 depth=8 signal=1
		holds "${R[rtt_ns.min]} >= 20000000 + ${R[size]} * 800"
		holds "${R[rtt_ns.max]} >= 20000000 + ${R[bytes]} * 800"
		holds "${R[rtt_ns.max]} <= ${R[elapsed_ns]}"
	done
}

# Headers add 7% to packets of 1 KiB, and there is a little control traffic. Packets
# that overtake each other between two CPUs make rxe send its window again.
bytes_agree_with_the_wire()
{
	local counter=/sys/class/net/$2/statistics/rx_bytes before wire payload
	local retries=/sys/class/infiniband/rxe0/ports/1/hw_counters/completer_retry_err resent

	serve "$3"
	before=$(<"$counter") resent=$(<"$retries")
	passes "cm=$3" workload=bw "op=$1" size=16k count=100 depth=8 ack_timeout=22
	wire=$(($(<"$counter") - before))
	resent=$((($(<"$retries") - resent) * R[depth] * R[size]))
	payload=$((R[bytes] + R[warmup_ops] * R[size]))
	has bytes=1638400 peer_bytes=1638400
	holds "$wire > $payload && $wire < ($payload + $resent) * 110 / 100"
	served "$3" 0
	has bytes=1638400
}

registrations_are_counted()
{
	on "$1"
	aim
	passes "${AIM[@]}" workload=reg count=1000 size=100000 offset=3 depth=8
	has ops=1000 bytes=0
}

run_cases \
	'every_op_counts_alike_at_both_ends '{rxe,siw} \
	'either_end_or_both_can_post '{rxe,siw} \
	'verified_data_is_intact '{rxe,siw} \
	'sends_are_not_taken_for_control_messages '{rxe,siw} \
	'largest_message_spans_mrs_and_counts_once '{rxe,siw} \
	'per_io_passes rxe send:local write:local write:send read:local read:send atomic:send' \
	'per_io_passes siw send:local write:local write:send read:local read:read read:both' \
	missing_features_exit_4_by_name \
	'every_wait_mode_passes '{rxe,siw} \
	'damage_is_found '{'send peer','write peer','read local'} \
	qps_share_the_count_and_make_one_client \
	threads_are_spread_or_pinned \
	tuning_is_granted_within_limits \
	timed_runs_exclude_their_warm_up \
	bw_times_evenly_spaced_messages \
	'bw_latency_includes_the_link_and_the_queue '{rxe,siw} \
	'bytes_agree_with_the_wire '{'write veth1 rdma_cm','send veth1 ib_cm','read veth0 ib_cm'} \
	'registrations_are_counted '{rxe,siw}
