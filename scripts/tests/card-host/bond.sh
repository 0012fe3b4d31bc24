# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# An active-backup bond of both adapters' IPoIB interfaces, whose address pings itself.

BONDED=203.0.113.9

make_bond()
{
	local dev

	ipoib_find
	modprobe bonding max_bonds=0
	ip link add bond0 type bond mode active-backup
	at_exit ip link del bond0
	for dev in "${IB_NETDEV[@]}"; do
		ip link set "$dev" down
		ip link set "$dev" master bond0
	done
	ip link set bond0 up
	ip address add $BONDED/32 dev bond0
	await ipoib_is_up
}

a_bound_server_follows_a_bonds_failover()
{
	local end

	ib_up
	make_bond
	serve "$1" address=$BONDED
	for end in 0 1 0; do
		ip link set bond0 type bond active_slave "${IB_NETDEV[end]}"
		await pings_itself_through softib$end $BONDED "cm=$1"
	done
}
