#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The ClusterShell commands of all-pairs.rst on four guests, with Linux 6.1 and 6.12,
# and "kcmping report" on what they give. One guest is slowed and one is dead. Only
# ssh is a stand-in.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

fact()
{
	sed -n "s/^@ $1 //p" <<<"$out"
}

# documented PATTERN: that command of the manual
documented()
{
	sed -n "s/^  \($1\)/\1/p" "$ROOT/Documentation/all-pairs.rst" | grep .
}

# results FILTER: it holds for the array of the hosts' documents
results()
{
	sed 's/^node.: //' "$TMP/all.json" | jq -se "$1" >/dev/null && return
	sed 's/^node.: //' "$TMP/all.json" | jq -c '.host.name as $source | .error, (.runs[] |
		[$source, .peer.name, .round, .locked, .overlapped, .bytes, .elapsed_ns, .error.reason])'
	return 1
}

# node NUMBER KERNEL [ARG]...
node()
{
	"$SCRIPTS/vm" --no-build --kernel "$2" --link "$TMP/cable" --node "$1" --nodes 4 \
		--memory 1 --timeout 500 --log "$LOGS/node$1.console" -- \
		scripts/tests/cluster/node "$1" "${@:3}"
}

given_four_nodes()
{
	local serve test stop n pids=()

	serve=$(documented 'clush .* serve --detach')
	test=$(documented 'clush .* --all-pairs')
	stop=$(documented 'clush .* stop')
	"$SCRIPTS/deps" tool check package
	"$SCRIPTS/build" module 6.1
	"$SCRIPTS/build" module 6.12
	"$SCRIPTS/build" tool
	# Four guests outnumber the cores, and then a guest's CPUs do better on one thread.
	export KCMPING_TCG_THREAD=single
	node 1 6.1 &>"$TMP/node1" </dev/null &
	pids[1]=$!
	for n in 3 4; do
		node "$n" 6.12 &>"$TMP/node$n" </dev/null &
		pids[n]=$!
	done
	run node 2 6.12 "$serve" "$test" "$stop"
	for n in "${!pids[@]}"; do
		wait "${pids[n]}" || status=$? err+=$(<"$TMP/node$n")
	done
	fact result | tee "$LOGS/all-pairs.json" >"$TMP/all.json"
}

clush_starts_tests_and_stops_on_both_kernels()
{
	is "$status" 0 || { echo "$out$err" && false; }
	has "$(fact kernels)" "$(<"$("$SCRIPTS/kernel" 6.1)/release") 6.12."
	is "$(fact doomed)" "server-ib_cm server-rdma_cm"
	is "$(fact jobs)" ""
}

each_host_finds_its_place_and_runs_three_rounds()
{
	results 'map("\(.host.name) \(.all_pairs.self): \(.runs | map("\(.round) \(.peer.name)"))" |
		     gsub("[\"\\[\\]]"; "")) | sort ==
		 ["node1 node1: 1 node2,2 node3,3 node4", "node2 node2: 1 node3,2 node4,3 node1",
		  "node3 node3: 1 node4,2 node1,3 node2"]'
}

the_dead_host_costs_only_its_own_rounds()
{
	results '[.[].runs[] | select(.peer.name != "node4")] | length == 6 and
		 all(.state == "passed" and .bytes > 0 and .locked and .overlapped == false)'
	results '[.[].runs[] | select(.peer.name == "node4")] | length == 3 and
		 all(.error.reason == "timeout" or .error.reason == "no_route")'
}

data_crosses_the_cables_over_ipv4_and_ipv6()
{
	results '[.[].runs[] | select(.bytes > 0) | "\(.local.address) \(.peer.address)"] |
		 index("198.18.0.2 198.18.0.1") and index("2001:db8:1::1 2001:db8:1::2")'
}

report_draws_the_matrix_and_names_the_bad_hosts()
{
	local command row

	command=$(documented 'kcmping report all.json')
	cd "$TMP"
	PATH=$BUILD/bin:$PATH run bash -c "$command"
	is "$status $err" "0 "
	has "$out" "9 runs over 9 links. 3 runs failed"
	# Each host has two addresses, and one row. What else is slow is up to the machine's load.
	for row in 'node1 +-( +(SLOW )?[0-9.]+ [kMG]bit/s){2} +FAILED$' \
		   'node3( +SLOW [0-9.]+ kbit/s){2} +- +FAILED$' 'node3 +slow sending ' 'node4 +dead '; do
		is "$(grep -cE "^ +$row" <<<"$out") $row" "1 $row" || { echo "$out" && false; }
	done
	has "$(<fabric.html)" node2
}

the_hardware_selftest_pings_the_other_node_over_both_cms()
{
	has "$(fact selftest)" $'\nok 1 ping_is_verified rdma_cm\n'
	has "$(fact selftest)"$'\n' $'\nok 2 ping_is_verified ib_cm\n'
}

run_cases given_four_nodes \
	clush_starts_tests_and_stops_on_both_kernels \
	each_host_finds_its_place_and_runs_three_rounds \
	the_dead_host_costs_only_its_own_rounds \
	data_crosses_the_cables_over_ipv4_and_ipv6 \
	report_draws_the_matrix_and_names_the_bad_hosts \
	the_hardware_selftest_pings_the_other_node_over_both_cms
