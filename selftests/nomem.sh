#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Fail one allocation at a time, in the module or in what it calls, while a job is
# made, a server starts and a client runs. KCMPING_NOMEM=all fails each in turn;
# a number is the seed for a sample. Leaked memory takes a kmemleak scan afterwards.
#
# Fault injection lets "space" bytes (or pages) through and fails the allocation
# that would use up the rest. What it let through is therefore the space at which
# the allocation before that one fails, and so a sweep goes from last to first.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"

MODE=${KCMPING_NOMEM:-1}
FAULTS=/sys/kernel/debug
PLENTY=1000000000

# A sample is so many stretches of allocations in a row, of this length.
STRETCHES=3
STRETCH=2

# Most bytes go to what a run can do without, such as reading counters. A sample that has met
# only those goes on, for at most so many stretches.
MAX_STRETCHES=60

# tune DIRECTORY KEY=VALUE...
tune()
{
	local pair

	for pair in "${@:2}"; do
		echo "${pair#*=}" >"$1/${pair%%=*}"
	done
}

# borrow DIRECTORY KEY=VALUE...: until the case ends
borrow()
{
	local pair value old=()

	for pair in "${@:2}"; do
		read -r value <"$1/${pair%%=*}"
		old+=("${pair%%=*}=$value")
	done
	at_exit tune "$1" "${old[@]}"
	tune "$@"
}

aim_at_the_module()
{
	local start end fault

	[[ -e $FAULTS/failslab/require-start && -e $FAULTS/fail_page_alloc ]] ||
		skip "needs FAILSLAB, FAIL_PAGE_ALLOC and FAULT_INJECTION_STACKTRACE_FILTER"
	read -r start </sys/module/kcmping/sections/.text
	read -r end </sys/module/kcmping/sections/.exit.text
	holds "$end - $start > 0"
	for fault in failslab fail_page_alloc; do
		borrow "$FAULTS"/"$fault" probability=0 interval=1 times=0 space=0 verbose=0 \
			ignore-gfp-wait=N stacktrace-depth=32 \
			"require-start=$start" "require-end=$end"
	done
	borrow "$FAULTS"/fail_page_alloc ignore-gfp-highmem=N min-order=0
}

# The checkers' own records would double the count, and have a reserve to fall back on.
mark_caches()
{
	local cache

	for cache in /sys/kernel/slab/*; do
		[[ $cache == */@(kmemleak_*|debug_objects_cache) ]] || echo "$1" >"$cache/failslab"
	done
}

# With no large pages, kvzalloc() needs vmalloc(), and that can be failed through the slab.
prepare_failslab()
{
	at_exit mark_caches 0
	mark_caches 1
	borrow "$FAULTS"/failslab cache-filter=Y
	tune "$FAULTS"/fail_page_alloc min-order=3 times=-1 probability=100
}

# try_to JOB KEY=VALUE: if the write is refused, set OUTCOME
try_to()
{
	local why

	echo "${2#*=}" 2>/dev/null >"$JOBS/$1/${2%%=*}" && return
	read -r why <"$JOBS/$1/last_error"
	expect last_error "$why" "${2%%=*}: @(out of memory|cannot *)"
	reads "$1" run 0
	OUTCOME=refused
	return 1
}

# Each scenario sets OUTCOME.
creating()
{
	if ! mkdir "$JOBS/new" 2>"$TMP/err"; then
		expect mkdir "$(<"$TMP/err")" '*Cannot allocate memory'
		OUTCOME=refused
		return
	fi
	at_exit remove new
	if try_to new size=1K; then
		OUTCOME=passed
		reads new size 1024
	else
		reads new size auto
	fi
}

listening()
{
	try_to srv run=1 || return 0
	reads srv state listening || fail "the server is $(<"$JOBS/srv/state"): $(<"$JOBS/srv/result/message")"
	OUTCOME=passed
}

connecting()
{
	try_to cli run=1 || return 0
	await reads cli run 0
	read -r OUTCOME <"$JOBS/cli/result/reason"
	: "${OUTCOME:=passed}"
}

# A client passes, says no_memory, or is dropped by a server that says so. A timeout is
# never right: a request or a packet that was lost for want of memory is sent again.
compare_verdicts()
{
	local message

	read -r message <"$JOBS/cli/result/message"
	record srv client
	case $OUTCOME:${R[error.reason]-} in
	passed: | refused: | no_memory: | no_memory:no_memory) ;;
	no_memory:peer_gone | no_memory:cancelled) ;;
	peer_gone:no_memory) OUTCOME=server_no_memory ;;
	*)
		echo "# client: $OUTCOME: $message; server: ${R[error.message]-}" >&"$KTAP"
		OUTCOME=unexplained
		;;
	esac
}

