#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kcmping doctor HOST names the faults that are planted on a link, and no others. With
# KCMPING_THOROUGH=1 each is also planted alone and in each direction, and a healthy link is
# examined 20 times on an idle host and on a busy one.

# shellcheck source=selftests/lib/ib.sh
source "${0%/*}/lib/ib.sh"

# What arrives at one end of the link has come from the other. iWARP goes over the loopback.
declare -A ON=([out]="iif veth1 $ROCE" [back]="iif veth0 $ROCE" [both]=$ROCE)
declare -A SENDER=([out]=veth0 [back]=veth1)
LINK=("$SERVER" -I "$CLIENT")

over_iwarp()
{
	ON=([out]='tcp dport 7174' [back]='tcp sport 7174')
	LINK=("$IWARP")
}

over_infiniband()
{
	subnet
	LINK=(--dgid "${IB_GID[1]}" --device softib0)
}

# finds CAUSE:DIRECTION...: exactly these, in this order
finds()
{
	local status=$(($# ? 1 : 0))

	[[ $* != *corrupt* ]] || status=3
	tool "$status" doctor "${LINK[@]}" --json
	json "([.findings[] | \"\(.cause):\(.direction)\"] | join(\" \")) == \"$*\" and
	      all(.findings[]; .message != \"\" and .hint != null and .evidence != {})"
}

# plant KIND WAY [AMOUNT]: those that are filters take effect with the next "filter"
plant()
{
	case $1 in
	loss) rule "loss_$2" "${ON[$2]} numgen random mod 1000 < $3" drop ;;
	mtu) rule "mtu_$2" "${ON[$2]} meta length > $3" drop ;;
	tos) rule "tos_$2" "${ON[$2]} ip dscp $3" drop ;;
	slow)
		tc qdisc add dev "${SENDER[$2]}" root netem limit 100000 rate "$3"
		at_exit delete_qdiscs "${SENDER[$2]}"
		;;
	esac
}

# names KIND:WAY:AMOUNT...
names()
{
	local fault kind way amount expected=()

	serve_both
	for fault; do
		IFS=: read -r kind way amount <<<"$fault"
		plant "$kind" "$way" "$amount"
		expected+=("$kind:$way")
	done
	[[ ! ${RULES-} ]] || filter
	finds "${expected[@]}"
}

on_iwarp()
{
	over_iwarp
	"$@"
}

on_infiniband()
{
	over_infiniband
	"$@"
}

# shellcheck disable=SC2120 # its argument is optional
a_healthy_link_has_no_findings()
{
	local run

	serve_both
	for ((run = 0; run < ${1-1}; run++)); do
		finds
		json '.ok and .link.out.bytes_per_second > 0 and .link.back.packets > 0'
	done
}

on_a_busy_host()
{
	local cpu

	for ((cpu = 2 * $(nproc); cpu > 0; cpu--)); do
		background sh -c 'while :; do :; done'
	done
	"$@"
}

the_text_has_the_evidence_and_what_to_try()
{
	tool 1 doctor "${LINK[@]}"
	expect text "$OUT" "doctor: $CLIENT (rxe0) -> $SERVER
problem  connect    nobody listens on $SERVER:7174
         evidence:  *status=8*
         try:       run \"kcmping serve\" on $SERVER*

Found: no_listener
"
	finds no_listener:null
	tool 2 doctor --tos 4
	expect usage "$ERR" '*--tos "4": needs HOST*'
}

the_largest_mtu_is_found_beside_loss()
{
	names mtu:back:700 loss:out:5
	json '.findings[0].evidence.largest_mtu == 512 and .link.mtu == 512'
	json '.findings[1].evidence | .out.gaps >= 4 and .out.gaps < .out.packets / 20'
}

a_class_is_found_beside_a_slow_direction()
{
	names slow:out:3mbit tos:back:26
	json '.findings[0].evidence.out.bytes_per_second < 3e6 / 8'
	json '.findings[1].evidence.dscp == "26"'
}

# The other checks go on in a class that works.
the_default_class_is_dropped()
{
	names "tos:$1:0"
	json '.link.classes > 0 and .link.out.packets > 0'
}

set_mtu()
{
	ip link set "$1" mtu "$2"
	at_exit ip link set "$1" mtu 1500
}

# The end that starts in that direction has the larger MTU.
the_ends_disagree_on_the_mtu_and_one_cm_is_not_served()
{
	set_mtu "${SENDER[$1]}" 9000
	serve "$2"
	finds one_cm:null "mtu:$1"
	json ".findings[0].message | startswith(\"$2 works and\")"
	json '.findings[1].evidence | [.local_mtu, .peer_mtu] | sort == [1024, 4096]'
}

# The service ID ends with the port.
one_cm_is_filtered()
{
	serve_both
	rule requests "${MESSAGE[REQ]} @th,528,16 ${PORT[$1]}" drop
	filter
	finds one_cm:null
	json ".findings[0].evidence.cm == \"$1\""
}

blocked()
{
	serve_both
	rule all "${ON[$1]}" drop
	filter
	finds blocked:null
	json '.findings[0].evidence.icmp_answered'
}

only_data_is_blocked()
{
	serve_both
	rule data "${ON[$1]} $OPCODE < 0x20" drop
	filter
	finds blocked:null
	json '.findings[0].message | test("no data")'
}

