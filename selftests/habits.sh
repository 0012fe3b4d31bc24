#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What people type into the kcmping command has the effect that they mean, and
# its advice works when it is followed.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"

# name_hosts LINE...: they are /etc/hosts to the tool
name_hosts()
{
	printf '%s\n' "$@" >"$TMP/hosts"
	# shellcheck disable=SC2016,SC2317 # "tool" calls it
	kcmping()
	{
		unshare -m sh -c 'mount --bind "$0" /etc/hosts && exec kcmping "$@"' "$TMP/hosts" "$@"
	}
}

# advice PATTERN: sets ADVICE to the words that the last hint quotes, and that start so
advice()
{
	local quoted="\"($1[^\"]*)\""

	[[ ${ERR#*try:} =~ $quoted ]] || fail "no advice like '$1': $ERR"
	read -r -a ADVICE <<<"${BASH_REMATCH[1]}"
}

has_lines()
{
	(($(grep -c "$2" "$TMP/out") >= $1))
}

# interrupt STATUS LINES PATTERN ARG...: Ctrl-C, once it has printed that many such lines
interrupt()
{
	local pid status=0

	: >"$TMP/out"
	background kcmping "${@:4}" >"$TMP/out" 2>&1
	pid=$!
	await has_lines "$2" "$3"
	kill -INT "$pid"
	await has_exited "$pid"
	wait "$pid" || status=$?
	OUT=$(<"$TMP/out")
	((status == $1)) || fail "exit $status, not $1: $OUT"
}

units_and_lists_reach_the_module()
{
	serve rdma_cm
	tool 0 lat "$SERVER" -s 1.5k,3:20,0x6,64 -c 0.005k --warmup 1ms --tos 0x68 --timeout 2m \
	     --offset 1k --json
	json '[.runs[].size] == [1536, 3, 6, 12, 64] and all(.runs[]; .ops == 5) and
	      (.runs[0].settings | .warmup_ns == 1e6 and .tos == 104 and .timeout_ns == 120e9 and
		      .offset == 1024)'
}

a_hosts_port_follows_the_rule_for_both_cms()
{
	at_exit kcmping stop --all
	tool 0 serve --detach --bind "[${SERVER6^^}]:9000" --allow "[2001:db8::]/64"
	tool 0 ping -6 "[2001:db8:0:0:0:0:0:2]:9000" --cm both -c 1 --json
	json "[.runs[].peer | [.address, .port]] == [[\"$SERVER6\", 9000], [\"$SERVER6\", 9001]]"
}

an_interface_or_a_device_picks_the_path_over_either_cm()
{
	local choice

	serve_both
	for choice in --source=veth0 --device=rxe0; do
		tool 0 ping "::ffff:$SERVER" "$choice" --cm both -c 1 --json
		json "[.runs[] | [.device, .local.address]] == [range(2) | [\"rxe0\", \"$CLIENT\"]]"
	done
}

# Whichever the resolver puts first, one of the servers is not on it.
a_names_addresses_are_tried_in_turn()
{
	local address missed=

	name_hosts "$SERVER6 node2" "$SERVER node2"
	for address in "$SERVER" "$SERVER6"; do
		serve_both "address=$address"
		tool 0 connect node2 --cm both -c 2 --json
		json "[.runs[] | [.peer.address, .ops]] == [range(2) | [\"$address\", 2]]"
		missed+=$(jq -r '.runs[].peer.also_tried // empty' "$TMP/out")
		put rdma_cm run=0
		put ib_cm run=0
	done
	[[ $missed == "$SERVER" || $missed == "$SERVER6" ]] || fail "said to be tried: $missed"
}

a_failure_names_the_addresses_that_were_left_to_try()
{
	name_hosts "$SERVER6 node2" "$SERVER node2"
	tool 1 ping node2 -c 1
	expect IPv4 "$ERR" "*$SERVER:7174*"
	expect IPv6 "$ERR" "*$SERVER6?:7174*"
	tool 1 ping -4 node2 -c 1
	[[ $OUT$ERR != *"$SERVER6"* ]] || fail "-4 did not narrow it: $OUT$ERR"
	tool 1 ping node2 -I "$CLIENT6" -c 1 --timeout 0.2
	[[ $OUT$ERR != *"$SERVER"* ]] || fail "-I did not narrow it: $OUT$ERR"
}

endless_runs_take_turns()
{
	serve_both
	interrupt 0 1 "128 B to .* over ib_cm" bw "$SERVER" --cm both -s 64,128 -t 0 --depth 2
	expect tables "$OUT" "*bw write: *rdma_cm,* 64 B * 128 B *bw write: *ib_cm,* 64 B * 128 B *"
	interrupt 0 2 "to $CLIENT over" connect "$SERVER" "$CLIENT" -c 0 -i 1
	expect verdicts "$OUT" "*2 of 2 hosts passed*"
}

a_run_whose_turn_never_came_is_no_pass()
{
	serve_both
	interrupt 130 1 "take turns" lat "$SERVER" --cm both -s 8:1k -t 0
}

a_gate_lets_a_sweep_finish()
{
	serve rdma_cm once=1
	tool 1 lat "$SERVER" -s 8:32 -c 2 --warmup 0 --max-p99 1ns
	expect table "$OUT" "* 8 B *missed* 16 B *missed* 32 B *missed*"
	expect message "$ERR" "*3 of 3 sizes missed (8 B, 16 B, 32 B)*"
	finish rdma_cm
}

a_second_server_is_given_advice_that_works()
{
	at_exit kcmping stop --all
	tool 0 serve --detach
	tool 1 serve --detach
	advice --name
	tool 0 serve --detach "${ADVICE[@]}"

	tool 1 serve --detach --name third
	advice -p
	tool 0 serve --detach --name third "${ADVICE[@]}"

	tool 1 serve --detach
	advice "kcmping stop"
	"${ADVICE[@]}"
	tool 0 serve --detach
}

a_client_is_given_advice_that_works()
{
	at_exit kcmping stop --all
	tool 1 ping "$SERVER:9001" --cm ib_cm -c 1
	advice "kcmping serve"
	"${ADVICE[@]}" --detach --allow 203.0.113.0/24

	tool 1 ping "$SERVER:9001" --cm ib_cm -c 1
	advice --allow
	tool 0 stop server
	tool 0 serve -p 9000 --detach --allow 203.0.113.0/24 "${ADVICE[@]}"
	tool 0 ping "$SERVER:9001" --cm ib_cm -c 1
}

running_out_of_memory_is_a_sentence()
{
	local status=0

	truncate -s 1G "$TMP/huge.json"
	ERR=$(ulimit -v 60000 && kcmping report "$TMP/huge.json" -o - 2>&1) || status=$?
	expect message "$status $ERR" "1 kcmping: there is not enough memory*"
}

run_cases \
	units_and_lists_reach_the_module \
	a_hosts_port_follows_the_rule_for_both_cms \
	an_interface_or_a_device_picks_the_path_over_either_cm \
	a_names_addresses_are_tried_in_turn \
	a_failure_names_the_addresses_that_were_left_to_try \
	endless_runs_take_turns \
	a_run_whose_turn_never_came_is_no_pass \
	a_gate_lets_a_sweep_finish \
	a_second_server_is_given_advice_that_works \
	a_client_is_given_advice_that_works \
	running_out_of_memory_is_a_sentence
