#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a crowd, a greedy client or another user can make the module do. The words
# of each refusal are tested in errors.sh.

# shellcheck source=selftests/lib/packets.sh
source "${0%/*}/lib/packets.sh"

has_an_answer()
{
	progressed "$1" || reads "$1" run 0
}

# The default limit is 128. Those within it stay, so exactly two are too many.
a_crowd_is_served_or_told_busy()
{
	local name names=(crowd{0..129}) busy=0

	serve "$1"
	mkdir "${names[@]/#/$JOBS/}"
	at_exit rmdir "${names[@]/#/$JOBS/}"
	for name in "${names[@]}"; do
		put "$name" "cm=${CMS[${name#crowd} % 2]}" "address=$SERVER" "port=${PORT[$1]}" \
			interval=3600 wait=event "timeout=$PATIENCE"
	done
	for name in "${names[@]}"; do
		put "$name" run=1
	done

	for name in "${names[@]}"; do
		await has_an_answer "$name"
		! reads "$name" state running || continue
		finish "$name"
		has error.reason=busy 'error.message=*max_clients is 128'
		((++busy))
	done
	expect refusals "$busy" 2
	put "$1" run=0
}

# max_clients counts runs, so it is max_memory that stops one with many connections.
one_client_cannot_outgrow_the_memory_limit()
{
	serve ib_cm max_clients=1 max_memory=1M
	fails limit cm=ib_cm workload=connect count=24 hold=1 duration=0.01
	has 'error.message=*needs * KiB, and its max_memory is 1024 KiB' ops=0
	passes hold=0 duration=auto
}

# The client's address in rdma_cm's header is bytes 208 to 211 of a REQ. The four
# before are padding, set here so that the packet's CRC stays right.
allow_ignores_the_address_that_a_client_claims()
{
	local claimed=192.0.2.101

	rule forged "${MESSAGE[REQ]}" '@th,1632,64 set 0x855286b1c0000265'
	filter
	serve "$1" "allow=$claimed"
	fails denied "cm=$1" count=1
	put "$1" run=0 "allow=$CLIENT" run=1
	passes
	count_packets
	counted forged '>= 2'
}

# A rate limit lets a burst of ten lines through.
peers_cannot_flood_the_log()
{
	local log line lines=0

	serve "$1"
	exec {log}</dev/kmsg
	dd iflag=nonblock bs=8k of=/dev/null <&"$log" 2>/dev/null || true

	fails rejected "cm=$1" source= workload=connect count=40 fault=reject
	has failures.rejected=40
	put "$1" run=0

	echo "end of the flood" >/dev/kmsg
	while read -r -u "$log" line && [[ $line != *"end of the flood" ]]; do
		[[ $line == " "* ]] || ((++lines))
	done
	holds "$lines < 20"
}

only_root_controls_jobs()
{
	local said

	serve rdma_cm
	# shellcheck disable=SC2016 # for the other shell
	said=$(LC_ALL=C setpriv --reuid=65534 --regid=65534 --clear-groups sh -c '
		mkdir "$0/theirs"; rmdir "$0/rdma_cm"
		find "$0" -type f -writable' "$JOBS" 2>&1) || fail "$said"
	expect refusals "$said" $'mkdir: *: Permission denied\nrmdir: *: Permission denied'
	reads rdma_cm state listening
}

run_cases \
	'a_crowd_is_served_or_told_busy '{rdma_cm,ib_cm} \
	one_client_cannot_outgrow_the_memory_limit \
	'allow_ignores_the_address_that_a_client_claims '{rdma_cm,ib_cm} \
	'peers_cannot_flood_the_log '{rdma_cm,ib_cm} \
	only_root_controls_jobs
