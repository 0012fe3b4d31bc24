#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Both CMs take the path that was asked for, and the same one, or say why they cannot.

# shellcheck source=selftests/lib/packets.sh
source "${0%/*}/lib/packets.sh"

ON_VLAN=(198.19.0.1 198.19.0.2)
LINK_LOCAL=(fe80::a:1 fe80::a:2)
DEFAULTS=/sys/kernel/config/rdma_cm
NO_HINTS=(source= interface= device= device_port=auto gid_index=auto)

# VLAN 10 over the veth pair, as vlan0 and vlan1. Priority 2 is sent as 5.
vlans()
{
	local end mac commands=()

	batch ip "link add link veth"{"0 name vlan0","1 name vlan1"}" type vlan id 10 egress-qos-map 2:5"
	at_exit batch ip "link delete vlan"{0,1}
	for end in 0 1; do
		set_file "/proc/sys/net/ipv4/conf/vlan$end/accept_local" 1
		set_file "/proc/sys/net/ipv4/conf/vlan$end/rp_filter" 0
		read -r mac <"/sys/class/net/vlan$((!end))/address"
		commands+=("link set vlan$end addrgenmode none" "link set vlan$end up"
			   "address add ${LINK_LOCAL[end]}/64 dev vlan$end nodad"
			   "address add ${ON_VLAN[end]}/24 dev vlan$end"
			   "neighbour add ${LINK_LOCAL[!end]} dev vlan$end lladdr $mac")
	done
	batch ip "${commands[@]}"
	await has_gid rxe1 "${ON_VLAN[1]}"
	await has_gid rxe0 "${ON_VLAN[0]}"
}

# both_end 'HINT...' KEY=PATTERN...: a ping by each CM, with no other hints
both_end()
{
	local cm

	for cm in "${CMS[@]}"; do
		echo "client: $cm $1"
		# shellcheck disable=SC2086 # a list of settings
		start cli "cm=$cm" count=1 "${NO_HINTS[@]}" $1
		finish cli
		has "${@:2}"
	done
}

# conflict 'HINT...' REASON MESSAGE
conflict()
{
	both_end "$1" state=failed error.phase=resolve_addr "error.reason=$2" "error.message=$3"
}

# With no hint, the route to the server would pick the server's own device.
each_hint_finds_the_vlan()
{
	local hints all

	vlans
	serve_both
	all="source=::ffff:${ON_VLAN[0]} interface=vlan0 device=rxe0 device_port=1 gid_index=$GID_INDEX"
	for hints in device=rxe0 interface=vlan0 "source=${ON_VLAN[0]}" \
		     "device=rxe0 gid_index=$GID_INDEX" "$all"; do
		both_end "address=${ON_VLAN[1]} $hints" state=passed device=rxe0 \
			 "local.address=${ON_VLAN[0]}" "qp.gid_index=$GID_INDEX"
	done
	both_end "address=${ON_VLAN[1]} device=rxe1" state=passed "local.address=${ON_VLAN[1]}"
	both_end device=rxe0 state=passed "local.address=$CLIENT"
}

any_hint_gives_the_scope()
{
	local hints index

	vlans
	serve_both
	read -r index </sys/class/net/vlan0/ifindex
	for hints in %vlan0 "%$index device=rxe0" ' interface=vlan0' " source=${LINK_LOCAL[0]}"; do
		both_end "address=${LINK_LOCAL[1]}$hints" state=passed \
			 "local.address=${LINK_LOCAL[0]}%vlan0" "peer.address=${LINK_LOCAL[1]}%vlan0"
	done
	conflict "address=${LINK_LOCAL[1]} device=rxe0" no_scope '*needs an interface*'
}

# A VLAN has the link-local address of the interface below it, where the peer would answer.
a_dead_vlan_fails()
{
	local peer

	vlans
	batch ip "address add ${LINK_LOCAL[1]}/64 dev veth1 nodad"
	at_exit ip address delete "${LINK_LOCAL[1]}/64" dev veth1
	rule lost "$ROCE iifname vlan1" drop
	filter
	serve_both
	peer="address=${LINK_LOCAL[1]}"
	both_end "$peer%veth0 device=rxe0" state=passed
	both_end "$peer%vlan0 device=rxe0 timeout=0.5" state=failed error.reason=timeout \
		 "local.address=${LINK_LOCAL[0]}%vlan0"
	await has_matched lost 2
}

hints_that_conflict_are_named()
{
	local peer=${LINK_LOCAL[1]}

	vlans
	conflict interface=absent0 no_device 'there is no interface absent0'
	conflict device=absent0 no_device 'there is no RDMA device absent0'
	conflict device_port=2 no_device 'there is no RDMA device with that port'
	conflict "source=$CLIENT interface=vlan0" bad_address \
		 "$CLIENT is an address of veth0, and not of vlan0"
	conflict "source=$CLIENT device=rxe1" no_device "no RDMA device rxe1 is on veth0, *"
	conflict 'interface=vlan0 device=rxe1' no_device 'no RDMA device rxe1 is on vlan0, *'
	conflict "interface=veth0 gid_index=$GID_INDEX" bad_gid \
		 "GID $GID_INDEX of rxe0 is not that of $CLIENT on veth0"
	conflict "address=$peer%vlan0 interface=veth0" bad_address \
		 "the scope of $peer%vlan0 conflicts with veth0, the interface asked for"
	conflict "address=$peer%veth0 source=${LINK_LOCAL[0]}%vlan0" bad_address \
		 "the scope of $peer%veth0 conflicts with vlan0, the scope of the source"
	conflict "address=$peer%vlan0 device=rxe1" no_device 'no RDMA device rxe1 is on vlan0, *'
	conflict "address=$SERVER6 interface=vlan0" bad_address 'vlan0 has no address that *'
	ip link set vlan0 down
	conflict "source=${ON_VLAN[0]}" no_route "there is no route * on vlan0, which is down"
}