a_host_that_answers_nothing_is_not_called_blocked()
{
	serve_both
	rule all 'iif veth1' drop
	filter
	finds unreachable:null
}

renew_rxe()
{
	rdma -b - <<<$'link delete rxe0\nlink delete rxe1' && "$HERE/net-setup.sh"
}

cm_is_dead()
{
	[[ $(<"$STATUS/dead_cms") == *"$1"* ]]
}

# On 6.12 a flap stops the CM of that interface's rxe, which still reads as active.
a_cm_has_stopped()
{
	at_exit renew_rxe
	batch ip "link set veth$1 down" "link set veth$1 up"
	"$HERE/net-setup.sh"
	serve_both
	if [[ $(rdma resource show qp) != *"GSI state ERR"* ]]; then
		finds
		return
	fi
	await cm_is_dead "rxe$1"
	finds dead_cm:null
	json ".findings[0].evidence | .device == \"rxe$1\" and .end == \"$2\""
}

an_infiniband_cm_has_stopped()
{
	over_infiniband
	serve_both
	at_exit ib_switch drop_class=0
	ib_switch drop_attribute=0 drop_class=7
	finds dead_cm:null
}

a_card_damages_a_message()
{
	over_infiniband
	serve_both
	ib_switch corrupt=1024
	finds corrupt:out
	json '.findings[0].evidence.corrupt | .expected != .actual'
}

# siw uses no CRC, and the loopback checks no checksum.
the_path_damages_data()
{
	over_iwarp
	serve_both
	rule damage "${ON[$1]} meta length > 2000 @th,1600,16 set 0x5aa5"
	filter
	finds "corrupt:$1"
}

with_a_long_delay()
{
	netem delay 10ms
	"$@"
}

an_rping_server_is_named()
{
	background rping -s -P -a "$SERVER"
	await rping_listens
	finds no_listener:null
	json '.findings[0].evidence.foreign'
}

a_name_is_followed_past_its_silent_addresses()
{
	add_addresses 1 192.0.2.{3,4,5}
	printf '%s far\n' 192.0.2.{2,3,4,5} >"$TMP/hosts"
	mount --bind "$TMP/hosts" /etc/hosts
	at_exit umount /etc/hosts
	serve_both
	rule others "$ROCE ip daddr 192.0.2.2-192.0.2.4" drop
	filter
	LINK=(far -I "$CLIENT")
	finds
	json '.link.peer.address == "192.0.2.5" and any(.checks[]; .message | test("192.0.2.4"))'
}

a_server_with_once_stays_to_the_end()
{
	background kcmping serve --once >"$TMP/server"
	await is_listening server-ib_cm
	finds
	wait $!
}

ctrl_c_keeps_the_checks_so_far()
{
	local status=0

	serve_both
	set -m
	background kcmping doctor "${LINK[@]}" >"$TMP/out" 2>"$TMP/err"
	served ib_cm 2
	kill -INT $!
	wait $! || status=$?
	expect status $status 130
	expect text "$(<"$TMP/out")" 'doctor: *ok       connect *'
	[[ $(<"$TMP/out") != *Found* ]] || fail "it gave a verdict: $(<"$TMP/out")"
}

cases=(the_text_has_the_evidence_and_what_to_try
       'on_iwarp blocked out'
       ctrl_c_keeps_the_checks_so_far)

# Emulated and under lockdep, a healthy link carries 2 Mbit/s, and these would run out of time.
[[ -e /proc/lockdep ]] || cases+=(
	a_healthy_link_has_no_findings
	the_largest_mtu_is_found_beside_loss
	a_class_is_found_beside_a_slow_direction
	'the_ends_disagree_on_the_mtu_and_one_cm_is_not_served back ib_cm'
	'a_cm_has_stopped 0 local'
	a_card_damages_a_message)

[[ ! ${KCMPING_THOROUGH-} ]] || cases+=(
	'names loss:'{out,back,both}:{5,100}
	'names mtu:'{out:700,back:500,both:700}
	'names slow:'{out,back}:3mbit
	'names tos:'{out:46,back:34}
	'names loss:back:10 slow:out:3mbit'
	'names mtu:out:700 slow:back:3mbit'
	'names loss:out:20 tos:out:26'
	'the_default_class_is_dropped '{out,back}
	'the_ends_disagree_on_the_mtu_and_one_cm_is_not_served out rdma_cm'
	'one_cm_is_filtered '{rdma_cm,ib_cm}
	'blocked '{out,back}
	'only_data_is_blocked '{out,back}
	a_host_that_answers_nothing_is_not_called_blocked
	'a_cm_has_stopped 1 peer'
	an_infiniband_cm_has_stopped
	'the_path_damages_data '{out,back}
	'on_iwarp blocked back'
	'on_iwarp names '{loss:{out,back}:5,mtu:{out,back}:3000}
	{on_iwarp,on_infiniband,with_a_long_delay}' a_healthy_link_has_no_findings'
	an_rping_server_is_named
	a_name_is_followed_past_its_silent_addresses
	a_server_with_once_stays_to_the_end
	{,'on_a_busy_host '}'a_healthy_link_has_no_findings 20')

run_ib_cases "${cases[@]}"
