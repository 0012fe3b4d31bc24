#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# An io client or server that misbehaves. The other end says what it did, and goes on working.

# shellcheck source=selftests/lib/peer.sh
source "${0%/*}/lib/peer.sh"
# shellcheck source=selftests/lib/features.sh
source "$HERE/lib/features.sh"

# A command's flags.
WRITES=1 INLINE=2

BROKEN='@(completion|peer_gone)'

# order [FIELD=VALUE]...: sets MESSAGE to a command, by default nvme's for a write of 64 bytes
order()
{
	local flags=$((WRITES | INLINE)) tag=0 size=64 sequence=0 region='00*12' rest='00*36 41*64'

	(($# == 0)) || local "$@"
	printf -v MESSAGE '%02x00%04x%08x%016x %s %s' "$flags" "$tag" "$size" "$sequence" \
		"$region" "$rest"
}

# response TAG SEQUENCE [REST]: sets MESSAGE, which with no REST is nvme's
response()
{
	printf -v MESSAGE '%016x%016x%s' "$1" "$2" "${3:+ $3}"
}

# controlled FIELD=VALUE...: the control link of a run; sets RUN to the fields of its requests
controlled()
{
	RUN=("workload=$IO" "id=$((++CLIENT_ID))" connections=2 capsule=4096 "hints=$PARTS" "$@")
	admitted "${RUN[@]}"
	tell message start
	tell message start
}

# queued FLAGS FIELD=VALUE...: a run with one queue, which is the latest connection
queued()
{
	controlled "flags=$1" "${@:2}"
	admitted "${RUN[@]}" "flags=$(($1 | QUEUE))"
}

# queue_is_dropped REASON [MESSAGE]: and the control link, which is told why, still works
queue_is_dropped()
{
	answers closed receive
	peer close
	tell message finish
	hear report
	[[ $1 != protocol ]] || holds "16#${ANSWER:138:2} == ${REASON[protocol]}"
	peer close
	recorded state=failed workload=io "error.reason=$1" "error.message=${2:-?*}"
}

# command_is_refused FAULT FIELD=VALUE...
command_is_refused()
{
	queued 0
	tell order "${@:2}"
	queue_is_dropped protocol "the client sent a command that $1"
	has ops=0
}

a_good_io_client_passes()
{
	passes "cm=$CM" "source=$FROM" "address=$TO" workload=io count=2 depth=1 read=50 warmup=0
	recorded state=passed ops=2
}

requests_that_cannot_be_granted()
{
	local io=workload=$IO

	as_client "$1" max_memory=16M
	refuses limit 'the requested in-capsule size is out of range' "$io" capsule=4097
	refuses protocol 'bad request: size: must be 1 to 1M for io' "$io" size=0x100001
	refuses protocol 'bad request: workload: bw has no I/O queues' "workload=$BW" "flags=$QUEUE"
	refuses limit '*memory*' "$io" "flags=$QUEUE" size=0x100000 connections=0xffffffff
	request "$io" "flags=$QUEUE"
	refused protocol '*has to allow a READ' "$REQUEST" 0
	a_good_io_client_passes
}

# Each has at least two buffers of 1 MiB.
queues_that_were_not_announced_stay_within_the_memory_limit()
{
	local queues

	as_client "$1" max_memory=16M
	controlled size=0x100000 connections=1
	for ((queues = 0; queues < 8; queues++)); do
		request "${RUN[@]}" "flags=$QUEUE"
		dial "$REQUEST"
		[[ $ANSWER == accepted* ]] || break
	done
	holds "$queues > 0 && $queues < 8"
	reap "$PEER_PROCESS"
	recorded state=failed 'error.reason=@(limit|busy)'
	a_good_io_client_passes
}

commands_that_are_wrong()
{
	local read=(flags=0 'rest=00*36')

	as_client "$1"
	command_is_refused 'is cut short' 'rest=00*35'
	command_is_refused 'has an unknown flag' flags=$((WRITES | INLINE | 8))
	command_is_refused 'has a tag beyond the depth' tag=1
	command_is_refused 'is not for the agreed size' "${read[@]}" size=65
	command_is_refused 'has its data in the wrong place' "${read[@]}" "flags=$INLINE"
	command_is_refused 'has its data in the wrong place' "${read[@]}" "flags=$WRITES"
	command_is_refused 'has the wrong length' 'rest=00*36 41*63'
	command_is_refused 'has the wrong length' flags=0
	command_is_refused 'has a bad address or key' 'region=00*11 01'
	command_is_refused 'has a bad address or key' "${read[@]}" 'region=ff*7 c0 00*3 01'
	a_good_io_client_passes
}

immediate_data_is_no_command()
{
	as_client "$1"
	queued 0
	peer immediate
	queue_is_dropped protocol 'the client sent a command that is cut short'
}

# lengths_and_keys_that_are_wrong TRANSPORT FLAGS
lengths_and_keys_that_are_wrong()
{
	local flags

	! rxe_is_old || skip "this rxe sends no NAK for a wrong key"
	as_client "$1"
	queued "$2"
	tell order 'rest=00*36 41*65'
	queue_is_dropped "$BROKEN"
	for flags in 0 "$WRITES"; do
		queued "$2" size=9000
		tell order "flags=$flags" size=9000 "region=$NOWHERE" 'rest=00*36'
		queue_is_dropped "$BROKEN"
	done
	a_good_io_client_passes
}

# Another client has just freed buffers like these. The data ends inside a page.
a_read_brings_zeroes_and_nothing_beyond()
{
	as_client "$1"
	passes "cm=$CM" "source=$FROM" "address=$TO" workload=io count=4 depth=1 read=0 warmup=0 \
		size=5000 verify=1
	recorded state=passed

	queued 0 size=5000
	peer share 'ee*8192'
	tell order flags=0 size=5000 "region=$ANSWER" 'rest=00*36'
	peer receive
	answers '00\*5000 ee\*3192' show 8192
}

# The peer has 16 receives. With a depth of 1 the server has two slots, whose responses then
# have to wait, and so does one more command.
commands_beyond_the_depth_wait_their_turn()
{
	local i buffers

	as_client "$1"
	queued "$2"
	read -r buffers <"$STATUS/live/buffers"
	for i in {0..18}; do
		tell order "sequence=$i"
	done
	has_live "$buffers" buffers || fail "the server has taken more buffers"
	for i in {0..18}; do
		response 0 "$i"
		answers "$MESSAGE" receive
	done

	peer swap
	tell message finish
	hear report
	peer close
	peer close
	recorded state=passed ops=19 rx_bytes=$((19 * 64))
}

# Likewise, two reads are left with their data mapped, and one in its receive.
exit_with_ios_in_flight()
{
	local region

	as_client "$1"
	queued "$2"
	peer share ''
	region=$ANSWER
	for _ in {1..16}; do
		tell order
	done
	for _ in 1 2 3; do
		tell order flags=0 "region=$region" 'rest=00*36'
	done
	await reads "$CM" result/ops 18
	reap "$PEER_PROCESS"
	recorded state=failed "error.reason=$BROKEN" error.phase=transfer
	a_good_io_client_passes
}

lone_queue()
{
	as_client "$1" "idle_timeout=$2"
	admitted "workload=$IO" "flags=$((QUEUE | SRQ))"
	dropped timeout 'the client connected but never started'
	a_good_io_client_passes
}

a_queue_needs_a_control_link()
{
	patiently lone_queue "$1"
}

a_second_control_link_is_dropped()
{
	as_client "$1"
	queued 0 connections=3
	tell order
	await progressed "$CM"
	admitted "${RUN[@]}"
	answers closed receive
	peer close

	tell order sequence=1
	peer receive
	response 0 1
	answers "$MESSAGE" receive
	peer swap
	tell message finish
	hear report
	peer close
	peer close
	recorded state=failed error.reason=protocol \
		'error.message=the client opened a second control connection'
	a_good_io_client_passes
}

# asked_for_a_queue KEY=VALUE...: start a client, and take its second request
asked_for_a_queue()
{
	called workload=io profile=nvme read=100 depth=2 count=2 "$@"
	reply 64 2
	peer accept "$GRANTED"
	answers "$MAGIC*" request
}

# commanded DEPTH CAPSULE KEY=VALUE...: grant those to the queue; sets KEY to its first command's
commanded()
{
	asked_for_a_queue "${@:3}"
	reply 64 "$1" 0 "$2"
	peer accept "$GRANTED"
	peer receive
	KEY=${ANSWER:48:8}
}

# run_ended REASON [MESSAGE]: close both connections
run_ended()
{
	ended "$@"
	peer close
}

response_was_refused()
{
	run_ended protocol "the server sent a response that $1"
}

a_good_io_server_is_reached()
{
	serve "$CM"
	passes "cm=$CM" "source=$FROM" "address=$TO" port=auto workload=io timeout=30
}

answers_that_cannot_be_used()
{
	as_server "$1"
	called workload=io
	reject unsupported '6e6f 00*138'
	ended unsupported 'the server refused: its kcmping is too old to have io; upgrade it'
	called workload=io
	reject unsupported '6e6f 00*138' "$HEADER" "$WORKLOADS"
	ended unsupported 'the server refused: no'
	called workload=io
	peer accept ''
	ended protocol 'io needs a kcmping server, *'

	asked_for_a_queue profile=nfs
	reply 64 2 0 3865
	peer accept "$GRANTED"
	run_ended protocol 'the server granted what was not asked for'
	asked_for_a_queue
	peer accept ''
	run_ended protocol 'the server has changed'
	asked_for_a_queue
	reject busy '6e6f 00*138'
	run_ended busy 'the server refused: no'
	a_good_io_server_is_reached
}

responses_that_are_wrong()
{
	local wrong

	as_server "$1"
	commanded 1 0
	peer invalidate "$KEY" '00*15'
	response_was_refused 'is cut short'

	# No such slot, one that was not granted, and a good one with another I/O's number.
	for wrong in '2 0' '1 0' '0 1'; do
		commanded 1 0
		# shellcheck disable=SC2086 # a tag and a sequence number
		response $wrong
		peer invalidate "$KEY" "$MESSAGE"
		response_was_refused 'is to no command'
	done
	commanded 2 64 read=0
	tell response 0 0
	tell response 0 0
	response_was_refused 'is to no command'
	has ops=1

	commanded 1 64 profile=nfs
	tell response 0 0 '00*140 00*63'
	response_was_refused 'has the wrong length'
	commanded 1 64 profile=nfs read=0
	tell response 0 0 '00*140 00*64'
	response_was_refused 'has the wrong length'

	commanded 1 0
	tell response 0 0
	response_was_refused "does not invalidate the I/O's own key"
	commanded 2 0
	response 1 1
	peer invalidate "$KEY" "$MESSAGE"
	response_was_refused "does not invalidate the I/O's own key"
	a_good_io_server_is_reached
}

responses_that_break_the_connection()
{
	! rxe_is_old || skip "this rxe sends no NAK for a wrong key"
	as_server "$1"
	commanded 1 0
	peer invalidate "$KEY" '00*17'
	run_ended "$BROKEN"
	commanded 1 0
	peer invalidate "${NOWHERE:16}" '00*16'
	run_ended "$BROKEN"
	a_good_io_server_is_reached
}

a_read_that_brought_no_data_is_found()
{
	as_server "$1"
	commanded 1 0 verify=1
	peer invalidate "$KEY" '00*16'
	peer swap
	hear damage
	tell report 0 corrupt
	run_ended corrupt 'read 0 is damaged at offset *'
}

never_responds()
{
	as_server "$1"
	commanded 2 0 "timeout=$2"
	run_ended timeout 'the server accepted and then never answered'
	a_good_io_server_is_reached
}

silence_after_a_command()
{
	patiently never_responds "$1"
}

add requests_that_cannot_be_granted ib_cm
add queues_that_were_not_announced_stay_within_the_memory_limit rdma_cm
add commands_that_are_wrong rdma_cm
add a_read_brings_zeroes_and_nothing_beyond iwarp
add a_queue_needs_a_control_link ib_cm
add a_second_control_link_is_dropped rdma_cm
add answers_that_cannot_be_used rdma_cm
add responses_that_are_wrong ib_cm
add responses_that_break_the_connection rdma_cm
add a_read_that_brought_no_data_is_found iwarp
add silence_after_a_command rdma_cm
CASES+=("lengths_and_keys_that_are_wrong "{"rdma_cm $SRQ","iwarp 0"})
# iWARP has neither immediate data nor RNR.
CASES+=("immediate_data_is_no_command ib_cm")
CASES+=("commands_beyond_the_depth_wait_their_turn "{"rdma_cm 0","ib_cm $SRQ"})
CASES+=("exit_with_ios_in_flight "{"ib_cm 0","rdma_cm $SRQ"})
run_cases "${CASES[@]}"
