# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Running out of bounce buffers, of which there are 64 MiB.

# Each end wants 32 MiB for each direction.
a_test_too_large_for_the_bounce_buffers_says_so()
{
	serve ib_cm
	go by_gid workload=bw size=8M depth=4 verify=1 bidir=1 count=1 warmup=0
	ends by_gid state=failed error.reason=no_memory 'error.message=*swiotlb*'
	await has_live 0 connections
	go by_gid size=1M
	ends by_gid state=passed
}
