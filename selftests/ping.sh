#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Ping: every pairing of CMs, rping on either end, and damaged data.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"

thousand_pings_pass()
{
	serve "$2"
	passes "cm=$1" "port=${PORT[$2]}" count=1000
	has "cm=$1" "peer_cm=$2" ops=1000 bytes=128000 "local.address=$CLIENT"
	holds "${R[rtt_ns.min]} <= ${R[rtt_ns.p50]} && ${R[rtt_ns.p50]} <= ${R[rtt_ns.max]}"
	served "$2" 0
	has state=passed "peer_cm=$1" ops=1000 "peer.address=$CLIENT"
}

thousand_pings_pass_on_iwarp()
{
	serve rdma_cm
	passes source= "address=$IWARP" count=1000
	has transport=iwarp ops=1000 established_by=mpa
	served rdma_cm 0
	has state=passed ops=1000
}

# siw can miss a first message that is too quick for its accept.
iwarp_never_loses_the_first_message()
{
	serve rdma_cm
	for _ in {1..25}; do
		passes source= "address=$IWARP" count=1 >/dev/null
	done
}

ib_cm_on_iwarp_exits_4()
{
	tool 4 ping "$IWARP" --cm ib_cm -c 1
	expect message "$ERR" "*iWARP has no IB CM*"
}

ipv6_passes_in_every_pairing()
{
	local client server

	serve_both
	for client in "${CMS[@]}"; do
		for server in "${CMS[@]}"; do
			passes source= "address=$SERVER6" "cm=$client" "port=${PORT[$server]}" count=5
			has "peer_cm=$server" "peer.address=$SERVER6" ops=5
		done
	done
}

link_local_passes_with_a_scope()
{
	local address cm

	address=$(ip -j -6 address show scope link dev veth1 | jq -r '.[0].addr_info[] | .local // empty')
	serve_both
	for cm in "${CMS[@]}"; do
		passes source= "address=$address%veth1" "cm=$cm" count=5
		has "peer.address=$address%veth1"
		served "$cm" 0
		has "local.address=$address%veth1" "peer.address=$address%veth1"
	done
}

sizes_and_offsets_pass()
{
	local size

	serve rdma_cm
	for size in 1 4096 70000 1044480 13; do
		start cli source= "address=$1" "size=$size" offset=4095 count=2
		finish cli
		[[ $1/$size/${R[error.message]-} != "$IWARP/13/ping 0 is damaged at offset 1:"* ]] ||
			skip "this siw damages a short message that crosses a page, in siw_try_1seg()"
		has state=passed "bytes=$((4 * size))"
	done
}

# per_io_pings_pass ADDRESS INVALIDATE...: past 256, where the key wraps
per_io_pings_pass()
{
	local invalidate

	serve rdma_cm
	passes source= "address=$1" reg=per-io count=260
	for invalidate in "${@:2}"; do
		passes source= "address=$1" "invalidate=$invalidate" size=9000 offset=7 count=10
	done
}

rping_client_passes()
{
	serve "$1"
	rping -c -V -C 20 -S 1000 -a "$2" -p "${PORT[$1]}" ${3:+-I "$3"}
	served "$1" 0
	has state=passed ops=20 bytes=40000 peer_cm=
}

rping_server_passes()
{
	background rping -s -a "$2" -p 7200
	await rping_listens
	tool 0 ping "$2" ${3:+-I "$3"} --cm "$1" -p 7200 -c 20 -i 0 --json
	json '.runs[0] | .ops == 20 and .peer_cm == null and .cm == "'"$1"'"'
}

# Byte 32 of ping 3 is 'A' + 3 + 32 - 13, and the fault flips its top bit.
damage_exits_3_and_says_where()
{
	serve "$1"
	tool 3 ping "$SERVER" -I "$CLIENT" --cm "$1" -i 0 --fault corrupt --fault-at 3
	expect message "$OUT$ERR" "*ping 3 *offset 32: expected 0x57, actual 0xd7*"
	served "$1" 0
	has error.reason=corrupt error.side=peer error.corrupt.{op=3,offset=32}
}

every_kind_of_damage_is_caught()
{
	local fault

	serve rdma_cm
	for fault in stale shift swap; do
		fails corrupt count=5 "fault=$fault" fault_at=2
		has error.corrupt.op=2 ops=2
	done
}

interval_spaces_the_pings()
{
	local samples

	serve rdma_cm
	passes count=3 interval=0.2
	holds "${R[elapsed_ns]} >= 400000000"
	mapfile -t samples <"$JOBS/cli/result/samples"
	expect samples "${samples[*]}" "0 * 1 128 * 1 * 2 256 * 2 * 3 384 *"
}

percentiles_are_within_1_percent()
{
	local rtts key exact

	serve rdma_cm
	passes source= count=100
	mapfile -t rtts < <(cut -d' ' -f5 "$JOBS/cli/result/samples" | sort -n)
	expect samples "${#rtts[@]}" 100
	has "rtt_ns.min=${rtts[0]}" "rtt_ns.max=${rtts[99]}"
	has "rtt_ns.mean=$((($(IFS=+ && echo "${rtts[*]}")) / 100))"
	for key in p50:49 p99:98 p999:99; do
		exact=${rtts[${key#*:}]}
		holds "${R[rtt_ns.${key%:*}]} * 100 >= $exact * 99"
		holds "${R[rtt_ns.${key%:*}]} * 100 <= $exact * 101"
	done
}

run_cases \
	'thousand_pings_pass '{rdma_cm,ib_cm}' '{rdma_cm,ib_cm} \
	thousand_pings_pass_on_iwarp \
	iwarp_never_loses_the_first_message \
	ib_cm_on_iwarp_exits_4 \
	ipv6_passes_in_every_pairing \
	link_local_passes_with_a_scope \
	"sizes_and_offsets_pass "{"$SERVER","$IWARP"} \
	"per_io_pings_pass $SERVER send" \
	"per_io_pings_pass $IWARP send read both" \
	"rping_client_passes "{rdma_cm,ib_cm}" $SERVER $CLIENT" \
	"rping_client_passes rdma_cm $IWARP" \
	"rping_server_passes "{rdma_cm,ib_cm}" $SERVER $CLIENT" \
	"rping_server_passes rdma_cm $IWARP" \
	'damage_exits_3_and_says_where '{rdma_cm,ib_cm} \
	every_kind_of_damage_is_caught \
	interval_spaces_the_pings \
	percentiles_are_within_1_percent
