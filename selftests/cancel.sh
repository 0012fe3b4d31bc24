#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A job can be stopped, or lose its device, in every state without waiting for its peer.
# A server tells a client that has vanished from one that is only quiet.

# shellcheck source=selftests/lib/packets.sh
source "${0%/*}/lib/packets.sh"
# shellcheck source=selftests/lib/system.sh
source "$HERE/lib/system.sh"

# The CM would retry for over a minute, so the deadline has to be short of that.
removes_promptly()
{
	timeout 30 rmdir "$JOBS/$1" || fail "rmdir $1 is waiting for something"
}

# The states are listed in cancel-states/states.c.
in_every_state()
{
	"${KCMPING_TEST_BIN:-$HERE}/cancel-states" "$1"
}

devices_go_under_jobs_in_every_state()
{
	owns_network
	in_every_state unplug
}

idle_listener()
{
	serve "$1"
	! rmmod kcmping 2>/dev/null || fail "rmmod succeeded under a job"
	removes_promptly "$1"
	nothing_is_live
	reload_module
}

# No attempt gets as far as a wait.
endless_connect_that_fails_at_once()
{
	start cli source= address=fe80::1 workload=connect count=0
	await reads cli result/reason no_scope
	removes_promptly cli
}

# stop_keeps_the_partial_result ADDRESS WAIT
stop_keeps_the_partial_result()
{
	local round

	serve rdma_cm
	for round in 0 1 2; do
		start cli source= "address=$1" workload=bw duration=0 warmup=0 size=4k depth=16 \
			qps=2 bidir=1 "wait=$2"
		await progressed cli
		put cli run=0
		record cli snapshot
		has state=cancelled error.reason=cancelled
		holds "${R[ops]} > 0 && ${R[bytes]} == ${R[ops]} * 4096"
		served rdma_cm "$round"
		# A busy host can keep the client's GOODBYE from leaving in time.
		has 'error.reason=@(cancelled|peer_gone|completion)' "bytes=$((R[ops] * 4096))"
	done
	reads rdma_cm state listening
}

has_queues()
{
	(($(<"$STATUS/live/connections") >= 6))
}

# io_is_stopped_among_its_queues JOB REASON: each takes 0.3 s to be accepted
io_is_stopped_among_its_queues()
{
	serve ib_cm
	start cli cm=ib_cm workload=io qps=40 depth=1 size=8k srq=1 fault=delay_accept \
		fault_delay=0.3
	await has_queues
	put "$1" run=0
	finish cli
	has "error.reason=$2" ops=0
}

# busy_io_is_stopped ADDRESS KEY=VALUE...: first the client, and then the server
busy_io_is_stopped()
{
	local name

	serve rdma_cm
	for name in cli rdma_cm; do
		start cli source= "address=$1" workload=io duration=0 warmup=0 qps=2 depth=4 \
			size=9000 read=50 "${@:2}"
		await progressed cli
		put "$name" run=0
		finish cli
		[[ $name != cli ]] || has state=cancelled
		[[ $name == cli ]] || has state=failed 'error.reason=@(peer_gone|completion)'
		holds "${R[ops]} > 0 && ${R[bytes]} == ${R[ops]} * 9000"
	done
}

# rxe and siw forgive a QP that is destroyed with work on it. A card may not.
qps_are_drained_before_they_are_destroyed()
{
	local line qps=0

	trace kcmping/kcmping_destroy_qp
	serve_both
	start one cm=rdma_cm interval=3600 wait=event
	start two cm=ib_cm interval=3600 wait=softirq
	await progressed one
	await progressed two
	put one run=0
	put ib_cm run=0
	await has_live 0 connections

	while read -r line; do
		[[ $line == *kcmping_destroy_qp:* ]] || continue
		expect "work left" "$line" '* receives=0 sends=0'
		((++qps))
	done < <(cat "$TRACING/trace")
	expect QPs "$qps" 4
}

a_client_hears_that_its_server_stopped()
{
	serve "$1"
	start cli "cm=$1" source= "address=$2" interval=60
	await progressed cli
	put "$1" run=0
	finish cli
	has state=failed error.reason=peer_gone
}

# A server probes after its timeout, since that is shorter than the 5 s after which it otherwise would.
quiet_clients_stay_and_vanished_ones_go()
{
	local over name server limit=3 quiet
	local -A ends=([rdma_cm]='cm=rdma_cm' [ib_cm]='cm=ib_cm' [iwarp]="source= address=$IWARP")

	# Under lockdep, even a healthy client can take seconds to answer a probe.
	[[ ! -e /proc/lockdep ]] || limit=8
	quiet=$((2 * limit + 1))
	serve_both "timeout=$limit" "idle_timeout=$limit"
	start writer workload=bw op=write size=64 depth=1 "duration=$quiet" wait=event
	start reader workload=lat op=read "duration=$quiet" wait=event
	for over in "${!ends[@]}"; do
		# shellcheck disable=SC2086 # several settings
		{
			start "slow-$over" ${ends[$over]} "interval=$quiet" count=2 ack_timeout=31
			start "held-$over" ${ends[$over]} workload=connect count=2 hold=1 "duration=$quiet"
		}
	done
	for name in writer reader {slow,held}-{rdma_cm,ib_cm,iwarp}; do
		finish "$name"
		has state=passed
	done
	for server in rdma_cm:{0..5} ib_cm:{0,1}; do
		served "${server%:*}" "${server#*:}"
		has state=passed
	done

	for over in "${!ends[@]}"; do
		put "slow-$over" interval=3600 run=1
		await progressed "slow-$over"
	done
	rule roce "$ROCE" drop
	rule iwarp "tcp dport ${PORT[rdma_cm]}" drop
	filter
	for server in rdma_cm:6 rdma_cm:7 ib_cm:2; do
		served "${server%:*}" "${server#*:}"
		has state=failed error.reason=peer_gone "error.message=*probe*"
	done
}

# Under lockdep these two take minutes. An rmdir also stops its job.
slow=('in_every_state stop' quiet_clients_stay_and_vanished_ones_go)
[[ ! -e /proc/lockdep || ${KCMPING_THOROUGH-} ]] || slow=()

run_cases \
	'in_every_state rmdir' \
	devices_go_under_jobs_in_every_state \
	'idle_listener '{rdma_cm,ib_cm} \
	endless_connect_that_fails_at_once \
	'stop_keeps_the_partial_result '{"$SERVER poll","$SERVER softirq","$IWARP auto"} \
	'io_is_stopped_among_its_queues '{'cli cancelled','ib_cm @(peer_gone|no_listener)'} \
	'busy_io_is_stopped '{"$SERVER srq=1","$IWARP wait=poll"} \
	qps_are_drained_before_they_are_destroyed \
	'a_client_hears_that_its_server_stopped '{"rdma_cm $SERVER","ib_cm $SERVER","rdma_cm $IWARP"} \
	"${slow[@]}"
