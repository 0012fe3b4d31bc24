#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2034,SC2153 # parts.sh reads ROUND, and guest sets ROUNDS
#
# kcmping's own cost, on an adapter that does little more than copy.

# Read /proc/kallsyms, and then perf's call chains, leaf first. A sample belongs to the
# first of the two modules in its chain, so each is charged for the kernel's helpers that
# it calls. Print how many are kcmping's, how many of those are in its own code, how many
# are softib's, and how many have neither module but ib_core. Addresses are all of one
# length, and are compared as text.
# shellcheck disable=SC2016 # it is awk
ATTRIBUTE='
	function inside(module) { return "x" $1 >= low[module] && "x" $1 <= high[module] }

	NR == FNR {
		if (!low[$4] || "x" $1 < low[$4]) low[$4] = "x" $1
		if ("x" $1 > high[$4]) high[$4] = "x" $1
		next
	}
	!NF { core += in_core && !owned; depth = owned = in_core = 0; next }
	{ depth++ }
	!owned && inside("[kcmping]") { owned = 1; ours++; own += depth == 1 }
	!owned && inside("[softib]") { owned = 1; device++ }
	!owned && inside("[ib_core]") { in_core = 1 }
	END { print ours + 0, own + 0, device + 0, core + 0 }'

# attribute CM COMMAND ARG...: profile a run, and set OURS, OWN, ADAPTER and CORE
attribute()
{
	perf record -q -a -g -e cpu-clock -F 499 -o "$TMP/perf" -- \
		kcmping "$2" "$HOST" "${FROM[@]}" --cm "$1" "${@:3}" -t 4 --json >"$TMP/run" ||
		die "the profiled run failed: $(<"$TMP/run")"
	perf script -i "$TMP/perf" -F ip >"$TMP/chains"
	grep -E ' [tT] .*\[(kcmping|softib|ib_core)\]' /proc/kallsyms >"$TMP/symbols"
	read -r OURS OWN ADAPTER CORE < <(awk "$ATTRIBUTE" "$TMP/symbols" "$TMP/chains")
	((OURS && ADAPTER)) || die "perf took no samples in the modules: $(head -n 20 "$TMP/chains")"
}

profile()
{
	attribute "$1" bw -s 64
	sample cost/own "$1" "100 * $OWN / ($OURS + $ADAPTER)"
	sample cost/helpers "$1" "100 * $OURS / ($OURS + $ADAPTER)"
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