# For IPv6 the kernel takes an interface as a mere preference.
a_route_that_leaves_elsewhere_is_refused()
{
	ip route add 2001:db8:5::/64 dev veth1
	at_exit ip route delete 2001:db8:5::/64
	conflict 'address=2001:db8:5::1 device=rxe0' no_route \
		 "* from $CLIENT6 leaves through veth1, and not through veth0"
	conflict "address=$SERVER6 interface=veth0" no_route "$SERVER6 is this host's own, on veth1, *"
}

# Only the second address of the second interface has a route, and the first is forbidden one.
a_rule_on_the_source_is_followed()
{
	local far=198.18.0.1 source=198.19.0.9

	vlans
	ip rule add from "$source" table 74
	at_exit ip rule delete from "$source" table 74
	batch ip "address add $source/24 dev vlan0" "rule add from $CLIENT to $far prohibit" \
	      "route add $far via ${ON_VLAN[1]} dev vlan0 table 74"
	at_exit ip rule delete from "$CLIENT" to "$far" prohibit
	await has_gid rxe0 "$source"
	both_end "address=$far device=rxe0 timeout=0.5" error.phase=connect "local.address=$source"
	conflict "address=$far source=$CLIENT" no_route "there is no route to $far from $CLIENT on veth0"
}

# rxe receives nothing in a VRF, so this only sees where the request goes.
a_vrf_narrows_the_choice()
{
	vlans
	ip link add vrf0 up type vrf table 75
	at_exit ip link delete vrf0
	batch ip 'link set vlan0 master vrf0' "address add $CLIENT/24 dev vlan0"
	await has_gid rxe0 "${ON_VLAN[0]}"
	rule requests "${MESSAGE[REQ]} iifname vlan1 ip saddr $CLIENT" drop
	filter
	both_end 'interface=vrf0 timeout=0.5' error.phase=connect "local.address=$CLIENT"
	await has_matched requests 2
	conflict 'interface=vrf0 address=198.18.0.1' no_route 'there is no route * on vlan0'
}

iwarp_obeys_hints_too()
{
	local hint

	serve rdma_cm
	for hint in device=siw0 interface=iw0; do
		passes count=1 "${NO_HINTS[@]}" "address=$IWARP" "$hint"
		has device=siw0 "local.address=$IWARP"
		fails no_route source= address=192.0.2.99
		has 'error.message=* leaves through veth0, and not through iw0'
	done
	fails no_device source= "address=$IWARP" device=rxe0
}

rdma_cm_cannot_be_given_the_second_device_of_an_interface()
{
	rdma link add siw1 type siw netdev veth0
	at_exit rdma link delete siw1
	fails no_device "address=$CLIENT" device=siw1
	has "error.message=port 1 of rxe0 has $CLIENT too, *"
}

the_ports_default_tos_is_used()
{
	vlans
	mkdir "$DEFAULTS/rxe0"
	at_exit rmdir "$DEFAULTS/rxe0"
	at_exit set_file "$DEFAULTS/rxe0/ports/1/default_roce_tos" 0
	set_file "$DEFAULTS/rxe0/ports/1/default_roce_tos" 104
	serve_both
	both_end "address=$CLIENT" state=passed path.traffic_class=104
	both_end "address=${ON_VLAN[1]} device=rxe0" state=passed path.traffic_class=104 path.sl=5
	both_end "address=$SERVER" state=passed device=rxe1 path.traffic_class=0
	both_end "address=$CLIENT tos=0" state=passed path.traffic_class=0
}

# A macvlan stands for a bond: it too has the VLAN as its first lower interface.
the_sl_is_that_of_the_vlan_below()
{
	vlans
	ip link add link vlan0 name above0 up type macvlan
	ip address add 198.18.0.1/24 dev above0
	await has_gid rxe0 198.18.0.1
	both_end 'address=198.18.0.1 tos=104 timeout=0.5' path.sl=5
}

# The debug kernel is built without these.
with_drivers=()
! modprobe -qn vrf || with_drivers+=(a_vrf_narrows_the_choice)
! modprobe -qn macvlan || with_drivers+=(the_sl_is_that_of_the_vlan_below)

run_cases \
	each_hint_finds_the_vlan \
	any_hint_gives_the_scope \
	a_dead_vlan_fails \
	hints_that_conflict_are_named \
	a_route_that_leaves_elsewhere_is_refused \
	a_rule_on_the_source_is_followed \
	iwarp_obeys_hints_too \
	rdma_cm_cannot_be_given_the_second_device_of_an_interface \
	the_ports_default_tos_is_used \
	"${with_drivers[@]}"
