#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# scripts/check counts right, and fails for each way that a run can go wrong.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

# Guests have their own /tmp, so the programs must live where they can see them.
mkdir -p "$BUILD/run"
SUITE=$(mktemp -d "$BUILD/run/suite-XXXXXX")
trap 'rm -rf "$TMP" "$SUITE"' EXIT
echo timeout=5 >"$SUITE/settings"

# program NAME LINE...
program()
{
	printf '%s\n' '#!/bin/sh' 'echo KTAP version 1' "${@:2}" >"$SUITE/$1"
	chmod +x "$SUITE/$1"
}

program good 'echo 1..2' 'echo ok 1 one' 'echo "ok 2 two # SKIP no card"'

# check NAME PROGRAM...
check()
{
	run "$SCRIPTS/check" --no-build --kernels 6.12 --suite "$SUITE" --logs "$LOGS/$1" "${@:2}"
}

# ends STATUS LAST-LINE
ends()
{
	is "$status: ${out##*$'\n'}" "$1: $2" || { echo "$out$err" && false; }
}

given_faulty_programs()
{
	program failing 'echo 1..1' 'echo "# the reason"' 'echo not ok 1 one' 'exit 1'
	program short 'echo 1..2' 'echo ok 1 one'
	program mute
	program dishonest 'echo 1..1' 'echo ok 1 one' 'exit 1'
	program slow 'echo 1..1' 'exec sleep 1000'
	check faulty failing absent short mute dishonest slow good
}

a_failed_case_fails_and_shows_its_output()
{
	has "$out" "FAIL 6.12 failing: one"
	has "$out" "# the reason"
}

a_missing_test_fails()
{
	has "$out" "FAIL 6.12 absent: there is no such test"
}

a_test_that_stops_short_of_its_plan_fails()
{
	has "$out" "FAIL 6.12 short: planned 2 cases but ran 1"
}

a_test_with_no_plan_fails()
{
	has "$out" "FAIL 6.12 mute: printed no plan"
}

a_bad_exit_status_fails()
{
	has "$out" "FAIL 6.12 dishonest: exited with status 1"
}

a_test_that_hangs_fails()
{
	has "$out" "FAIL 6.12 slow: timed out"
}

a_skip_stands_out()
{
	has "$out" "SKIP 6.12 good: two # SKIP no card"
	has "$out" "WARNING: nothing should be skipped"
}

the_last_line_counts_the_cases()
{
	ends 1 "3 passed, 6 failed, 1 skipped"
}

a_kernel_warning_fails_a_passing_test()
{
	local module

	module=$(fault_module 6.12)
	program warning 'echo 1..1' "insmod $module commit=warn" 'echo ok 1 one'
	check warning warning
	ends 1 "1 passed, 1 failed, 0 skipped"
	has "$out" "planted warning"
	has "$out" "Call Trace"
}

a_guest_that_dies_silently_fails()
{
	program dying 'echo 1..1' 'busybox poweroff -nf'
	check dying dying good
	ends 1 "0 passed, 3 failed, 0 skipped"
	has "$out" "the guest ended without a verdict"
	has "$out" "FAIL 6.12 good: never ran"
}

an_empty_list_of_tests_fails()
{
	printf 'list:\n\t@echo\n' >"$SUITE/Makefile"
	check empty
	ends 1 "0 passed, 1 failed, 0 skipped"
	has "$err" "lists no tests"
}

run_cases given_faulty_programs \
	a_failed_case_fails_and_shows_its_output \
	a_missing_test_fails \
	a_test_that_stops_short_of_its_plan_fails \
	a_test_with_no_plan_fails \
	a_bad_exit_status_fails \
	a_test_that_hangs_fails \
	a_skip_stands_out \
	the_last_line_counts_the_cases \
	a_kernel_warning_fails_a_passing_test \
	a_guest_that_dies_silently_fails \
	an_empty_list_of_tests_fails
