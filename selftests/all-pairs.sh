#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# --all-pairs among hosts that are addresses of one machine, each with its own ports.
# scripts/tests/cluster.sh has real hosts, of which one is slow and one dead.

# shellcheck source=selftests/lib/packets.sh
source "${0%/*}/lib/packets.sh"

HOSTS=("$CLIENT:7200" "$SERVER:7210" 192.0.2.3:7220)

# host PLACE COUNT COMMAND [OPTION]...: start that one of the first COUNT hosts
host()
{
	background kcmping "${@:3}" "${HOSTS[@]:0:$2}" -I "${HOSTS[$1]%:*}" --all-pairs --json \
		>"$TMP/host$1"
	PIDS[$1]=$!
}

# hosts_exit STATUS...: of each that was started; json() then sees an array of their documents
hosts_exit()
{
	local place status documents=()

	for place in "${!PIDS[@]}"; do
		await has_exited "${PIDS[place]}"
		status=0
		wait "${PIDS[place]}" || status=$?
		documents+=("$(<"$TMP/host$place")")
		((status == $1)) || fail "host $place: exit $status, not $1: ${documents[-1]}"
		shift
	done
	OUT=$(IFS=, && echo "[${documents[*]}]")
	echo "$OUT" >"$TMP/out"
}

# No run starts before the previous one to its destination has ended.
# shellcheck disable=SC2016 # jq's variables
APART='[.[].runs[]] | group_by(.peer.name) | all(sort_by(.start_time_ns) | . as $runs |
	all(range(1; length); $runs[.].start_time_ns > ($runs[. - 1] | .start_time_ns + .elapsed_ns)))'

# Host 2 has far more to do than the others, which must neither overlap with it nor leave it.
hosts_without_servers_take_turns_at_any_pace()
{
	local test=(lat --warmup 0 --repeat 2 --timeout "$PATIENCE")

	add_addresses 0 192.0.2.3
	host 0 3 "${test[@]}" -c 1
	host 1 3 "${test[@]}" -c 1
	host 2 3 "${test[@]}" -t 0.2
	hosts_exit 0 0 0
	json "($APART)"' and all(.[].runs[]; .locked and .overlapped == false) and
	      .[1].all_pairs == {self: "192.0.2.2:7210", hosts: map(.all_pairs.self)} and
	      ([.[1].runs[] | [.repeat, .round, .peer.port]] ==
	       [[1, 1, 7220], [1, 2, 7200], [2, 1, 7220], [2, 2, 7200]])'
}

# listens PREFIX: the one job whose name starts so
listens()
{
	local jobs=("$JOBS/$1"*)

	is_listening "${jobs[0]##*/}"
}

another_client_of_the_destination_marks_an_overlap()
{
	host 1 2 lat --cm both -c 1 --timeout "$PATIENCE"
	await listens lock@
	start stranger port=7210 interval=1h
	await listens overlap@
	host 0 2 lat --cm both -c 1 --timeout "$PATIENCE"
	hosts_exit 0 0
	json 'map([.runs[].overlapped]) == [[true, true], [false, false]]'
}

# has_tried_lock ADDRESS
has_tried_lock()
{
	[[ $(<"$JOBS/lock/result/clients") == *" $1 "* ]]
}

# Host 2 is played by jobs, and its lock keeps host 0 in round 2 until host 1 has started.
a_late_host_loses_only_the_run_to_it()
{
	add_addresses 1 192.0.2.3
	serve rdma_cm port=7220
	job lock role=server port=7222 max_clients=1 run=1
	start holder address=192.0.2.3 port=7222 interval=1h
	await progressed holder
	host 0 3 lat -c 1 --timeout "$1"
	served lock 0
	host 1 3 lat -c 1 --timeout "$1"
	await has_tried_lock "$SERVER"
	remove holder
	hosts_exit 1 0
	json 'map([.runs[].error.reason]) == [["late", null], [null, null]] and
	      .[0].error.side == "peer"'
}

a_host_that_finds_all_others_gone_is_late()
{
	add_addresses 1 192.0.2.3
	host 0 3 connect --timeout "$1"
	hosts_exit 1
	json '[.[0].runs[].error | [.reason, .side]] == [["late", "local"], ["late", "local"]]'
}

a_host_that_never_starts_is_tested_under_the_backup_lock()
{
	serve rdma_cm port=7210
	host 0 2 lat -c 1 --timeout "$1"
	hosts_exit 0
	json '.[0].runs | map([.state, .locked, .overlapped]) == [["passed", true, false]]'
}

ctrl_c_ends_the_wait_for_a_lock()
{
	job lock role=server port=7212 max_clients=1 run=1
	start holder port=7212 interval=1h
	await progressed holder
	host 0 2 bw
	served lock 0
	has error.reason=busy
	kill -INT "${PIDS[0]}"
	hosts_exit 130
	json '.[0].runs == []'
}

# A firewall lets the test through, but not the lock.
a_host_whose_lock_is_silent_is_still_tested()
{
	serve rdma_cm port=7210
	rule lock "${MESSAGE[REQ]} @th,528,16 7212" drop
	filter
	host 0 2 lat -c 1 --timeout "$1"
	hosts_exit 0
	json '.[0].runs | map([.state, .locked]) == [["passed", false]]'
}

# Host 1 is played by jobs, and its backup lock says that it is still in its rounds.
a_stop_ends_the_wait_for_a_source()
{
	serve rdma_cm port=7210
	job lock role=server port=7212 run=1
	job backup role=server port=7213 run=1
	host 0 2 lat -c 1 --timeout "$PATIENCE"
	served backup 0
	rmdir "$JOBS"/lock@*
	hosts_exit 130
}

bad_lists_are_refused()
{
	tool 2 bw "$CLIENT" --all-pairs
	expect error "$ERR" "*needs at least two hosts*"
	tool 2 bw "$CLIENT" "$SERVER" --all-pairs
	expect error "$ERR" "*this host is in the list twice, as $CLIENT and as $SERVER*"
}

# Emulated and under lockdep, three hosts in one guest take nearly all of the patience.
[[ -e /proc/lockdep ]] || slow=(hosts_without_servers_take_turns_at_any_pace)

run_cases "${slow[@]}" \
	another_client_of_the_destination_marks_an_overlap \
	'patiently a_late_host_loses_only_the_run_to_it' \
	'patiently a_host_that_finds_all_others_gone_is_late' \
	'patiently a_host_that_never_starts_is_tested_under_the_backup_lock' \
	ctrl_c_ends_the_wait_for_a_lock \
	'patiently a_host_whose_lock_is_silent_is_still_tested' \
	a_stop_ends_the_wait_for_a_source \
	bad_lists_are_refused
