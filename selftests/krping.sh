#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kcmping krping, at both ends. tools/tests/krping_test.cpp checks what each
# option is translated to; these check that the result runs.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"

# server OPTIONS: in the background; sets JOB
server()
{
	background kcmping krping "server,$1" >"$TMP/server" 2>&1
	PID=$! JOB=krping-$!-rdma_cm
	at_exit remove "$JOB"
	await is_listening "$JOB"
}

# server_ends STATUS PATTERN
server_ends()
{
	local status=0

	await has_exited "$PID"
	wait "$PID" || status=$?
	expect server "$status $(<"$TMP/server")" "$1 $2"
	[[ ! -d $JOBS/$JOB ]] || fail "left behind: $JOB"
}

a_server_ends_after_one_client_and_both_print_the_counters()
{
	server "addr=$SERVER,port=9999,count=10,validate,local_dma_lkey"
	tool 0 krping "client,addr=$SERVER,port=0x270f,count=10,size=100,validate,verbose,tos=8"
	expect client "$OUT" "running: kcmping ping*seq=9 *tos 8*"$'\n'"1-* 320 20 320 20 0 0 0 0?"
	server_ends 0 "*local_dma_lkey is not applied*"$'\n'"1-* 320 20 320 20 1000 10 1000 10"
}

# READ_WITH_INV is iWARP's, so only a server that tries it refuses a client on RoCE.
a_server_invalidates_unasked()
{
	server "addr=$IWARP,server_inv,read_inv"
	passes "source=$IWARP" "address=$IWARP" count=3
	server_ends 0 "*1-* 96 6 96 6 192 3 192 3"

	server "read_inv"
	fails unsupported "source=$CLIENT" "address=$SERVER" count=3
	has "error.message=*READ_WITH_INV*"
	server_ends 4 "*READ_WITH_INV*"
}

# counts OPTIONS SETTINGS COUNTERS
counts()
{
	tool 0 krping "client,count=8,$1"
	expect "$1" "${OUT//$'\n'              / }" "*settings *$2*"$'\n'"1-* $3?"
}

the_measuring_tests_work()
{
	serve rdma_cm
	counts "addr6=$SERVER6,wlat,server_inv" "invalidate send" "0 0 0 0 512 8 0 0"
	counts "addr=$SERVER,rlat,poll,size=8" "wait poll" "0 0 0 0 0 0 64 8"
	counts "addr=$SERVER,fr,txdepth=8" "depth 4" "0 0 0 0 0 0 0 0"
	counts "addr=$SERVER,bw,duplex,tx-depth=2,validate,mem_mode=reg" \
	       "depth 2*bidir, verify*per-io" "0 0 0 0 512 8 0 0"
}

a_failure_has_a_status()
{
	tool 1 krping "client,addr=$SERVER,port=9999,count=1"
	expect client "$ERR" "*no_listener*"
	server bw,duplex
	passes workload=bw size=64 count=2 warmup=0
	server_ends 1 "*the client ran bw, and not bw,duplex*"
}

run_cases \
	a_server_ends_after_one_client_and_both_print_the_counters \
	a_server_invalidates_unasked \
	the_measuring_tests_work \
	a_failure_has_a_status
