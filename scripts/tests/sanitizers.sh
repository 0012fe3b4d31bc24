#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each checker of the debug kernel is switched on, and its report fails the run.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

given_one_of_each_fault()
{
	module=$(fault_module debug)
	# The detectors get short timeouts, and must not end the guest. Lockdep goes
	# first, because other reports switch it off.
	# shellcheck disable=SC2016
	run "$SCRIPTS/vm" --no-build --kernel debug --no-kmemleak --log "$LOGS/faults.console" \
		-- bash -ec '
		insmod "$0"
		commit() { echo "$1" >/sys/module/kcmping_fault/parameters/commit; }
		commit lock_inversion
		commit use_after_free
		commit bad_shift
		cd /proc/sys/kernel
		echo 0 >hung_task_panic; echo 1 >hung_task_timeout_secs
		commit hung_task
		echo 0 >hung_task_timeout_secs
		echo 0 >softlockup_panic; echo 1 >watchdog_thresh
		commit soft_lockup
		echo 0 >watchdog_thresh' "$module"
}

lockdep_fails_the_run_with_its_trace()
{
	is "$status" 125
	has "$err" "WARNING: possible circular locking dependency"
	has "$err" "lock_inversion+"
}

kasan_is_reported()
{
	has "$err" "BUG: KASAN: slab-use-after-free"
}

ubsan_is_reported()
{
	has "$err" "UBSAN: shift-out-of-bounds"
}

a_hung_task_is_reported()
{
	has "$err" "blocked for more than"
}

a_soft_lockup_is_reported()
{
	has "$err" "BUG: soft lockup"
}

a_leak_fails_the_run_with_its_trace()
{
	run "$SCRIPTS/vm" --no-build --kernel debug --log "$LOGS/leak.console" \
		-- insmod "$module" commit=leak
	is "$status" 125
	has "$err" "the kernel leaked memory"
	has "$err" "planted_leak+"
}

run_cases given_one_of_each_fault \
	lockdep_fails_the_run_with_its_trace \
	kasan_is_reported \
	ubsan_is_reported \
	a_hung_task_is_reported \
	a_soft_lockup_is_reported \
	a_leak_fails_the_run_with_its_trace
