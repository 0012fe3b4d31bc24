#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Bring up the test network, or whichever parts of it are missing:
#
#   veth0  192.0.2.1/24     2001:db8::1/64  rxe0
#   veth1  192.0.2.2/24     2001:db8::2/64  rxe1
#   iw0    198.51.100.1/24                  siw0
#
# It turns rp_filter off for the whole host. Commands are batched because starting
# a program is slow in an emulated guest.

set -euo pipefail

make_netdevs()
{
	[[ -d /sys/class/net/veth0 ]] || echo link add veth0 type veth peer name veth1
	[[ -d /sys/class/net/iw0 ]] || echo link add iw0 type dummy
}

# Both ends of the veth pair are this host's, so each would otherwise drop the
# other's packets as martians.
tune_netdevs()
{
	local dev

	echo 0 >/proc/sys/net/ipv4/conf/all/rp_filter
	for dev in veth0 veth1; do
		echo 0 >/proc/sys/net/ipv4/conf/$dev/rp_filter
		echo 1 >/proc/sys/net/ipv4/conf/$dev/accept_local
		# Without this, link-local addresses are unusable for a second or two.
		echo 0 >/proc/sys/net/ipv6/conf/$dev/accept_dad
	done
}

configure_netdevs()
{
	cat <<-END
		link set lo up
		link set veth0 up alias kcmping
		link set veth1 up alias kcmping
		link set iw0 up alias kcmping
		address replace 192.0.2.1/24 dev veth0
		address replace 192.0.2.2/24 dev veth1
		address replace 2001:db8::1/64 dev veth0 nodad
		address replace 2001:db8::2/64 dev veth1 nodad
		address replace 198.51.100.1/24 dev iw0
	END
}

# On a veth pair the ARP reply comes before the RDMA core has begun to wait for
# it, and the first address resolution would sit out its whole timeout.
pin_neighbours()
{
	local mac

	read -r mac </sys/class/net/veth1/address
	echo neighbour replace 192.0.2.2 dev veth0 lladdr "$mac" nud permanent
	read -r mac </sys/class/net/veth0/address
	echo neighbour replace 192.0.2.1 dev veth1 lladdr "$mac" nud permanent
}

make_rdma_links()
{
	[[ -d /sys/class/infiniband/rxe0 ]] || echo link add rxe0 type rxe netdev veth0
	[[ -d /sys/class/infiniband/rxe1 ]] || echo link add rxe1 type rxe netdev veth1
	[[ -d /sys/class/infiniband/siw0 ]] || echo link add siw0 type siw netdev iw0
}

# has_gid DEVICE GID
has_gid()
{
	local index gid

	for index in {0..15}; do
		read -r gid <"/sys/class/infiniband/$1/ports/1/gids/$index" || continue
		[[ $gid != "$2" ]] || return 0
	done 2>/dev/null
	return 1
}

# The RDMA core learns of addresses from a workqueue.
await_gids()
{
	local deadline=$((SECONDS + 30))

	until has_gid "$1" "0000:0000:0000:0000:0000:ffff:c000:020$2" &&
	      has_gid "$1" "2001:0db8:0000:0000:0000:0000:0000:000$2"; do
		if ((SECONDS > deadline)); then
			echo "${0##*/}: $1 has no GIDs for its addresses" >&2
			return 1
		fi
		sleep 0.1
	done
}

for dev in veth0 veth1 iw0; do
	if [[ -d /sys/class/net/$dev && $(<"/sys/class/net/$dev/ifalias") != kcmping ]]; then
		echo "${0##*/}: $dev exists, and this script did not make it" >&2
		exit 1
	fi
done

# An older siw needs the crc32c algorithm but does not name it as a dependency.
modprobe -q libcrc32c || true
modprobe -a veth rdma_rxe siw rdma_ucm
modprobe dummy numdummies=0
make_netdevs | ip -batch -
tune_netdevs
{ configure_netdevs && pin_neighbours; } | ip -batch -
make_rdma_links | rdma -b -
await_gids rxe0 1
await_gids rxe1 2
