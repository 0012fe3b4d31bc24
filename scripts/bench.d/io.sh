#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2034,SC2153 # parts.sh reads ROUND, and guest sets ROUNDS
#
# kcmping io beside fio on the kernel's own NVMe-oF, and its cost on soft InfiniBand.

# shellcheck source=selftests/lib/storage.sh
. "$ROOT/selftests/lib/storage.sh"

IO_DEPTH=32
IO_SECONDS=2
IOS_PER_QUEUE=256
declare -A READ_PERCENT=([read]=100 [write]=0)

# fio_rate read|write|rw SIZE: sets VALUE. fio submits and reaps in batches, and times nothing.
# It has no ramp, after which it would leave the I/Os in flight out of its count.
fio_rate()
{
	fio --name=io --filename="$NVME_DISK" --ioengine=libaio --direct=1 --thread \
		--rw="rand$1" --bs="$2" --norandommap --gtod_reduce=1 --scramble_buffers=0 \
		--iodepth{,_batch_submit,_batch_complete_max}=$IO_DEPTH \
		--time_based --runtime=$IO_SECONDS \
		--output-format=json >"$TMP/fio" || die "fio failed: $(<"$TMP/fio")"
	VALUE=$(jq ".jobs[0].$1.iops" "$TMP/fio")
}

# measure_io WHO read|write SIZE
measure_io()
{
	if [[ $1 == peer ]]; then
		fio_rate "$2" "$3"
		sample "io/rate/$2/$3" peer "$VALUE"
	else
		run "$1" io --read "${READ_PERCENT[$2]}" -s "$3" --depth $IO_DEPTH \
			--warmup 0 -t $IO_SECONDS
		sample "io/rate/$2/$3" "$1" "$RATE" "$TMP/run"
	fi
}

io_round()
{
	local size op who

	turns
	for size in 4096 65536; do
		for op in read write; do
			for who in "${TURNS[@]}"; do measure_io "$who" $op $size; done
		done
	done
}

io_on()
{
	on "$1"
	nvme_target_up "$HOST" "$NVME_PORT" || die "cannot start an NVMe-oF target on $1"
	nvme_host_up "$HOST" "$NVME_PORT" || die "cannot connect to the NVMe-oF target on $1"
	storage_set "/sys/block/${NVME_DISK##*/}/queue" iostats=0 nomerges=2
	# An emulator translates code as it first runs, which is not to be measured.
	fio_rate rw 4096
	run rdma_cm io --read 50 -c 100

	for ((ROUND = 0; ROUND < ROUNDS; ROUND++)); do
		say "io on $1: round $((ROUND + 1)) of $ROUNDS"
		io_round
	done
	nvme_host_down
	nvme_target_down
}

# ib_core polls the CQs for an I/O, so it is a part of the whole even where no chain has kcmping.
io_share()
{
	attribute "$1" io --read "${READ_PERCENT[$2]}" -s 4096 -t 4
	sample "io/own/$2" "$1" "100 * $OWN / ($OURS + $ADAPTER + $CORE)"
	sample "io/helpers/$2" "$1" "100 * $OURS / ($OURS + $ADAPTER + $CORE)"
}

# queues_time QUEUES: as much work for each, and then all of the run, with its setting up
queues_time()
{
	local began=${EPOCHREALTIME/./}

	run rdma_cm io --qps "$1" -c $(($1 * IOS_PER_QUEUE)) --warmup 0 --max-memory 2G
	sample "io/scale/whole run" "$1" "${EPOCHREALTIME/./} - $began"
	sample "io/scale/time of I/Os" "$1" .elapsed_ns "$TMP/run"
}

# Sets KIB. Most of a queue's memory is whole pages, which kernel_memory does not see. The free
# pages that each CPU keeps are not in MemFree, and can be more than 16 queues take.
unused_memory()
{
	KIB=$(awk -v page="$(getconf PAGESIZE)" '
		/^(MemFree|Cached|AnonPages):/ { kib += $2 }
		$1 == "count:" { kib += $2 * page / 1024 }
		END { print kib }' /proc/meminfo /proc/zoneinfo)
}

io_is_flowing()
{
	kill -0 "$HOLDER" || die "kcmping io ended early: $(<"$TMP/holder")"
	grep -qsv '^0$' /sys/kernel/config/kcmping/*@"$HOLDER".*/result/ops
}

# queues_memory QUEUES: of both ends
queues_memory()
{
	local before

	settled_kernel_memory
	unused_memory
	before=$KIB
	"${TOOL[current]}" io "$HOST" "${FROM[@]}" --qps "$1" --rate 100 --warmup 0 -t 600 \
		--max-memory 2G &>"$TMP/holder" &
	HOLDER=$!
	storage_await io_is_flowing || die "kcmping io did not start: $(<"$TMP/holder")"
	unused_memory
	sample io/scale/memory "$1" "$before - $KIB"
	release
}

io_cost()
{
	local op queues

	"$ROOT/selftests/ib-setup.sh" >&2
	on softib
	find_code softib
	ROUND=0
	for op in read write; do
		say "io: profiling ${op}s"
		io_share rdma_cm $op
	done

	say "io: 16 and 160 queues"
	# With less memory, the depth of 160 queues would be lowered.
	kcmping stop --all >/dev/null
	kcmping serve --detach --max-memory 2G >/dev/null
	for ((ROUND = 0; ROUND < ROUNDS && ROUND < HOLD_ROUNDS; ROUND++)); do
		for queues in 16 160; do
			queues_memory $queues
			queues_time $queues
		done
	done
	"$ROOT/selftests/ib-setup.sh" down >&2
}

part_io()
{
	io_on rxe
	io_on siw
	io_cost
}
