#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kcmping io against the protocols that it imitates. For each I/O it must put as many
# packets on the veth pair as they do, in each direction.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"
# shellcheck source=selftests/lib/storage.sh
source "$HERE/lib/storage.sh"

IOS=16
TOLERANCE=10 # percent

# Sets SENT, of veth0 and veth1.
count_sent()
{
	local end

	for end in 0 1; do
		read -r "SENT[end]" <"/sys/class/net/veth$end/statistics/tx_packets"
	done
}

# packets COMMAND...: sets COST to what IOS more I/Os add to SENT. COMMAND is given their
# count. A run of one is taken off for what it takes to start and to end.
packets()
{
	local end before between

	count_sent
	before=("${SENT[@]}")
	"$@" 1
	count_sent
	between=("${SENT[@]}")
	"$@" $((1 + IOS))
	count_sent
	for end in 0 1; do
		COST[end]=$((SENT[end] - between[end] - (between[end] - before[end])))
	done
}

# real_io FILE read|write SIZE COUNT
real_io()
{
	local files=("if=$1" of=/dev/null iflag=direct)

	[[ $2 == read ]] || files=(if=/dev/zero "of=$1" oflag=direct conv=notrunc)
	dd "${files[@]}" "bs=$3" "count=$4" status=none
}

# our_io PROFILE read|write SIZE COUNT: one at a time, as dd does
our_io()
{
	local -A percent=([read]=100 [write]=0)

	passes workload=io "profile=$1" "read=${percent[$2]}" "size=$3" "count=$4" depth=1 \
		warmup=0 >/dev/null
}

# is_close COUNT WANTED
is_close()
{
	((100 * $1 >= (100 - TOLERANCE) * $2 && 100 * $1 <= (100 + TOLERANCE) * $2))
}

# imitates PROFILE FILE: the writes come first, and leave something to read
imitates()
{
	local size op end real wrong=0 ways=("to the server" back)

	serve rdma_cm
	for size in 4096 65536; do
		for op in write read; do
			packets real_io "$2" "$op" "$size"
			real=("${COST[@]}")
			packets our_io "$1" "$op" "$size"
			for end in 0 1; do
				echo "$IOS ${op}s of $size, ${ways[end]}: ${COST[end]}, really ${real[end]}"
				holds "${real[end]} >= $IOS"
				is_close "${COST[end]}" "${real[end]}" || ((++wrong))
			done
		done
	done
	((!wrong)) || fail "$wrong counts are out by more than $TOLERANCE%"
}

nvme_sends_the_packets_of_nvme_rdma()
{
	at_exit nvme_target_down
	nvme_target_up "$SERVER" "$NVME_PORT"
	at_exit nvme_host_down
	nvme_host_up "$SERVER" "$NVME_PORT" "$CLIENT"
	imitates nvme "$NVME_DISK"
}

nfs_sends_the_packets_of_an_nfs_mount()
{
	at_exit nfs_server_down
	nfs_server_up "$CLIENT"
	at_exit nfs_client_down
	nfs_client_up "$SERVER" "$CLIENT" veth0
	# A file that is created costs more packets than one that is opened.
	real_io "$NFS_MOUNT/file" write 4096 1
	imitates nfs "$NFS_MOUNT/file"
}

# Each WRITE is acknowledged, and an NFS server needs more of them for 16 pages.
the_count_tells_the_profiles_apart()
{
	local nvme

	serve rdma_cm
	packets our_io nvme read 65536
	nvme=${COST[0]}
	packets our_io nfs read 65536
	! is_close "${COST[0]}" "$nvme" || fail "nfs sent ${COST[0]} packets, and nvme $nvme"
}

# The debug kernel has neither protocol.
cases=(the_count_tells_the_profiles_apart)
! modprobe -qna nvme-rdma nvmet-rdma null_blk || cases+=(nvme_sends_the_packets_of_nvme_rdma)
! modprobe -qna nfsd nfsv4 rpcrdma || cases+=(nfs_sends_the_packets_of_an_nfs_mount)

run_cases "${cases[@]}"
