#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Path queries that fail, recover or are cut short. KCMPING_SA_ROUNDS is how many
# cancels, and how many unplugs.

# shellcheck source=selftests/lib/ib.sh
source "${0%/*}/lib/ib.sh"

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

# The rounds below read single files, as whole records would take most of their time.
# is JOB STATE REASON
is()
{
	if ! reads "$1" state "$2" || ! reads "$1" result/reason "$3"; then
		ends "$1" "state=$2" "error.reason=$3"
	fi
}

no_query_is_left()
{
	local count

	read -r count <"$STATUS/live/queries"
	expect "live queries" "$count" 0
}

# ask_in_vain WAY...: return while their queries are outstanding
ask_in_vain()
{
	local way

	ib_switch drop_attribute=0x35 dropped=0 drop_class=3
	for way; do
		if [[ -d $JOBS/$way ]]; then
			put "$way" run=1
		else
			go "$way" count=0 "timeout=$PATIENCE"
		fi
		await reads "$way" phase resolve_route
	done
	await switch_is dropped ">= $#"
}

# Each round cancels a query that has no answer, and then races with the answer to another.
a_query_can_be_cancelled()
{
	local round way

	subnet
	serve_both
	drop path_queries
	for ((round = 0; round < ROUNDS; round++)); do
		way=${WAYS[round % 3]}
		ask_in_vain "$way"
		put "$way" run=0
		is "$way" cancelled cancelled

		ib_switch drop_class=0
		put "$way" run=1
		if ((round % 10 == 0)); then remove "$way"; else put "$way" run=0; fi
		no_query_is_left
	done
	go_all count=1
	all_end state=passed
}

# IPoIB is slow to set up again, so only every tenth round has queries by IP address too.
an_adapter_can_be_unplugged_under_a_query()
{
	local round way ways

	subnet
	serve_both
	drop path_queries
	for ((round = 0; round < ROUNDS; round++)); do
		if ((round % 10 == 0)); then
			ways=("${WAYS[@]}")
			subnet
		else
			ways=(by_gid)
		fi
		ask_in_vain "${ways[@]}"
		ib_switch plugged0=0
		for way in "${ways[@]}"; do
			await reads "$way" run 0
			is "$way" failed device_removed
		done
		no_query_is_left
		ib_switch plugged0=1
		ib_activate
	done
	subnet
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
