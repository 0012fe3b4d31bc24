#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# rmdir returns without waiting for the peer, and the module can then go. Peers
# here are silent for good and timeouts are a day, so waiting would be a hang.

# shellcheck source=selftests/lib.sh
source "${0%/*}/lib.sh"
# shellcheck source=selftests/system.sh
source "$HERE/system.sh"

NEVER_GIVE_UP=timeout=86400

# The CM would retry for over a minute, so the deadline has to be short of that.
removes_promptly()
{
	timeout 30 rmdir "$JOBS/$1" || fail "rmdir $1 is waiting for something"
}

drop_input()
{
	at_exit nft delete table inet kcmping_cancel
	nft -f - <<-END
		table inet kcmping_cancel {
			chain in { type filter hook input priority 0; $* counter drop; }
		}
	END
}

dropped_some()
{
	[[ $(nft list table inet kcmping_cancel) == *"counter packets "[1-9]* ]]
}

idle_listener()
{
	serve "$1"
	! rmmod kcmping 2>/dev/null || fail "rmmod succeeded under a job"
	removes_promptly "$1"
	nothing_is_live
	reload_module
}

client_of_a_silent_peer()
{
	drop_input udp dport 4791
	start cli "cm=$1" "$NEVER_GIVE_UP"
	await dropped_some
	reads cli state connecting
	reads cli phase connect
	removes_promptly cli
	nothing_is_live
	reload_module
}

client_of_an_absent_host()
{
	start cli "cm=$1" "address=${SERVER%.*}.77" "$NEVER_GIVE_UP"
	await reads cli phase resolve_addr
	removes_promptly cli
	nothing_is_live
}

# No attempt gets as far as a wait.
endless_connect_that_fails_at_once()
{
	start cli source= address=fe80::1 workload=connect count=0
	await reads cli result/reason no_scope
	removes_promptly cli
}

client_of_a_silent_tcp_peer()
{
	drop_input tcp dport 7174
	start cli source= "address=$IWARP" "$NEVER_GIVE_UP"
	await dropped_some
	removes_promptly cli
	nothing_is_live
}

# running_bw CM END: remove that end, with the wire cut so that nothing can complete
running_bw()
{
	local other=cli

	[[ $2 != cli ]] || other=$1
	serve "$1" "$NEVER_GIVE_UP"
	start cli "cm=$1" workload=bw duration=0 size=4k ack_timeout=31 "$NEVER_GIVE_UP"
	await progressed cli
	drop_input udp dport 4791
	removes_promptly "$2"
	removes_promptly "$other"
	nothing_is_live
	reload_module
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
	done
	reads rdma_cm state listening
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

# The server probes after its timeout, since that is shorter than its quiet spell.
a_quiet_client_stays_and_a_vanished_one_goes()
{
	serve rdma_cm timeout=2
	start cli source="$1" "address=$2" interval=4.5 count=2 ack_timeout=31
	finish cli
	has state=passed ops=2

	put cli interval=3600 run=1
	await progressed cli
	drop_input "${@:3}"
	served rdma_cm 1
	has state=failed error.reason=peer_gone "error.message=*probe*"
}

run_cases \
	'idle_listener '{rdma_cm,ib_cm} \
	'client_of_a_silent_peer '{rdma_cm,ib_cm} \
	'client_of_an_absent_host '{rdma_cm,ib_cm} \
	endless_connect_that_fails_at_once \
	client_of_a_silent_tcp_peer \
	'running_bw '{'rdma_cm cli','rdma_cm rdma_cm','ib_cm cli','ib_cm ib_cm'} \
	'stop_keeps_the_partial_result '{"$SERVER poll","$SERVER softirq","$IWARP auto"} \
	'a_client_hears_that_its_server_stopped '{"rdma_cm $SERVER","ib_cm $SERVER","rdma_cm $IWARP"} \
	"a_quiet_client_stays_and_a_vanished_one_goes $CLIENT $SERVER udp dport 4791" \
	"a_quiet_client_stays_and_a_vanished_one_goes $IWARP $IWARP tcp dport 7174"