# trial FAULT SCENARIO SPACE: sets HIT, USED and OUTCOME
trial()
{
	local fault=$FAULTS/$1 left

	OUTCOME=
	[[ $2 != connecting ]] || put srv run=1
	tune "$fault" "space=$3" times=1 probability=100
	"$2"
	tune "$fault" probability=0
	read -r left <"$fault/times"
	HIT=$((left == 0))
	read -r left <"$fault/space"
	USED=$(($3 - left))

	put srv run=0
	put cli run=0
	remove new
	[[ $2 != connecting ]] || compare_verdicts
	echo "# space $3: hit $HIT after $USED: $OUTCOME" >&"$PROGRESS"
	await nothing_is_live
}

# walk FAULT SCENARIO SPACE STEPS: fail that allocation, and those before it
walk()
{
	local space=$3 steps=$4

	while ((space && steps--)); do
		trial "$1" "$2" "$space"
		((HIT)) || expect "with no fault" "$OUTCOME" passed
		((!HIT)) || TALLY[$OUTCOME]=$((${TALLY[$OUTCOME]-0} + 1))
		space=$USED
	done
}

was_felt()
{
	[[ ${!TALLY[*]} == *@(refused|no_memory|unexplained)* ]]
}

# sweep FAULT SCENARIO
sweep()
{
	local total space i outcome summary=
	local -A TALLY=()

	aim_at_the_module
	[[ $1 != failslab ]] || prepare_failslab
	trial "$1" "$2" "$PLENTY"
	expect "with no fault" "$HIT $OUTCOME" "0 passed"
	total=$USED

	if [[ $MODE == all ]]; then
		walk "$1" "$2" "$total" "$PLENTY"
	else
		RANDOM=$MODE
		for ((i = 0; i < MAX_STRETCHES; i++)); do
			((i < STRETCHES)) || ! was_felt || break
			space=$(((RANDOM << 15 | RANDOM) % total))
			space=$((1 + (i % STRETCHES * total + space) / STRETCHES))
			walk "$1" "$2" "$space" "$STRETCH"
		done
	fi
	for outcome in "${!TALLY[@]}"; do
		summary+=" $outcome ${TALLY[$outcome]}"
	done
	echo "# injected failures, by outcome:$summary" >&"$KTAP"
	was_felt || fail "no failure was injected that the job could not do without"
	[[ ! ${TALLY[unexplained]-} ]] || fail "some failures were not put down to memory"

	trial "$1" "$2" "$PLENTY"
	expect "afterwards" "$OUTCOME" passed
}

# jobs_for CM KEY=VALUE...
jobs_for()
{
	[[ $MODE == @(all|+([0-9])) ]] || fail "KCMPING_NOMEM is 'all' or a seed, not '$MODE'"
	job srv role=server "cm=$1" "address=$SERVER"
	job cli "cm=$1" "source=$CLIENT" "address=$SERVER" count=1 wait=event "${@:2}"
}

making_a_job()
{
	jobs_for rdma_cm
	sweep failslab creating
}

# rdma_cm stays on one address: on iWARP it would make a thousand allocations alike.
starting_a_server()
{
	jobs_for "$1"
	[[ $1 != ib_cm ]] || put srv address=
	sweep failslab listening
}

stopping_needs_no_memory()
{
	jobs_for "$1" count=0 interval=3600
	put srv run=1
	put cli run=1
	await progressed cli

	aim_at_the_module
	prepare_failslab
	tune "$FAULTS"/failslab times=-1 probability=100
	put cli run=0
	reads cli state cancelled
	remove srv
	tune "$FAULTS"/failslab probability=0
}

# a_ping CM FAULT
a_ping()
{
	jobs_for "$1"
	sweep "$2" connecting
}

# It allocates what a ping does not: slots, buffers of several pages, a CQ that the core polls.
a_stream()
{
	jobs_for "$1" workload=bw op=write size=5000 depth=1 warmup=0 wait=softirq
	sweep "$2" connecting
}

# an_io_run CM FAULT KEY=VALUE...: a read and a write, for which rdma_rw allocates too
an_io_run()
{
	jobs_for "$1" workload=io count=2 read=50 size=5000 depth=1 warmup=0 "${@:3}"
	sweep "$2" connecting
}

exec {KTAP}>&1
PROGRESS=1
[[ $MODE != all ]] || PROGRESS=$KTAP
run_cases \
	making_a_job \
	'starting_a_server '{rdma_cm,ib_cm} \
	'stopping_needs_no_memory '{rdma_cm,ib_cm} \
	'a_ping rdma_cm failslab' \
	'a_stream ib_cm failslab' \
	'a_ping ib_cm fail_page_alloc' \
	'a_stream rdma_cm fail_page_alloc' \
	'an_io_run rdma_cm failslab profile=nfs' \
	'an_io_run ib_cm failslab srq=1 qps=2' \
	'an_io_run ib_cm fail_page_alloc size=4096' \
	'an_io_run rdma_cm fail_page_alloc size=3000 profile=nfs srq=1'
