#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The configfs interface, misused: bad values, races and the wrong user.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"

PROGRAM=${KCMPING_TEST_BIN:-$HERE}/test-attrs

# attrs TEST ARG
attrs()
{
	[[ -x $PROGRAM ]] || skip "needs $PROGRAM"
	timeout "$PATIENCE" "$PROGRAM" "$JOBS" "$@" >&"$KTAP"
}

# The job has a result, and settings that are not zero, for a bad write to spoil.
every_attribute_takes_any_value_or_says_why_not()
{
	local before

	serve ib_cm
	passes cm=ib_cm count=3 cpus=0 allow=192.0.2.0/24 tos=32 lease=3600 offset=8
	before=$(<"$JOBS/cli/result/snapshot")
	attrs values cli
	[[ $(<"$JOBS/cli/result/snapshot") == "$before" ]] || fail "the result has changed"
	passes
	has ops=3
}

writes_reads_starts_and_rmdirs_may_race()
{
	at_exit remove race-server
	at_exit remove race-client
	attrs races "$SERVER"
}

only_root_controls_a_job()
{
	local path

	serve rdma_cm
	attrs privilege rdma_cm
	reads rdma_cm state listening
	path=$(find "$STATUS" -type f -perm /222)
	expect "writable in sysfs" "$path" ''
}

# A name of any bytes becomes a thread's name, which ps prints.
a_job_may_have_any_name()
{
	local name comm found=

	printf -v name 'odd\e[2J\n"%%s%%n\xff%0200d' 0
	job "$name" role=server run=1
	for comm in /proc/[0-9]*/comm; do
		read -r name 2>/dev/null <"$comm" || continue
		[[ $name != kcmping/odd* ]] || found=$name
	done
	expect "the thread's name" "$found" 'kcmping/odd\?\[2J*'
}

exec {KTAP}>&1
run_cases \
	every_attribute_takes_any_value_or_says_why_not \
	writes_reads_starts_and_rmdirs_may_race \
	only_root_controls_a_job \
	a_job_may_have_any_name
