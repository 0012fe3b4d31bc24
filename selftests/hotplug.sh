#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Devices, ports and addresses that go away under jobs, and modules that were never there.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"
# shellcheck source=selftests/lib/system.sh
source "$HERE/lib/system.sh"
# shellcheck source=selftests/lib/features.sh
source "$HERE/lib/features.sh"

ends_with_device_removed()
{
	local name

	for name in "$@"; do
		finish "$name"
		has state=failed error.reason=device_removed
	done
}

a_wildcard_listener_outlives_its_device()
{
	owns_network
	serve "$1"
	job bound role=server "cm=$1" "address=$SERVER" port=7300 run=1
	start cli "cm=$1" source= workload=bw duration=0 size=4k depth=8
	await progressed cli

	delete_link rxe1
	ends_with_device_removed bound cli
	served "$1" 0
	has error.reason=device_removed

	passes source= "address=$CLIENT" workload=ping count=3
	has device=rxe0
	"$HERE/net-setup.sh"
	passes source=
	has device=rxe1
}

iwarp_jobs_end_when_their_device_goes()
{
	owns_network
	serve rdma_cm
	start cli source= "address=$IWARP" workload=bw duration=0 size=4k depth=8
	await progressed cli
	delete_link siw0
	ends_with_device_removed cli

	rdma link add siw0 type siw netdev iw0
	passes source= "address=$IWARP" workload=ping count=3
}

has_queues()
{
	(($(<"$STATUS/live/connections") >= $1))
}

# a_device_goes_under_io DEVICE SOURCE ADDRESS: one client transfers, and the other is
# connecting its queues, each of which takes 0.3 s to be accepted
a_device_goes_under_io()
{
	local name io=("source=$2" "address=$3" workload=io duration=0 warmup=0 depth=2 size=9000
		       read=50 srq=1 timeout=3)

	owns_network
	serve rdma_cm
	start busy "${io[@]}" qps=2
	await progressed busy
	start connecting "${io[@]}" qps=40 fault=delay_accept fault_delay=0.3
	await has_queues 12
	delete_link "$1"

	for name in busy connecting; do
		finish "$name"
		has state=failed
		[[ $1 == rxe1 ]] || has error.reason=device_removed
	done
	[[ $1 != rxe0 ]] || return 0
	for name in 0 1; do
		served rdma_cm "$name"
		has workload=io error.reason=device_removed
	done
}

# rdma_cm warns if a device goes between the bind and the lookup of one call. No packet
# can follow the lookup here, so the clients spend much of their time at that point.
a_device_goes_under_clients_that_bind()
{
	owns_network
	for _ in 1 2 3; do
		start cli workload=connect count=0 parallel=16 source=2001:db8::1 address=2001:db8:9::9
		await reads cli result/reason no_route
		delete_link rxe0
		put cli run=0
		rdma link add rxe0 type rxe netdev veth0
	done
	[[ $(dmesg) != *rdma_resolve_addr* ]] || fail "rdma_cm warned"
}

lookups_go_unanswered()
{
	record cli snapshot
	((${R[failures.timeout]-0} >= 2))
}

# With no source address, a client has no device until its lookup ends. This one has
# minutes of those ahead.
a_device_goes_under_held_connections_during_a_lookup()
{
	owns_network
	serve "$1"
	start cli "cm=$1" source= workload=connect count=600 hold=1 duration=1000 timeout=1 \
		fault=delay_accept fault_delay=0.1
	await reads cli state running
	ip_returns "address delete $SERVER/24 dev veth1" "neighbour delete $SERVER dev veth0"
	await lookups_go_unanswered
	delete_link rxe1
	finish cli
	has state=failed 'failures.device_removed=[1-9]*'
}

# siw leaves such a port marked as down, though it works.
raise_the_carrier_late()
{
	owns_network
	delete_link siw0
	ip link set iw0 carrier off
	rdma link add siw0 type siw netdev iw0
	ip link set iw0 carrier on
}

a_late_carrier_is_not_blamed_for_a_disconnect()
{
	raise_the_carrier_late
	serve rdma_cm
	passes source= "address=$IWARP" workload=connect count=3
	served rdma_cm 0
	has state=passed ops=3
}

# start_clients KEY=VALUE...: one over each CM on rxe0, and one on siw0
start_clients()
{
	local name

	owns_network
	# After a send has failed, rxe's CM is dead until the link is made again.
	at_exit delete_rxe_links
	serve_both
	start by-rdma_cm cm=rdma_cm "$@"
	start by-ib_cm cm=ib_cm "$@"
	start by-iwarp source= "address=$IWARP" "$@"
	for name in by-{rdma_cm,ib_cm,iwarp}; do
		await progressed "$name"
	done
}

delete_rxe_links()
{
	rdma -f -b - <<<$'link delete rxe0\nlink delete rxe1' 2>/dev/null || true
}

# ip_returns COMMAND...: and does not wait for the jobs that it disturbs
ip_returns()
{
	local IFS=$'\n'

	timeout 60 ip -batch - <<<"$*" || fail "ip failed or hung"
}

clients_fail_with()
{
	local name

	for name in by-{rdma_cm,ib_cm,iwarp}; do
		echo "$name"
		finish "$name"
		has state=failed "$@"
	done
	reads rdma_cm state listening
	reads ib_cm state listening
}

a_port_goes_down()
{
	start_clients "interval=$1"
	ip_returns 'link set '{veth0,iw0}' down'
	clients_fail_with error.reason=port_down
}

