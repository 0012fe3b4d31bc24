# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Both adapters are on node 1, which has CPUs 2 and 3. Their vectors 0 and 1 stand for those.

on_node_1()
{
	[[ $(</sys/module/softib/parameters/nodes) != 1,1 ]] || return 0
	set_file /sys/module/softib/parameters/nodes 1,1
	ib_switch link=0 plugged{0,1}=0
	ib_up
}

# runs_on ROLE CPUS: the CPUs that each thread of the client (c) or the server (s) may use
runs_on()
{
	local task name lists=()

	for task in /proc/[0-9]*; do
		read -r name 2>/dev/null <"$task/comm" || continue
		[[ $name == kcmping/$1[0-9]* ]] || continue
		lists+=("$(sed -n 's/^Cpus_allowed_list:\t//p' "$task/status")")
	done
	expect "the CPUs of $1" "$(printf '%s\n' "${lists[@]}" | sort | xargs)" "$2"
}

# keeps_running WAY QPS
keeps_running()
{
	go "$1" workload=lat wait=event warmup=0 duration=1000 "qps=$2"
	await progressed "$1"
}

halt()
{
	put "$1" run=0
	await has_live 0 connections
}

# Once the GID is no address of this host, the server takes its client for a remote one.
a_run_stays_on_the_cards_node()
{
	on_node_1
	ipoib_find
	ip -6 address flush dev "${IB_NETDEV[0]}"
	serve ib_cm
	for _ in 1 2 3; do
		keeps_running by_gid 2
		runs_on c '2 3'
		runs_on s '2 3'
		switch_is vector1 '< 2'
		halt by_gid
	done

	keeps_running by_gid 1
	runs_on c 2-3
	runs_on s 2-3
}

both_ends_on_one_host_get_cpus_of_their_own()
{
	on_node_1
	serve ib_cm
	keeps_running by_ib_cm 2
	runs_on c '2 3'
	runs_on s '0 1'
	switch_is vector1 '< 2'
}

pages_taken_from_node_1()
{
	sed -n 's/^numa_hit //p' /sys/devices/system/node/node1/numastat
}

buffers_are_on_the_cards_node_wherever_the_thread_is()
{
	local before pages=$((2 * (8 << 20) / 4096))

	on_node_1
	serve ib_cm cpus=0
	before=$(pages_taken_from_node_1)
	go by_gid workload=bw size=8M count=1 warmup=0 cpus=0
	ends by_gid state=passed
	holds "$(pages_taken_from_node_1) - $before >= $pages"
}
