#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# scripts/vm carries a command in and its results out, and never hides a fault.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

ARGUMENTS=('' 'two  words' $'new\nline' "'\"\\" '*' "\$HOME" --kernel 'é,;')

# vm NAME [OPTION]... -- COMMAND...
vm()
{
	run "$SCRIPTS/vm" --no-build --log "$LOGS/$1.console" "${@:2}"
}

given_an_ordinary_command()
{
	# shellcheck disable=SC2016
	vm ordinary -- bash -c '
		printf "[%s]" "$@"
		exec >/dev/stderr
		echo "user $UID in $PWD"
		touch written-by-a-guest
		touch "$0" && echo "wrote to /tmp"
		echo "routes out: [$(ip route show default)]"
		echo "devices:" $(ls /sys/class/infiniband)
		sleep 1000 &
		exit 42' "/tmp/kcmping-guest-$$" "${ARGUMENTS[@]}"
}

arguments_arrive_intact_and_stdout_has_nothing_else()
{
	printf '[%s]' "${ARGUMENTS[@]}" | cmp - "$TMP/out"
}

the_exit_status_passes_through_despite_a_stray_process()
{
	is "$status" 42
}

the_command_runs_as_root_in_the_checkout()
{
	has "$err" "user 0 in $ROOT"
}

the_guest_cannot_write_to_the_host()
{
	has "$err" "Read-only file system"
	has "$err" "wrote to /tmp"
	[[ ! -e /tmp/kcmping-guest-$$ && ! -e $ROOT/written-by-a-guest ]]
}

the_test_network_is_up_and_leads_nowhere()
{
	has "$err" "devices: rxe0 rxe1 siw0"
	has "$err" "routes out: []"
}

a_locked_cpu_times_out_and_shows_where()
{
	local module

	module=$(fault_module 6.12)
	vm hang --timeout 2 -- insmod "$module" commit=hard_lockup
	is "$status" 124
	has "$err" "did not finish in 2 s"
	has "$err" "hard_lockup+"
}

bad_options_are_refused()
{
	vm usage --kernel 5.4 -- true
	is "$status" 2
	has "$err" "unknown kernel '5.4'"
	vm usage --timeout soon -- true
	is "$status" 2
	has "$err" "--timeout takes whole seconds"
}

run_cases given_an_ordinary_command \
	arguments_arrive_intact_and_stdout_has_nothing_else \
	the_exit_status_passes_through_despite_a_stray_process \
	the_command_runs_as_root_in_the_checkout \
	the_guest_cannot_write_to_the_host \
	the_test_network_is_up_and_leads_nowhere \
	a_locked_cpu_times_out_and_shows_where \
	bad_options_are_refused
