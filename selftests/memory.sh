#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Memory limits: what is charged covers what the kernel really spends, and no
# charge passes a limit.

# shellcheck source=selftests/lib/ib.sh
source "${0%/*}/lib/ib.sh"

LIMIT_KIB=$((24 * 1024))

# What an idle guest's own use wanders by, with that of the jobs' directories and results.
NOISE_KIB=2048

TCP_RMEM=/proc/sys/net/ipv4/tcp_rmem

declare -A ROUTE=(
	[rxe]="source=$CLIENT address=$SERVER"
	[siw]="source= address=$IWARP"
	[softib]="source=${IB_ADDRESS[0]} address=${IB_ADDRESS[1]}"
)

# Each comes close to the limit, or has to be cut down to it. The first would take gigabytes.
SHAPES=(
	'size=64 qps=16 depth=4096 inline=512 op=send bidir=1'
	'size=64 qps=2 depth=4096 inline=0 reverse=1 wait=workqueue'
	'size=64 qps=32 depth=1 op=read'
	'size=256K qps=2 op=read'
	'size=64K qps=2'
	'size=64K qps=2 verify=1'
	'size=64 qps=2 depth=2048 reg=per-io'
	'workload=reg size=8K depth=4096'
	'workload=connect count=50 parallel=4 hold=1'
)

