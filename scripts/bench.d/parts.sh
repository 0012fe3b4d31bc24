#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2153 # guest and peers.sh set them
#
# What is measured. Each function named part_* is a part of scripts/bench.

DEPTH=128
CMS=(rdma_cm ib_cm)

# Counts that take about a second in an emulated guest.
declare -A PINGS=([rxe]=600 [veth]=400 [siw]=400) SMALL=([rxe]=19200 [veth]=9600 [siw]=9600)
declare -A LARGE=([rxe]=384 [veth]=192 [siw]=1024)
ROUND_TRIPS=2000
HOLD_ROUNDS=3
PARALLEL=8
MANY_HELD=7840

# on rxe|siw|veth|softib: on the first two, both ends are on one device; veth is rxe0 to rxe1
on()
{
	DEVICE=$1 DEVICE_CMS=("${CMS[@]}") FROM=()
	case $1 in
	rxe) HOST=192.0.2.2 ;;
	veth) HOST=192.0.2.2 FROM=(-I 192.0.2.1) ;;
	siw) HOST=198.51.100.1 DEVICE_CMS=(rdma_cm) ;;
	softib) HOST=203.0.113.2 FROM=(-I 203.0.113.1) ;;
	esac
}

# sample WORK WHO EXPRESSION [FILE]: a jq expression, of FILE if there is one
sample()
{
	local input=(-n)

	(($# == 3)) || input=("$4")
	jq -c --arg kernel "$KERNEL" --arg device "$DEVICE" --arg work "$1" --arg who "$2" \
		--arg version "$VERSION" --argjson round "$ROUND" \
		"{\$kernel, \$version, \$device, \$work, \$who, \$round, value: (.runs[0] | $3)}" \
		"${input[@]}"
}

# run CM COMMAND ARG...
run()
{
	kcmping "$2" "$HOST" "${FROM[@]}" --cm "$1" --json "${@:3}" >"$TMP/run" ||
		die "kcmping failed: $(<"$TMP/run")"
}

RATE='.ops * 1e9 / .elapsed_ns'

# turns: sets TURNS to the peer and our CMs, in each of their orders in turn. The peer
# is measured only beside today's kcmping.
turns()
{
	local all=(peer "${DEVICE_CMS[@]}") first

	((ROUND % 2 == 0 || ${#all[@]} < 3)) || all=(peer "${all[2]}" "${all[1]}")
	first=$((ROUND % ${#all[@]}))
	TURNS=("${all[@]:first}" "${all[@]:0:first}")
	[[ $VERSION == current ]] || read -ra TURNS <<<"${TURNS[*]/peer}"
}

# rounds LABEL COMMAND: the release takes no turn across the veth pair, to save time
rounds()
{
	for ((ROUND = 0; ROUND < ROUNDS; ROUND++)); do
		say "$1: round $((ROUND + 1)) of $ROUNDS"
		if [[ $DEVICE == veth ]]; then
			use current
			warm_up
			"$2"
		else
			each_version "$2"
		fi
	done
}

# take_turns COMMAND ARG...: run COMMAND WHO ARG... for each in TURNS. Both addresses of the veth
# pair are this host's, so a tool could bypass it; each of them sends far more than 100 packets.
take_turns()
{
	local who before counter=/sys/class/net/veth1/statistics/rx_packets

	turns
	for who in "${TURNS[@]}"; do
		before=$(<"$counter")
		"$1" "$who" "${@:2}"
		[[ $DEVICE != veth ]] || (($(<"$counter") - before > 100)) ||
			die "$who did not cross the veth pair in $*"
	done
}

measure_ping()
{
	if [[ $1 == peer ]]; then
		rping_rate "${PINGS[$DEVICE]}"
		sample ping peer "$VALUE"
	else
		run "$1" ping -i 0 -q -c "${PINGS[$DEVICE]}"
		sample ping "$1" "$RATE" "$TMP/run"
	fi
}

# measure_bw WHO WORK OP SIZE COUNT
measure_bw()
{
	if [[ $1 == peer ]]; then
		# shellcheck disable=SC2086 # several options
		perftest_rate "ib_$3_bw" "$4" "$5" "$DEPTH" ${TUNED[$2]}
		sample "$2" peer "$VALUE"
	else
		run "$1" bw --op "$3" -s "$4" -c "$5" --depth "$DEPTH"
		sample "$2" "$1" "$RATE" "$TMP/run"
	fi
}

# perftest prints half a round trip, in microseconds.
measure_lat()
{
	if [[ $1 == peer ]]; then
		perftest ib_send_lat -s 64 -n "$ROUND_TRIPS" -I 64
		sample p50 peer "${ROW[4]}"
		sample p99 peer "${ROW[7]}"
	else
		run "$1" lat --op send -s 64 -c "$ROUND_TRIPS"
		sample p50 "$1" '.rtt_ns.p50 / 2000' "$TMP/run"
		sample p99 "$1" '.rtt_ns.p99 / 2000' "$TMP/run"
	fi
}

speed_round()
{
	take_turns measure_ping
	take_turns measure_bw write64 write 64 "${SMALL[$DEVICE]}"
	take_turns measure_bw write64k write 65536 "${LARGE[$DEVICE]}"
	take_turns measure_bw read64k read 65536 "${LARGE[$DEVICE]}"
	take_turns measure_lat
}

speed_on()
{
	local -A TUNED

	on "$1"
	best_settings ib_write_bw 64 "${SMALL[$1]}" && TUNED[write64]=$BEST
	best_settings ib_write_bw 65536 "${LARGE[$1]}" && TUNED[write64k]=$BEST
	best_settings ib_read_bw 65536 "${LARGE[$1]}" && TUNED[read64k]=$BEST
	rounds "$1" speed_round
}

part_speed()
{
	speed_on rxe
	speed_on siw
	[[ $KERNEL != 6.12 ]] || speed_on veth
}

measure_connect()
{
	if [[ $1 == peer ]]; then
		cmtime_rate 200
		sample connect peer "$VALUE"
	else
		run "$1" connect -c 200 --parallel 64
		sample connect "$1" "$RATE" "$TMP/run"
	fi
}

# Sets KIB. Free memory would also move with the page cache and the allocators' spare pages.
kernel_memory()
{
	local key value

	KIB=0
	while read -r key value _; do
		case $key in
		SUnreclaim: | VmallocUsed:) KIB=$((KIB + value)) ;;
		esac
	done </proc/meminfo
}

# As kernel_memory, once it has stopped falling: the kernel frees a run's memory after its end.
settled_kernel_memory()
{
	local last=0

	for _ in {1..60}; do
		echo 3 >/proc/sys/vm/drop_caches
		kernel_memory
		((!last || last - KIB >= 128)) || return 0
		last=$KIB
		sleep 1
	done
	die "the kernel's memory use did not settle"
}

# hold_time CM COUNT: to open and close them
hold_time()
{
	run "$1" connect -c "$2" --parallel "$PARALLEL" --hold
	sample "hold_time/$1" "$2" .elapsed_ns "$TMP/run"
}

# hold CM COUNT [OPTION]...: return once they are open, until release
hold()
{
	local live=0

	"${TOOL[$VERSION]}" connect "$HOST" --cm "$1" -c "$2" --parallel "$PARALLEL" --hold -t 1200 \
		"${@:3}" &>"$TMP/holder" &
	HOLDER=$!
	while ((live < 2 * $2)); do
		kill -0 "$HOLDER" || die "kcmping could not hold $2 connections: $(<"$TMP/holder")"
		sleep 0.5
		read -r live </sys/kernel/kcmping/live/connections
	done
}

release()
{
	kill "$HOLDER" 2>/dev/null || true
	wait "$HOLDER" || true
}

# hold_memory CM COUNT: of both ends
hold_memory()
{
	local before

	settled_kernel_memory
	before=$KIB
	hold "$1" "$2"
	kernel_memory
	sample "hold_memory/$1" "$2" "$KIB - $before"
	release
}

# One connection at a time, so that no phase includes a wait for another's.
phases_round()
{
	local cm phase

	turns
	for cm in "${TURNS[@]}"; do
		[[ $cm != peer ]] || continue
		run "$cm" connect -c 100
		for phase in resolve_addr resolve_route create_qp connect disconnect; do
			sample "phase/$phase" "$cm" ".phases_ns.$phase / 1e3" "$TMP/run"
		done
	done
}

connect_round()
{
	take_turns measure_connect
	[[ $DEVICE == veth ]] || phases_round
}

hold_round()
{
	local cm

	for cm in "${CMS[@]}"; do
		hold_time "$cm" 200
		[[ $VERSION != current ]] || hold_time "$cm" 2000
	done
}

# Sets THREADS.
count_threads()
{
	THREADS=$(cat /proc/[0-9]*/comm 2>/dev/null | grep -c '^kcmping/') || true
}

has_listeners()
{
	[[ $(cat /sys/kernel/config/kcmping/*/state 2>/dev/null) == *listening* ]]
}

# A server in the foreground, and Ctrl-C while it holds MANY_HELD connections.
interrupt_server()
{
	local server began memory=()

	kcmping stop --all >/dev/null
	# 0.1.0 has a limit only for servers. A shell starts a background job with SIGINT ignored.
	[[ $VERSION != current ]] || memory=(--max-memory 2G)
	env --default-signal=INT "${TOOL[$VERSION]}" serve --cm rdma_cm --max-memory 2G >/dev/null &
	server=$!
	until has_listeners; do
		kill -0 $server || die "kcmping serve did not start"
		sleep 0.1
	done

	hold rdma_cm "$MANY_HELD" "${memory[@]}"
	count_threads
	# The client has a thread for each of its parallel connects, and one to supervise them.
	sample interrupt/threads rdma_cm "$THREADS - $PARALLEL - 1"

	began=${EPOCHREALTIME/./}
	kill -INT $server
	wait $server || true
	sample interrupt/seconds rdma_cm "$((${EPOCHREALTIME/./} - began)) / 1e6"
	release
}

part_connect()
{
	local cm

	if [[ $KERNEL == 6.12 ]]; then
		on veth
		rounds "connect, veth" connect_round
	fi
	on rxe
	rounds connect connect_round

	say "connect: holding connections"
	for ((ROUND = 0; ROUND < ROUNDS && ROUND < HOLD_ROUNDS; ROUND++)); do
		each_version hold_round
	done
	ROUND=0
	use current
	for cm in "${CMS[@]}"; do
		hold_memory "$cm" 200
		hold_memory "$cm" 2000
	done
	use released
	hold_memory rdma_cm 200

	say "connect: Ctrl-C with $MANY_HELD connections held"
	each_version interrupt_server
}

# shape NETEM_ARG...: both directions of the veth pair
shape()
{
	tc qdisc add dev veth0 root netem limit 100000 "$@"
	tc qdisc add dev veth1 root netem limit 100000 "$@"
}

unshape()
{
	tc qdisc del dev veth0 root
	tc qdisc del dev veth1 root
}

# An emulated CPU takes most of a millisecond to wake, which is no property of the link.
# So there is only one here, and polling keeps it awake.
measure_delay()
{
	local cm op online=/sys/devices/system/cpu/cpu1/online

	echo 0 >$online
	for ((ROUND = 0; ROUND < ROUNDS; ROUND++)); do
		for cm in "${CMS[@]}"; do
			for op in send write read atomic; do
				run "$cm" lat --op $op -c 25 --wait poll
				sample "delay/$op" "$cm" '.rtt_ns.p50 / 1e6' "$TMP/run"
			done
		done
	done
	echo 1 >$online
}

part_truth()
{
	local cm

	on veth
	say "truth: 10 ms each way"
	shape delay 10ms
	measure_delay
	unshape

	say "truth: 20 Mbit/s"
	ROUND=0
	shape rate 20mbit
	for cm in "${CMS[@]}"; do
		run "$cm" bw -s 65536 -c 128 --depth 16
		sample rate "$cm" '.bytes * 8e3 / .elapsed_ns' "$TMP/run"
	done
	perftest ib_write_bw -N -s 65536 -n 128 -t 16
	sample rate peer "${ROW[3]} * 1048576 * 8 / 1e6"
	unshape
}

# Its table, of each state, goes to standard error.
part_cancel()
{
	local count p50 p99 worst

	DEVICE=all ROUND=0
	say "cancel: $ROUNDS times in each state"
	"$KCMPING_TEST_BIN/cancel-states" time "$ROUNDS" | tee "$TMP/cancel" >&2
	read -r _ count p50 p99 worst < <(tail -n 1 "$TMP/cancel")
	sample cancel all "{count: $count, p50: $p50, p99: $p99, worst: $worst}"
}
