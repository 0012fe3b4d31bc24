# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Running out of bounce buffers, of which there are 128 MiB.

SWIOTLB=/sys/kernel/debug/swiotlb

# Each end wants 32 MiB for each direction. The MAD layer and IPoIB have some buffers too.
a_test_too_large_for_the_bounce_buffers_says_so()
{
	set_file $SWIOTLB/io_tlb_used_hiwater 0
	serve ib_cm
	go by_gid workload=bw size=8M depth=4 verify=1 bidir=1 count=1 warmup=0
	ends by_gid state=failed error.reason=no_memory 'error.message=*swiotlb*'
	holds "$(<$SWIOTLB/io_tlb_used_hiwater) < $(<$SWIOTLB/io_tlb_nslabs) * 3 / 4"
	await has_live 0 connections
	go by_gid size=1M
	ends by_gid state=passed
}
