#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Path queries that fail, recover or are cut short. KCMPING_SA_ROUNDS is how many
# cancels, and how many unplugs.

# shellcheck source=selftests/ib-lib.sh
source "${0%/*}/ib-lib.sh"

ROUNDS=${KCMPING_SA_ROUNDS:-3}

if [[ ! $ROUNDS =~ ^[1-9][0-9]{0,8}$ ]]; then
	echo "${0##*/}: KCMPING_SA_ROUNDS takes a whole number from 1, not '$ROUNDS'" >&2
	exit 2
fi

# all_give_up REASON: not before their timeout of a second, and long before the default one
all_give_up()
{
	local way waited

	go_all count=1 timeout=1
	for way in "${WAYS[@]}"; do
		ends "$way" state=failed "error.reason=$1" error.phase=resolve_route
		timeline "$way"
		waited=$((${AT[local.route_error]} - ${AT[local.resolve_route]}))
		holds "$waited >= 10 ** 9 && $waited < 10 * 10 ** 9"
	done
}

# all_recover_by COMMAND...
all_recover_by()
{
	local way

	go_all count=1 "timeout=$PATIENCE"
	for way in "${WAYS[@]}"; do
		await reads "$way" phase resolve_route
	done
	"$@"
	all_end state=passed ops=1
}

an_unknown_gid_or_partition_has_no_path()
{
	subnet
	serve ib_cm
	go by_gid count=1 dgid=fe80::200:0:0:999
	ends by_gid state=failed error.reason=no_path error.phase=resolve_route
	go by_gid pkey=0x8124
	ends by_gid state=failed error.reason=no_path
}

a_run_fails_without_opensm_and_outlasts_its_restart()
{
	subnet
	serve_both
	sm_stop
	all_give_up no_sm
	all_recover_by sm_start
}

# A frozen OpenSM cannot set up a link that has come back.
a_port_that_is_not_set_up_has_no_sm()
{
	subnet
	serve ib_cm
	sm_is_running
	at_exit kill -CONT "$SM_PID"
	kill -STOP "$SM_PID"
	ib_switch plugged0=0 plugged0=1
	ib_port 0 state '*INIT'
	go by_gid count=1 timeout=0.3
	ends by_gid state=failed error.reason=no_sm

	go by_gid "timeout=$PATIENCE"
	await reads by_gid phase resolve_route
	kill -CONT "$SM_PID"
	ib_activate
	ends by_gid state=passed
}

a_silent_sa_times_out_or_is_asked_again()
{
	subnet
	serve_both
	drop path_queries
	all_give_up sa_timeout
	switch_is dropped ">= ${#WAYS[@]}"
	all_recover_by ib_switch drop_class=0
}

# ask_in_vain WAY: return while its query is outstanding
ask_in_vain()
{
	ib_switch dropped=0
	go "$1" count=1 "timeout=$PATIENCE"
	await reads "$1" phase resolve_route
	await switch_is dropped '> 0'
}

# By run=0 and by rmdir in turn; then again, in a race with the SA's answer.
a_query_can_be_cancelled()
{
	local round way

	subnet
	serve_both
	drop path_queries
	for ((round = 0; round < ROUNDS; round++)); do
		way=${WAYS[round % 3]}
		ib_switch drop_class=3
		ask_in_vain "$way"
		if ((round % 2)); then
			remove "$way"
		else
			put "$way" run=0
			ends "$way" state=cancelled error.phase=resolve_route
		fi
		expect "live queries" "$(<"$STATUS/live/queries")" 0

		ib_switch drop_class=0
		go "$way" count=0
		put "$way" run=0
		ends "$way" state=cancelled
	done
	go_all count=1
	all_end state=passed
}

# Each round has all three kinds of query outstanding.
an_adapter_can_be_unplugged_under_a_query()
{
	local round way

	subnet
	serve_both
	for ((round = 0; round < ROUNDS; round++)); do
		drop path_queries
		for way in "${WAYS[@]}"; do
			ask_in_vain "$way"
		done
		ib_switch plugged0=0
		all_end state=failed error.reason=device_removed error.phase=resolve_route
		expect "live queries" "$(<"$STATUS/live/queries")" 0
		subnet
	done
	go_all count=1
	all_end state=passed
}

run_ib_cases \
	an_unknown_gid_or_partition_has_no_path \
	a_run_fails_without_opensm_and_outlasts_its_restart \
	a_port_that_is_not_set_up_has_no_sm \
	a_silent_sa_times_out_or_is_asked_again \
	a_query_can_be_cancelled \
	an_adapter_can_be_unplugged_under_a_query
