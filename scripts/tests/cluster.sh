#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The ClusterShell commands of usage.rst on two guests, with Linux 6.1 and 6.12,
# and "kcmping report" on what they give. Only ssh is a stand-in.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

fact()
{
	sed -n "s/^@ $1 //p" <<<"$out"
}

# documented PATTERN: those commands of usage.rst, for two nodes in place of four
documented()
{
	sed -n "s/\[1-4\]/[1-2]/; s/{1\.\.4}/{1..2}/; s/^  \($1\)/\1/p" "$ROOT/Documentation/usage.rst" |
		grep .
}

# node NUMBER KERNEL [ARG]
node()
{
	"$SCRIPTS/vm" --no-build --kernel "$2" --link "$TMP/cable" --node "$1" --timeout 500 \
		--log "$LOGS/node$1.console" -- scripts/tests/cluster/node "$1" "${@:3}"
}

given_two_nodes()
{
	local commands first

	commands=$(documented 'clush -w')
	"$SCRIPTS/deps" tool check package
	"$SCRIPTS/build" module 6.1
	"$SCRIPTS/build" module 6.12
	"$SCRIPTS/build" tool
	node 1 6.1 &>"$TMP/first" </dev/null &
	first=$!
	run node 2 6.12 "$commands"
	wait "$first" || status=$? err+=$(<"$TMP/first")
	fact result >"$TMP/all.json"
}

clush_starts_tests_and_stops_on_both_kernels()
{
	is "$status" 0 || { echo "$out$err" && false; }
	has "$(fact kernels)" "$(<"$("$SCRIPTS/kernel" 6.1)/release") 6.12."
	is "$(fact jobs)" ""
}

data_crosses_the_cable_over_ipv4_and_ipv6()
{
	local links

	links=$(sed 's/^node.: //' "$TMP/all.json" |
		jq -r '.runs[] | select(.state == "passed" and .bytes > 0) |
		       "\(.local.address) \(.peer.address)"')
	has "$links" "198.18.0.2 198.18.0.1"
	has "$links" "2001:db8:1::1 2001:db8:1::2"
}

report_draws_the_matrix()
{
	local command

	command=$(documented 'kcmping report all.json')
	cd "$TMP"
	PATH=$BUILD/bin:$PATH run bash -c "$command"
	is "$status $err" "0 "
	# Whether a link is also marked as slow is up to the host's load.
	has "$out" "4 runs over 4 links. Every run passed"
	# Each host has two addresses, and one row.
	is "$(grep -cE '^ +node[12]( +(SLOW )?[0-9.]+ [kMG]bit/s){2}$' <<<"$out")" 2 ||
		{ echo "$out" && false; }
	has "$(<fabric.html)" node2
}

the_hardware_selftest_pings_the_other_node_over_both_cms()
{
	has "$(fact selftest)" $'\nok 1 ping_is_verified rdma_cm\n'
	has "$(fact selftest)"$'\n' $'\nok 2 ping_is_verified ib_cm\n'
}

run_cases given_two_nodes \
	clush_starts_tests_and_stops_on_both_kernels \
	data_crosses_the_cable_over_ipv4_and_ipv6 \
	report_draws_the_matrix \
	the_hardware_selftest_pings_the_other_node_over_both_cms
