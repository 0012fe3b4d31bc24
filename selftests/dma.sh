#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Every workload, on a kernel that is strict about DMA. With swiotlb=force the CPU and
# the adapter each see only what has been synced for them, and DMA_API_DEBUG checks
# each mapping and each sync.

# shellcheck source=selftests/lib/ib.sh
source "${0%/*}/lib/ib.sh"

BOUNCED=/sys/kernel/debug/swiotlb/io_tlb_used
DMA_DEBUG=/sys/kernel/debug/dma-api

# Sets MAPPED, in units of the kernel's choosing.
count_mappings()
{
	if [[ -d $DMA_DEBUG ]]; then
		MAPPED=$(($(<$DMA_DEBUG/nr_total_entries) - $(<$DMA_DEBUG/num_free_entries)))
	elif [[ " $(</proc/cmdline) " == *" swiotlb="?(+([0-9]),)"force "* ]]; then
		read -r MAPPED <$BOUNCED
	else
		skip "needs swiotlb=force or DMA_API_DEBUG"
	fi
}

maps_at_most()
{
	count_mappings
	((MAPPED <= $1))
}

# DMA_API_DEBUG warns of what it finds, but switches itself off in silence.
dma_debug_is_content()
{
	[[ -d $DMA_DEBUG ]] || return 0
	expect "DMA debugging disabled" "$(<$DMA_DEBUG/disabled)" N
	expect "DMA errors" "$(<$DMA_DEBUG/error_count)" 0
}

# all_pass 'KEY=VALUE...'...: each from the same start, and none leaves a mapping behind
all_pass()
{
	local test before

	subnet
	count_mappings
	before=$MAPPED
	serve ib_cm
	# The MAD layer is one short while it handles a message, so the larger of two counts is used.
	count_mappings
	before=$((MAPPED > before ? MAPPED : before))
	holds "$before > 0"
	for test; do
		echo "$test"
		# shellcheck disable=SC2086 # several settings
		go by_gid count=5 warmup=0 depth=2 verify=1 op=auto size=5000 offset=4001 reg=once \
			  invalidate=local bidir=0 reverse=0 inline=auto timeout=10 $test
		ends by_gid state=passed 'ops=@(5|10)'
	done
	remove ib_cm
	await maps_at_most "$before"
	dma_debug_is_content
}

ping_is_verified()
{
	all_pass workload=ping' '{size=1,size=8193,'reg=per-io invalidate=send'}
}

lat_is_verified()
{
	all_pass 'workload=lat op='{send,write,read}' size='{24,5000} \
		 'workload=lat op=atomic size=8 offset=8'
}

# Without verify, each end watches the last byte of its buffer.
write_latency_sees_the_last_byte()
{
	all_pass 'workload=lat op=write verify=0 size='{1,'1 inline=0',5000}
}

bw_is_verified()
{
	all_pass 'workload=bw op='{send,write,read}' '{reverse=1,reg=per-io,bidir=1} \
		 'workload=bw op=send size=300' 'workload=bw op=atomic size=8 offset=8'
}

# The smaller size travels inside a command, and with nfs also inside a response.
io_is_verified()
{
	all_pass 'workload=io read=50 profile='{nvme,nfs}' size='{3000,30000} \
		 'workload=io read=50 profile=nvme size=3000 qps=2 srq=1'
}

# The server damages the echo with its CPU, so this is lost unless that is synced too.
a_damaged_echo_is_found()
{
	subnet
	serve ib_cm
	go by_gid count=3 fault=corrupt
	ends by_gid state=failed error.reason=corrupt error.corrupt.op=1
}

reg_and_connect_pass()
{
	all_pass workload={reg,connect}' verify=0'
}

the_adapter_refuses_what_a_card_would()
{
	subnet
	check_adapters
	dma_debug_is_content
}

run_ib_cases \
	ping_is_verified \
	a_damaged_echo_is_found \
	lat_is_verified \
	write_latency_sees_the_last_byte \
	bw_is_verified \
	io_is_verified \
	reg_and_connect_pass \
	the_adapter_refuses_what_a_card_would