# 6.1's rxe loses track of MADs that fail together, and their ids are then never freed.
many_connections_are_cut_off_at_once()
{
	local cm rounds=3

	[[ ! -e /proc/lockdep ]] || rounds=1
	owns_network
	while ((rounds--)); do
		serve_both
		for cm in "${CMS[@]}"; do
			start "by-$cm" "cm=$cm" workload=lat qps=8 count=0 duration=0 wait=event
			await progressed "by-$cm"
		done
		ip_returns "$*"
		for cm in "${CMS[@]}"; do
			finish "by-$cm"
			has state=failed 'error.reason=@(port_down|bad_address)'
			put "$cm" run=0
		done
		await has_live 0 connections
		delete_rxe_links
		"$HERE/net-setup.sh"
	done
}

# Nothing is sent while they are held, so they pass, and then all close together.
held_connections_lose_their_address()
{
	local hold=4

	[[ ! -e /proc/lockdep ]] || hold=20
	owns_network
	at_exit delete_rxe_links
	serve ib_cm
	start cli cm=ib_cm workload=connect count=16 parallel=16 hold=1 "duration=$hold" timeout=3
	await has_live 32 connections
	ip_returns "address delete $CLIENT/24 dev veth0"
	finish cli
	has 'ops=1[56]' 'warning=no DREQ could be sent*'
	put ib_cm run=0
	await has_live 0 connections
}

a_port_without_a_link_is_named()
{
	owns_network
	at_exit delete_rxe_links
	serve "$1"
	ip_returns 'link set veth1 down'
	fails port_down "cm=$1" count=1
	has 'error.message=port 1 of rxe0 has no link'
	passes "address=$CLIENT"
}

# As with a socket, nothing is noticed until the next packet is due.
an_address_is_removed()
{
	start_clients interval=0.1 timeout=3
	ip_returns "address delete $CLIENT/24 dev veth0" "address delete $IWARP/24 dev iw0"
	clients_fail_with error.reason=bad_address "error.message=* was removed *"
	fails bad_address count=1
}

# an_iwarp_address_is_removed ADDRESS/LENGTH [SCOPE]: whatever the port's state says
an_iwarp_address_is_removed()
{
	raise_the_carrier_late
	ip address add "$1" dev iw0 nodad
	at_exit ip -6 address flush dev iw0 to "${1%/*}/128"
	serve rdma_cm
	needs_iwarp_over_ipv6
	start cli source= "address=${1%/*}${2-}" interval=0.1 timeout=1
	await progressed cli
	ip_returns "address delete $1 dev iw0"
	finish cli
	has state=failed error.reason=bad_address
}

# It goes down first, and its RDMA device follows.
an_interface_is_deleted()
{
	local cm

	start_clients interval=3600
	for cm in "${CMS[@]}"; do
		job "bound-$cm" role=server "cm=$cm" "address=$SERVER" "port=1${PORT[$cm]}" run=1
	done
	ip_returns 'link delete '{veth0,iw0}
	clients_fail_with 'error.reason=@(port_down|device_removed)'
	ends_with_device_removed bound-{rdma_cm,ib_cm}
	await has_no_device
}

has_no_device()
{
	[[ ! -e /sys/class/infiniband/rxe0 && ! -e /sys/class/infiniband/rxe1 &&
	   ! -e /sys/class/infiniband/siw0 ]]
}

unload_everything()
{
	local link

	[[ ${KCMPING_KO-} ]] || skip "needs KCMPING_KO, the module's path"
	rmmod kcmping
	for link in rxe0 rxe1 siw0; do
		delete_link "$link"
	done
	umount /sys/kernel/config
	modprobe -r -a rdma_ucm siw rdma_rxe
	modprobe -r -a rdma_cm ib_cm iw_cm ib_uverbs
	[[ ! -d /sys/module/ib_uverbs_support ]] || rmmod ib_uverbs_support
	modprobe -r -a ib_core configfs
	[[ $(</proc/modules) != *ib_core* ]] || fail "an RDMA module is still loaded"
}

# The commands of README.md, as they stand there.
a_shell_alone_works_from_no_rdma_module()
{
	owns_network
	unload_everything
	at_exit remove srv
	at_exit remove cli

	modprobe -a configfs ib_cm rdma_cm; insmod "$KCMPING_KO"
	mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
	cd /sys/kernel/config/kcmping
	mkdir srv; echo server > srv/role; echo ib_cm > srv/cm; echo 7175 > srv/port
	echo 1 > srv/run

	# The listener was there before any device.
	"$HERE/net-setup.sh"

	mkdir cli; echo client > cli/role; echo ib_cm > cli/cm; echo 7175 > cli/port
	echo 192.0.2.2 > cli/address; echo ping > cli/workload; echo 100 > cli/count
	echo 1 > cli/run
	await reads cli run 0
	expect state "$(cat cli/state)" passed
	expect ops "$(cat cli/result/ops)" 100
	rmdir cli srv
}

run_cases \
	'a_wildcard_listener_outlives_its_device '{rdma_cm,ib_cm} \
	iwarp_jobs_end_when_their_device_goes \
	'a_device_goes_under_io '{rxe{0,1}" $CLIENT $SERVER","siw0 $IWARP $IWARP"} \
	a_device_goes_under_clients_that_bind \
	'a_device_goes_under_held_connections_during_a_lookup '{rdma_cm,ib_cm} \
	a_late_carrier_is_not_blamed_for_a_disconnect \
	'a_port_goes_down '{0,3600} \
	an_address_is_removed \
	held_connections_lose_their_address \
	'a_port_without_a_link_is_named '{rdma_cm,ib_cm} \
	'many_connections_are_cut_off_at_once '{'link set veth0 down',"address delete $CLIENT/24 dev veth0"} \
	'an_iwarp_address_is_removed '{2001:db8:1::1/64,'fe80::1/64 %iw0'} \
	an_interface_is_deleted \
	a_shell_alone_works_from_no_rdma_module
