#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2034,SC2153 # parts.sh reads ROUND, and guest sets ROUNDS
#
# kcmping's own cost, on an adapter that does little more than copy.

# Read /proc/kallsyms, and then perf's call chains, leaf first. A sample belongs to the
# first of the two modules in its chain, so each is charged for the kernel's helpers that
# it calls. Print how many are kcmping's, how many of those are in its own code, and how
# many are softib's. Addresses are all of one length, and are compared as text.
# shellcheck disable=SC2016 # it is awk
ATTRIBUTE='
	function inside(module) { return "x" $1 >= low[module] && "x" $1 <= high[module] }

	NR == FNR {
		if (!low[$4] || "x" $1 < low[$4]) low[$4] = "x" $1
		if ("x" $1 > high[$4]) high[$4] = "x" $1
		next
	}
	!NF { depth = 0; owned = 0; next }
	{ depth++ }
	!owned && inside("[kcmping]") { owned = 1; ours++; own += depth == 1 }
	!owned && inside("[softib]") { owned = 1; device++ }
	END { print ours + 0, own + 0, device + 0 }'

profile()
{
	local ours own device

	perf record -q -a -g -e cpu-clock -F 499 -o "$TMP/perf" -- \
		kcmping bw "$HOST" "${FROM[@]}" --cm "$1" -s 64 -t 4 --json >"$TMP/run" ||
		die "the profiled run failed: $(<"$TMP/run")"
	perf script -i "$TMP/perf" -F ip >"$TMP/chains"
	grep -E ' [tT] .*\[(kcmping|softib)\]' /proc/kallsyms >"$TMP/symbols"
	read -r ours own device < <(awk "$ATTRIBUTE" "$TMP/symbols" "$TMP/chains")
	((ours && device)) || die "perf took no samples in the modules: $(head -n 20 "$TMP/chains")"
	sample cost/own "$1" "100 * $own / ($ours + $device)"
	sample cost/helpers "$1" "100 * $ours / ($ours + $device)"
}

cost_round()
{
	local cm

	for cm in "${CMS[@]}"; do
		run "$cm" bw -s 64 -t 0.5
		sample cost/message "$cm" '.elapsed_ns / .ops' "$TMP/run"
	done
	phases_round
}

part_cost()
{
	local cm

	"$ROOT/selftests/ib-setup.sh" >&2
	on softib
	ROUND=0
	for cm in "${CMS[@]}"; do
		say "cost: profiling $cm"
		profile "$cm"
	done
	for ((ROUND = 0; ROUND < ROUNDS; ROUND++)); do
		each_version cost_round
	done
	"$ROOT/selftests/ib-setup.sh" down >&2
}
