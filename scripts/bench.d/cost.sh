#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2034,SC2153 # parts.sh reads ROUND, and guest sets ROUNDS
#
# kcmping's own cost, on an adapter that does little more than copy.

bw_share()
{
	attribute "$1" bw -s 64 -t 4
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
	find_code softib
	ROUND=0
	for cm in "${CMS[@]}"; do
		say "cost: profiling $cm"
		bw_share "$cm"
	done
	for ((ROUND = 0; ROUND < ROUNDS; ROUND++)); do
		each_version cost_round
	done
	"$ROOT/selftests/ib-setup.sh" down >&2
}
