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
# With no peer it is its own, on the network of net-setup.sh.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"

JOB=selftest-$$
# shellcheck disable=SC2034 # for run_cases
SHARES_MODULE=true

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

choose_ends()
{
	if [[ -z ${KCMPING_PEER-}${KCMPING_DEVICE-} ]]; then
		if ! on_test_machine; then
			echo "KTAP version 1"
			skip_all "needs KCMPING_PEER and KCMPING_DEVICE"
		fi
		DEVICE=rxe0 COUNT=${KCMPING_COUNT:-8} FIRST_PORT=${KCMPING_PORT:-17174}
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

# over CM: the runs that follow use it at both ends
over()
{
	[[ ${KCMPING_PEER-} ]] ||
		job "$JOB-server" role=server "cm=$1" "address=$SERVER" "port=${PORT[$1]}" run=1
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

ping_is_verified()
{
	over "$1"
	completes "$COUNT" workload=ping size=1
	completes "$COUNT" size=8193 offset=4095
}

lat_and_bw_are_verified()
{
	local op

	over "$1"
	for op in send write read; do
		completes "$COUNT" workload=lat "op=$op" size=64 verify=1
		completes "$COUNT" workload=bw size=5000
		has "peer_bytes=$((COUNT * 5000))"
	done
}

atomics_are_verified()
{
	over "$1"
	runs workload=lat op=atomic verify=1
	[[ ${R[error.reason]-} != unsupported ]] || skip "${R[error.message]}"
	has state=passed "ops=$COUNT"
	completes "$COUNT" workload=bw
}

bw_runs_both_ways_on_two_qps()
{
	over "$1"
	completes $((2 * COUNT)) workload=bw size=5000 verify=1 bidir=1 qps=2
}

memory_is_registered()
{
	over "$1"
	completes "$COUNT" workload=reg
	completes "$COUNT" workload=bw size=5000 verify=1 reg=per-io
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

cases=()
for name in ping_is_verified lat_and_bw_are_verified atomics_are_verified \
	    bw_runs_both_ways_on_two_qps memory_is_registered connections_come_and_go; do
	cases+=("${CMS[@]/#/$name }")
done
run_cases "${cases[@]}"
