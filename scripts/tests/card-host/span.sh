# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What a client's thread does while its clock runs, and how threads sync for DMA, as the
# kernel's own probes see it.

SPANS=20
# A ping's answer is 16 bytes, and a control message 24. No data is read.
MOST_SYNCED=24

remove_probes()
{
	set_file "$TRACING/events/enable" 0
	: >"$TRACING/kprobe_events"
}

probe()
{
	local event

	at_exit remove_probes
	# shellcheck disable=SC2016 # for the kernel
	printf '%s\n' 'p:span/yield yield' "p:span/post_recv $1" \
		'p:span/sync_cpu __dma_sync_single_for_cpu at=$arg2 bytes=$arg3:u64' \
		'p:span/sync_device __dma_sync_single_for_device at=$arg2 bytes=$arg3:u64' \
		>"$TRACING/kprobe_events"
	set_file "$TRACING/buffer_size_kb" 8192
	for event in span kcmping/kcmping_span kmem/{kmalloc,kmem_cache_alloc,mm_page_alloc}; do
		trace "$event"
	done
}

# Count each event in N: as itself if it came in a span, and otherwise as out_EVENT. What an
# interrupt did is left out. N[bytes] is the largest sync in a span.
count_events()
{
	local name count

	set_file "$TRACING/events/enable" 0
	declare -gA N=()
	while read -r name count; do
		N[$name]=$count
	done < <(awk '
		$1 !~ /^kcmping/ || $3 !~ /^..\./ { next }
		{ event = $5; sub(/:$/, "", event) }
		event == "kcmping_span" { open[$1] = $NF == "begin"; n["spans"] += open[$1]; next }
		{ n[(open[$1] ? "" : "out_") event]++ }
		open[$1] && split($NF, f, "=") && f[1] == "bytes" && f[2] > n["bytes"] + 0 {
			n["bytes"] = f[2]
		}
		END { for (event in n) print event, n[event] }' "$TRACING/trace")
	declare -p N
}

the_timed_span_is_clear()
{
	local event

	serve ib_cm
	probe softib_post_recv
	go by_ib_cm warmup=0 count=$SPANS "$@"
	ends by_ib_cm state=passed
	count_events

	holds "N[spans] == SPANS"
	holds "N[out_post_recv] && N[out_kmalloc] && N[out_sync_cpu] && N[out_sync_device]"
	for event in yield out_yield post_recv kmalloc kmem_cache_alloc mm_page_alloc; do
		holds "N[$event] == 0"
	done
	holds "N[bytes] <= $MOST_SYNCED"
}

# This also shows that the probes see into a span.
a_software_device_still_gets_the_cpu()
{
	serve ib_cm
	probe rxe_post_recv
	passes cm=ib_cm workload=lat wait=poll warmup=0 count=2
	count_events
	holds "N[spans] == 2 && N[yield] && !N[post_recv]"
}

# Bounce buffers do not miss a sync for the device of bytes that the CPU has only read, or
# that the device never reads. A cache may. The runs are long enough to reuse every buffer.
what_the_cpu_takes_it_gives_back()
{
	local taken kept

	serve ib_cm
	probe softib_post_recv
	go by_ib_cm warmup=0 count=40 depth=2 verify=1 "$@"
	ends by_ib_cm state=passed
	set_file "$TRACING/events/enable" 0

	read -r taken kept < <(awk '
		$1 !~ /^kcmping/ { next }
		$5 == "sync_cpu:" { taken++; kept += held[$(NF - 1)]; held[$(NF - 1)] = 1 }
		$5 == "sync_device:" { held[$(NF - 1)] = 0 }
		END { print taken + 0, kept + 0 }' "$TRACING/trace")
	holds "$taken >= 40 && $kept == 0"
}
