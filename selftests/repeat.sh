#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a CI job needs of the tool: --repeat, a gate on its results, and kcmping wait.

# shellcheck source=selftests/lib/packets.sh
source "${0%/*}/lib/packets.sh"

# exits PID STATUS
exits()
{
	local status=0

	await has_exited "$1"
	wait "$1" || status=$?
	OUT=$(<"$TMP/bg")
	((status == $2)) || fail "exit $status, not $2: $OUT"
}

repeats_are_interleaved_and_a_once_server_stays_for_all()
{
	kcmping serve --once --detach
	at_exit remove server-rdma_cm
	at_exit remove server-ib_cm
	tool 0 lat "$SERVER" -I "$CLIENT" --cm both -s 8,16 -c 2 --warmup 0 --repeat 2 --json
	json '[.runs[] | "\(.repeat) \(.cm) \(.size)"] | join(",") ==
	      "1 rdma_cm 8,1 rdma_cm 16,1 ib_cm 8,1 ib_cm 16,2 rdma_cm 8,2 rdma_cm 16,2 ib_cm 8,2 ib_cm 16"'
	# One of its two listeners has ended, and that ends the wait.
	tool 0 wait server
	expect verdict "$OUT" $'server-ib_cm: passed, 4 clients\n'
	put server-rdma_cm run=0
	tool 0 wait server
}

a_missed_gate_is_repeated_and_a_missing_server_is_not()
{
	serve rdma_cm
	tool 1 connect "$SERVER" "$SERVER:9" -I "$CLIENT" -c 1 --max-p99 1ns --repeat 2
	expect summary "$OUT" "*repeat 2 of 2*p50 over 2 repeats*$SERVER *0 of 2 *%*$SERVER:9 *0 of 1*"
}

ctrl_c_ends_the_repeats()
{
	serve rdma_cm
	background kcmping lat "$SERVER" -I "$CLIENT" -c 2 --warmup 0 --repeat 10000 >"$TMP/bg" 2>&1
	served rdma_cm 1
	kill -INT $!
	exits $! 130
	expect summary "$OUT" "*p50 over * repeat*"
}

# The delay grows with the last argument, so that it stands out on a slow machine too.
the_gate_judges_real_repeats()
{
	local test=(lat "$SERVER" -I "$CLIENT" -c 3 --warmup 0 --json)

	serve rdma_cm
	kcmping "${test[@]}" >"$TMP/once"
	kcmping "${test[@]}" --repeat 5 >"$TMP/before"
	netem delay "$([[ $1 == 0.* ]] && echo 20 || echo 200)ms"
	kcmping "${test[@]}" --repeat 5 >"$TMP/after"
	tool 1 report "$TMP"/{before,after} --max-regression 5 --json
	json '.error.reason == "regression"'
	tool 0 report "$TMP"/{after,before} --max-regression 5
	tool 4 report "$TMP"/{once,once} --max-regression 5
}

bad_repeats_are_refused()
{
	tool 2 bw "$SERVER" --repeat 0
	expect error "$ERR" '*--repeat "0": must be a number from 1*'
	tool 2 bw "$SERVER" --repeat 2 -t 0
	expect error "$ERR" "*--repeat*needs a run that ends*"
}

wait_gives_the_verdict_of_jobs_that_have_ended()
{
	serve rdma_cm
	start good count=1
	start damaged count=2 fault=corrupt
	finish good
	tool 3 wait good damaged --json
	json '[.runs[] | [.job, .state]] == [["good", "passed"], ["damaged", "failed"]]'
	reads good state passed
}

wait_refuses_what_cannot_end()
{
	job idle
	tool 1 wait idle
	expect error "$ERR" "*idle has never run*"
	tool 1 wait ../kcmping
	expect error "$ERR" "*no job named ../kcmping*"
	serve rdma_cm
	tool 1 wait rdma_cm --timeout 50ms
	expect error "$ERR" "*rdma_cm is still running after 50*"
	reads rdma_cm state listening
}

is_in_poll()
{
	[[ $(<"/proc/$1/wchan") == *poll* ]]
}

# activity PID: set ACTIVITY to its context switches and its ticks of CPU time
activity()
{
	local key value stat

	read -ra stat <"/proc/$1/stat"
	ACTIVITY=$((stat[13] + stat[14]))
	while read -r key value; do
		[[ $key != *ctxt_switches: ]] || ACTIVITY+=" $value"
	done <"/proc/$1/status"
}

# start_waiting: for a client that pings once and then rests. Sets WAITER.
start_waiting()
{
	start cli count=2 interval=1h
	await progressed cli
	background kcmping wait cli >"$TMP/bg" 2>&1
	WAITER=$!
	await is_in_poll "$WAITER"
}

wait_sleeps_until_the_job_ends()
{
	local before

	serve rdma_cm
	start_waiting
	activity "$WAITER"
	before=$ACTIVITY
	read -r -t 0.6 -u "$NEVER" || true
	activity "$WAITER"
	expect "ticks and context switches" "$ACTIVITY" "$before"
	remove rdma_cm
	exits "$WAITER" 1
	expect verdict "$OUT" "cli: failed*peer_gone*"
}

wait_ends_at_ctrl_c_or_when_the_job_is_removed()
{
	serve rdma_cm
	start_waiting
	kill -INT "$WAITER"
	exits "$WAITER" 130
	reads cli state running

	put cli run=0
	start_waiting
	kill -STOP "$WAITER"
	remove cli
	kill -CONT "$WAITER"
	exits "$WAITER" 130
	expect verdict "$OUT" "*the job cli was removed*"
}

run_cases repeats_are_interleaved_and_a_once_server_stays_for_all \
	a_missed_gate_is_repeated_and_a_missing_server_is_not \
	ctrl_c_ends_the_repeats \
	'patiently the_gate_judges_real_repeats' \
	bad_repeats_are_refused \
	wait_gives_the_verdict_of_jobs_that_have_ended \
	wait_refuses_what_cannot_end \
	wait_sleeps_until_the_job_ends \
	wait_ends_at_ctrl_c_or_when_the_job_is_removed
