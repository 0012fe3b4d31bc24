#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kcmping compare on real rounds. Its statistics are tested in tools/tests.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"

# On RoCE, rdma_cm hands its route to a workqueue, and ib_cm only fills in a record.
the_cheaper_route_is_found()
{
	serve_both
	tool 0 compare "$SERVER" -I "$CLIENT" -t 2 --depth 1 --json
	json '.comparison | .rounds == 16 and
	      all(.metrics[]; .rounds == 16 and .rdma_cm + .ci95_low >= 0 and
		  .ratio_low_ppm <= .ratio_ppm and .ratio_ppm <= .ratio_high_ppm) and
	      any(.metrics[]; .name == "resolve_route" and .verdict == "differs" and .difference < 0)'
}

the_row_of_io_is_its_reads()
{
	serve_both
	tool 0 compare "$SERVER" -I "$CLIENT" -t 0.1 --depth 1 --json
	json '[.runs[] | select(.workload == "io") | .ops > 0 and .reads.ops == .ops] == [true, true] and
	      (.comparison.metrics[-1] | .name == "read_iops" and .unit == "ops_per_second" and
		  .rounds == 10 and .unsupported == false)'
}

# at_turn CM WORKLOAD: the compare of $COMPARE has got that far
at_turn()
{
	local dirs=("$JOBS"/*compare*"-$1"*)

	[[ -d ${dirs[0]} ]] && reads "${dirs[0]##*/}" workload "$2" && reads "${dirs[0]##*/}" run 1
}

# start_compare CM WORKLOAD: with turns of a second, and wait for that one of the first round
start_compare()
{
	background kcmping compare "$SERVER" -I "$CLIENT" -t 1600 --depth 1 >"$TMP/out" 2>&1
	COMPARE=$!
	await at_turn "$@"
}

ends_without_blame()
{
	local status=0

	await has_exited "$COMPARE"
	wait "$COMPARE" || status=$?
	OUT=$(<"$TMP/out")
	expect output "$OUT" "*kcmping: interrupted*"
	[[ $OUT != *@(failed|" 0 rounds"|"over "*_cm)* ]] || fail "$OUT"
	expect status "$status" 130
}

ctrl_c_in_the_first_round_gives_what_there_is()
{
	serve_both
	start_compare rdma_cm ping
	kill -INT "$COMPARE"
	ends_without_blame
	expect output "$OUT" "*resolve route*cannot tell*median of 1 round.*"
}

# As when a script that runs both ends is interrupted, and the server is the quicker to go.
ctrl_c_that_also_ends_the_server_blames_no_cm()
{
	serve_both
	start_compare ib_cm connect
	kill -STOP "$COMPARE"
	put ib_cm run=0
	await turn_is_over ib_cm
	kill -INT "$COMPARE"
	kill -CONT "$COMPARE"
	ends_without_blame
}

turn_is_over()
{
	! at_turn "$1" '*'
}

run_cases \
	the_cheaper_route_is_found \
	the_row_of_io_is_its_reads \
	ctrl_c_in_the_first_round_gives_what_there_is \
	ctrl_c_that_also_ends_the_server_blames_no_cm