# Sets KIB to the memory that is neither free, nor a program's, nor a cache, less a constant.
# MemFree would leave out the free pages that each CPU keeps at hand.
measure()
{
	KIB=$(awk -v "page=$PAGE_KIB" '
		$1 ~ /^nr_(free_pages|anon_pages|file_pages|slab_reclaimable)$/ { pages += $2 }
		$1 == "count:" { pages += $2 }
		END { print -pages * page }' /proc/zoneinfo)
}

has_settled()
{
	local before=$KIB

	measure
	((before - KIB < 256 && KIB - before < 256))
}

# The kernel frees a run's memory after its end.
settle()
{
	await has_live 0 memory_kib
	measure
	await has_settled
}

# Sets USED and CHARGED to their peaks, and SAMPLES. True once "cli" has run for a few.
watch()
{
	local charged

	measure
	read -r charged <"$STATUS/live/memory_kib"
	USED=$((KIB - BASE > USED ? KIB - BASE : USED))
	CHARGED=$((charged > CHARGED ? charged : CHARGED))

	reads cli run 1 || { finish cli; fail "it ended: ${R[error.message]-}"; }
	if progressed cli || has_live 100 connections; then
		((++SAMPLES))
	fi
	((SAMPLES >= 3))
}

# Both ends are on this host, so what is measured and what is charged are those of the two.
use_stays_within_the_limit()
{
	local shape limit=$LIMIT_KIB noise=$NOISE_KIB

	# KASAN makes everything larger, and keeps up to a 32nd of memory after it is freed.
	if [[ -e /proc/lockdep ]]; then
		limit=$((2 * limit))
		noise=$((noise + $(meminfo MemTotal) / 32))
	fi
	[[ $1 != softib ]] || subnet

	# siw is charged what TCP may queue. Newer kernels allow more than the limit here.
	at_exit set_file $TCP_RMEM "$(<$TCP_RMEM)"
	set_file $TCP_RMEM "4096 131072 $((6 << 20))"

	# On one CPU, the test's threads cannot keep this shell from looking.
	serve rdma_cm "max_memory=${limit}K" cpus=0

	for shape in "${SHAPES[@]}"; do
		settle
		BASE=$KIB USED=0 CHARGED=0 SAMPLES=0
		# shellcheck disable=SC2086 # lists of settings
		job cli ${ROUTE[$1]} workload=bw duration=1000 warmup=0 wait=event cpus=0 \
			"max_memory=${limit}K" $shape run=1
		await watch
		echo "$1, $shape: used $USED KiB, charged $CHARGED"
		holds "$USED <= $CHARGED + $noise && $CHARGED <= 2 * $limit"
		remove cli
	done
}

meminfo()
{
	[[ $(</proc/meminfo) =~ $1:\ +([0-9]+) ]]
	echo "${BASH_REMATCH[1]}"
}

# hold JOB CM COUNT KEY=VALUE...: that many connections, for as long as the case lasts
hold()
{
	start "$1" "cm=$2" workload=connect hold=1 "count=$3" duration=1000 "${@:4}"
}

# Sets EACH to a server's charge for one held connection, in KiB.
price_a_connection()
{
	serve rdma_cm max_memory=1M
	fails limit workload=connect hold=1 count=100 duration=0.01
	[[ ${R[error.message]} =~ needs\ ([0-9]+)\ KiB ]]
	EACH=$((BASH_REMATCH[1] / 100 + 1))
	remove rdma_cm
}

jobs_share_a_limit_only_if_they_name_one_budget()
{
	price_a_connection
	serve_both "max_memory=$((15 * EACH))K" budget=one
	hold first rdma_cm 10
	await has_live 20 connections
	fails busy cm=ib_cm count=10
	has ops=0 'error.message=*its max_memory of * KiB is taken'
	passes count=5

	put ib_cm run=0 budget=another run=1
	passes count=10
	put ib_cm run=0 budget= run=1
	passes
}

the_tools_server_has_one_limit()
{
	price_a_connection
	at_exit kcmping stop --all
	tool 0 serve --detach --max-memory "$((15 * EACH))K"
	hold first rdma_cm 10
	await has_live 20 connections
	fails busy cm=ib_cm count=10
	remove first
	remove cli
}

# Each run fills the budget, and starts as soon as the last, on the other CM, has ended.
a_run_waits_for_the_last_to_be_freed()
{
	local cm deadline=$((SECONDS + PATIENCE))

	price_a_connection
	serve_both "max_memory=$((15 * EACH))K" budget=one
	for cm in "${CMS[@]}"; do
		job "to_$cm" "source=$CLIENT" "address=$SERVER" "cm=$cm" workload=connect hold=1 \
			count=15 parallel=15 duration=0.01
	done
	for cm in "${CMS[@]}" "${CMS[@]}" "${CMS[@]}"; do
		put "to_$cm" run=1
		until reads "to_$cm" run 0; do holds "$SECONDS < $deadline"; done
		reads "to_$cm" state passed || { finish "to_$cm"; has state=passed; }
	done
}

what_never_fits_is_refused_at_once()
{
	serve "$1" max_memory=10M
	fails limit "cm=$1" workload=connect hold=1 count=2000 parallel=16 duration=1
	has ops=0 'error.message=the server refused: *needs * KiB, and its max_memory is 10240 KiB'
	holds "${R[failures.limit]} <= 16"
	fails limit workload=bw qps=128 size=1M count=128
	has 'error.message=the server refused: *'
}

# There is no server, so any other verdict would show that it had dialled.
a_client_refuses_itself()
{
	fails limit max_memory=10M workload=connect hold=1 count=2000 parallel=16 duration=1
	has ops=0 "error.message=the test needs * KiB, and this client's max_memory is 10240 KiB"
	fails limit max_memory=1M workload=ping size=512K count=1
	fails limit workload=bw qps=256 count=256
	has 'error.message=starting the threads needs *'
}

a_deep_test_is_cut_down_by_either_end()
{
	serve rdma_cm max_memory=4M
	passes workload=bw op=send size=64 qps=2 depth=4096 count=100 warmup=0
	holds "1 < ${R[depth]} && ${R[depth]} < 4096"
	put rdma_cm run=0 max_memory=auto run=1
	passes max_memory=4M
	holds "1 < ${R[depth]} && ${R[depth]} < 4096"
	passes max_memory=auto
	has depth=4096
}

the_default_is_a_share_of_what_is_free()
{
	local free

	free=$(meminfo MemAvailable)
	((free < 8 * 1024 * 1024)) || skip "needs a host with under 8 GiB free"
	serve rdma_cm
	reads rdma_cm max_memory auto
	record rdma_cm settings
	holds "$free / 5 < ${R[max_memory]} / 1024 && ${R[max_memory]} / 1024 < $free / 3"
	passes count=1
	holds "$free / 5 < ${R[max_memory]} / 1024 && ${R[max_memory]} / 1024 < $free / 3"

	# Not even a limit of the user's own lets a test take it all.
	fails limit max_memory=1024G workload=bw qps=256 size=8M bidir=1 op=read count=256
	has "error.message=*and this client's host can spare * KiB"
}

is_decided()
{
	reads "$1" phase connect || reads "$1" run 0
}

# Each sets aside a fifth of what is free, and then waits for its first answer.
jobs_that_start_together_share_the_host()
{
	local free name names=(greedy{1..6}) count admitted=0

	free=$(meminfo MemAvailable)
	fails limit max_memory=1M workload=connect hold=1 count=1000
	[[ ${R[error.message]} =~ needs\ ([0-9]+)\ KiB ]]
	count=$((free * 1000 / 5 / BASH_REMATCH[1]))
	((count <= 16384)) || skip "needs a host with less memory"

	rule unheard "${MESSAGE[REQ]}" drop
	filter
	for name in "${names[@]}"; do
		job "$name" "source=$CLIENT" "address=$SERVER" workload=connect hold=1 \
			cm=ib_cm "count=$count" "timeout=$PATIENCE"
	done
	for name in "${names[@]}"; do
		put "$name" run=1
	done
	for name in "${names[@]}"; do
		await is_decided "$name"
	done
	for name in "${names[@]}"; do
		if reads "$name" run 1; then
			((++admitted))
		else
			finish "$name"
			has error.reason=busy 'error.message=*can spare for all tests are taken'
		fi
	done
	expect admitted "$admitted" 2
}

# siw keeps a connect that has no MPA reply for ten seconds, or until the server closes.
a_charge_outlives_its_job_as_the_memory_does()
{
	rule unheard "ip daddr $IWARP tcp dport ${PORT[rdma_cm]} $TCP_DATA $MPA_KEY" drop
	filter
	serve rdma_cm "address=$IWARP"
	fails timeout source= "address=$IWARP" count=1 timeout=0.5
	remove cli
	! has_live 0 memory_kib || fail "the charge went with the job"
	lift_filter
	await has_live 0 memory_kib
}

PAGE_KIB=$(($(getconf PAGESIZE) / 1024))

run_ib_cases \
	jobs_share_a_limit_only_if_they_name_one_budget \
	the_tools_server_has_one_limit \
	a_run_waits_for_the_last_to_be_freed \
	'what_never_fits_is_refused_at_once '{rdma_cm,ib_cm} \
	a_client_refuses_itself \
	a_deep_test_is_cut_down_by_either_end \
	the_default_is_a_share_of_what_is_free \
	jobs_that_start_together_share_the_host \
	a_charge_outlives_its_job_as_the_memory_does \
	'use_stays_within_the_limit '{rxe,siw,softib}
