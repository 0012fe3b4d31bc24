#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A server whose address moves to another RoCE device, as a bond's does in a failover.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"

FLOATING=192.0.2.77

# float_to INTERFACE: from whichever has the address
float_to()
{
	sink
	ip address add "$FLOATING/32" dev "$1"
}

sink()
{
	ip address flush to "$FLOATING/32" 2>/dev/null
}

# serves CM KEY=VALUE...: the core gives an address its GID from a workqueue
serves()
{
	job "$1" role=server "cm=$1" "address=$FLOATING" "${@:2}"
	set_file "$JOBS/$1/run" 1 2>/dev/null
}

a_bound_server_follows_its_address()
{
	local end

	at_exit sink
	float_to veth1
	await serves "$1"
	for end in 0 1; do
		float_to "veth$end"
		await pings_itself_through "rxe$end" "$FLOATING" "cm=$1" timeout=2
	done
}

a_server_that_names_its_device_stays_there()
{
	at_exit sink
	float_to veth1
	await serves "$1" device=rxe1

	float_to veth0
	await is_refused "$1"
	float_to veth1
	await pings_itself_through rxe1 "$FLOATING" "cm=$1" timeout=2
}

is_refused()
{
	! pings_itself_through rxe0 "$FLOATING" "cm=$1" timeout=2 &&
		[[ ${R[error.reason]-} == no_listener ]]
}

run_cases \
	'a_bound_server_follows_its_address '{rdma_cm,ib_cm} \
	'a_server_that_names_its_device_stays_there '{rdma_cm,ib_cm}
