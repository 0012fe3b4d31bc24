#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Every workload from one device to a peer that runs "kcmping serve". It makes
# jobs of its own and changes nothing else, so it is safe on a host in use.
#
#   KCMPING_PEER    the peer's address
#   KCMPING_DEVICE  the local device
#   KCMPING_CLIENT  the local address (the device's first of the peer's family)
#   KCMPING_PORT    the peer's rdma_cm port, with ib_cm's one above it (7174)
#   KCMPING_COUNT   operations in a run (1000)
#
# With no peer it is its own: on the network of net-setup.sh, or if KCMPING_CARD is
# set, between softib's adapters as those cards. What a card cannot do is skipped,
# except on softib, where it is known beforehand and has to be refused.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"
# shellcheck source=selftests/ib-setup.sh
source "$HERE/ib-setup.sh"

JOB=selftest-$$
CARDS=
# shellcheck disable=SC2034 # for run_cases
SHARES_MODULE=true

# What cannot run, as a pattern for the client's card and the server's.
declare -A CANNOT=(
	[atomics]='@(mlx5,*|*,mlx5|irdma,*|*,irdma)'
	[per_io]='@(hns,*|*,hns)'
	[reg]='hns,*'
	[srq]='*,@(irdma|erdma)'
	[read_with_inv]='*'
)

bail_out()
{
	printf 'KTAP version 1\nBail out! %s\n' "$1"
	exit 1
}

# Ethernet interfaces are named in the GID table. IPoIB's have the same parent as the device.
interfaces()
{
	local file

	cat "$SYSFS"/ports/*/gid_attrs/ndevs/* 2>/dev/null
	for file in "$SYSFS"/device/net/*; do
		[[ ! -e $file ]] || echo "${file##*/}"
	done
}

first_address()
{
	local family=-4 interface address

	[[ $SERVER != *:* ]] || family=-6
	for interface in $(interfaces); do
		read -r _ _ _ address _ < <(ip -o $family address show dev "$interface" scope global) ||
			continue
		echo "${address%/*}"
		return
	done
	return 1
}

