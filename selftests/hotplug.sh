#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Devices that go away under jobs, and modules that were never there.

# shellcheck source=selftests/lib.sh
source "${0%/*}/lib.sh"
# shellcheck source=selftests/system.sh
source "$HERE/system.sh"

ends_with_device_removed()
{
	local name

	for name in "$@"; do
		finish "$name"
		has state=failed error.reason=device_removed
	done
}

# One deletion, under a client in each state.
clients_end_when_their_device_goes()
{
	owns_network
	serve "$1"
	start bw "cm=$1" workload=bw duration=0 size=4k depth=8 qps=2
	start asleep "cm=$1" interval=3600
	start held "cm=$1" workload=connect count=3 hold=1 duration=3600
	start connecting "cm=$1" fault=delay_accept fault_delay=60 timeout=3600
	await progressed bw
	await progressed asleep
	await reads held state running
	await reads connecting phase connect

	delete_link rxe0
	ends_with_device_removed bw asleep held connecting
	reads "$1" state listening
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
	reads rdma_cm state listening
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
	modprobe -r -a rdma_cm ib_cm iw_cm ib_uverbs ib_core configfs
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
	'clients_end_when_their_device_goes '{rdma_cm,ib_cm} \
	'a_wildcard_listener_outlives_its_device '{rdma_cm,ib_cm} \
	iwarp_jobs_end_when_their_device_goes \
	a_shell_alone_works_from_no_rdma_module