use_softib()
{
	CARDS=${KCMPING_CARD%,*},${KCMPING_CARD#*,}
	DEVICE=softib0 SERVER=${IB_ADDRESS[1]} KCMPING_CLIENT=${IB_ADDRESS[0]}
	ib_up >&2 || bail_out "the subnet did not come up as $CARDS"
}

choose_ends()
{
	if [[ -z ${KCMPING_PEER-}${KCMPING_DEVICE-} ]]; then
		if ! on_test_machine; then
			echo "KTAP version 1"
			skip_all "needs KCMPING_PEER and KCMPING_DEVICE"
		fi
		DEVICE=rxe0 COUNT=${KCMPING_COUNT:-8} FIRST_PORT=${KCMPING_PORT:-17174}
		[[ ! ${KCMPING_CARD-} ]] || use_softib
	else
		[[ ${KCMPING_PEER-} && ${KCMPING_DEVICE-} ]] ||
			bail_out "KCMPING_PEER and KCMPING_DEVICE go together"
		SERVER=$KCMPING_PEER DEVICE=$KCMPING_DEVICE
		COUNT=${KCMPING_COUNT:-1000} FIRST_PORT=${KCMPING_PORT:-7174}
	fi
	[[ $COUNT,$FIRST_PORT =~ ^[1-9][0-9]*,[1-9][0-9]*$ ]] ||
		bail_out "KCMPING_COUNT and KCMPING_PORT are whole numbers"
	PORT=([rdma_cm]=$FIRST_PORT [ib_cm]=$((FIRST_PORT + 1)))

	SYSFS=/sys/class/infiniband/$DEVICE
	[[ -f $SYSFS/node_type ]] || bail_out "there is no RDMA device '$DEVICE'"
	[[ $(<"$SYSFS/node_type") != *RNIC ]] || CMS=(rdma_cm)
	CLIENT=${KCMPING_CLIENT:-$(first_address)} ||
		bail_out "$DEVICE has no address from which to reach $SERVER: set KCMPING_CLIENT"
}

# listen CM KEY=VALUE...: unless there is a peer to do that
listen()
{
	[[ ${KCMPING_PEER-} ]] ||
		job "$JOB-$1" role=server "cm=$1" "address=$SERVER" "port=${PORT[$1]}" "${@:2}" run=1
}

# over CM KEY=VALUE...: the runs that follow use it at both ends; the settings are the server's
over()
{
	listen "$@"
	job "$JOB" "cm=$1" "port=${PORT[$1]}" warmup=0 "count=$COUNT"
}

# runs KEY=VALUE...: to its end; settings remain for the next
runs()
{
	echo "client: $*"
	start "$JOB" "$@"
	finish "$JOB"
}

# completes OPS KEY=VALUE...
completes()
{
	runs "${@:2}"
	has state=passed "device=$DEVICE" "ops=$1"
}

# is_beyond_the_cards FEATURE
is_beyond_the_cards()
{
	# shellcheck disable=SC2053 # it is a pattern
	[[ $CARDS && $CARDS == ${CANNOT[$1]} ]]
}

# completes_with FEATURE OPS KEY=VALUE...: if both ends have that
completes_with()
{
	runs "${@:3}"
	if is_beyond_the_cards "$1"; then
		has state=failed error.reason=unsupported ops=0
	elif [[ ! $CARDS && ${R[error.reason]-} == unsupported ]]; then
		skip "${R[error.message]}"
	else
		has state=passed "device=$DEVICE" "ops=$2"
	fi
}

ping_is_verified()
{
	over "$1"
	completes "$COUNT" workload=ping size=1
	completes "$COUNT" size=8193 offset=4095
}

# The first size may go inline. The second is too large for a message's own buffer.
lat_and_bw_are_verified()
{
	local op

	over "$1"
	for op in send write read; do
		completes "$COUNT" workload=lat "op=$op" size=24 offset=0 verify=1
		completes "$COUNT" workload=bw size=5000 offset=9 depth=16
		has "peer_bytes=$((COUNT * 5000))"
	done
}

# Some cards take a third of the inline data that is asked for here, and some none.
the_deepest_queues_and_most_inline_data_are_cut_to_fit()
{
	over "$1"
	completes "$COUNT" workload=bw op=send size=300 depth=4096 inline=1024
}

# This is more than some cards can register at once.
a_large_message_is_verified()
{
	over "$1"
	completes 1 workload=bw op=send size=2100000 count=1 depth=1 verify=1
}

atomics_are_verified()
{
	over "$1"
	completes_with atomics "$COUNT" workload=lat op=atomic verify=1
	completes_with atomics "$COUNT" workload=bw depth=16
	! is_beyond_the_cards atomics ||
		tool 4 bw "$SERVER" -I "$CLIENT" --cm "$1" -p "${PORT[$1]}" --op atomic
}

bw_runs_both_ways_on_two_qps()
{
	over "$1"
	completes $((2 * COUNT)) workload=bw size=5000 depth=16 verify=1 bidir=1 qps=2
}

memory_is_registered()
{
	over "$1"
	completes_with reg "$COUNT" workload=reg depth=16
}

each_io_is_registered()
{
	over "$1"
	completes_with per_io "$COUNT" workload=bw size=5000 depth=16 verify=1 reg=per-io
	completes_with per_io "$COUNT" op=read invalidate=send
	completes_with per_io "$COUNT" workload=ping op=auto
}

# The first size travels inside a command, and across two pages.
ios_are_verified()
{
	local profile

	over "$1"
	for profile in nvme nfs; do
		completes "$COUNT" workload=io "profile=$profile" read=50 verify=1 depth=4 qps=2 \
			size=700 offset=4000
		completes "$COUNT" size=70000 offset=9
	done
}

ios_share_receives()
{
	over "$1"
	completes_with srq "$COUNT" workload=io read=50 verify=1 depth=4 qps=3 srq=1
}

a_read_invalidates()
{
	over "$1"
	completes_with read_with_inv "$COUNT" workload=ping reg=per-io invalidate=read
}

# A server probes after five seconds of quiet, or after its timeout if that is less.
a_quiet_client_outlasts_a_probe()
{
	over "$1" timeout=0.7
	completes 2 workload=ping count=2 "interval=$([[ ${KCMPING_PEER-} ]] && echo 6 || echo 1)"
}

the_cms_are_compared()
{
	listen rdma_cm
	listen ib_cm
	tool 0 compare "$SERVER" -I "$CLIENT" -p "$FIRST_PORT" -t 0.1 --warmup 0 --json
	expect result "$OUT" '*"comparison":{*"metrics":\[{*'
}

connections_come_and_go()
{
	local count=$((COUNT < 100 ? COUNT : 100))

	over "$1"
	completes "$count" workload=connect "count=$count" parallel=4
}

choose_ends

# The module counts what is live over all jobs, so with others there it tells nothing.
! compgen -G "$JOBS/*/" >/dev/null || check_leaks() { :; }

names=(ping_is_verified lat_and_bw_are_verified a_large_message_is_verified
       the_deepest_queues_and_most_inline_data_are_cut_to_fit atomics_are_verified
       bw_runs_both_ways_on_two_qps memory_is_registered each_io_is_registered
       ios_are_verified ios_share_receives connections_come_and_go)
# Only iWARP has READ_WITH_INV, and it has only one CM.
[[ ! $CARDS && ${#CMS[@]} == 2 ]] || names+=(a_read_invalidates)
cases=()
# These two are slow, and on net-setup.sh's network other tests cover them.
if [[ $CARDS${KCMPING_PEER-} ]]; then
	names+=(a_quiet_client_outlasts_a_probe)
	((${#CMS[@]} == 1)) || cases+=(the_cms_are_compared)
fi
for name in "${names[@]}"; do
	cases+=("${CMS[@]/#/$name }")
done
run_cases "${cases[@]}"
