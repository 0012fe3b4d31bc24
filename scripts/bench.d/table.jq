# SPDX-License-Identifier: GPL-2.0-only
#
# From the benchmark's samples to its tables. Ratios are taken within a round,
# because only figures measured side by side can be compared.

include "figures";

def works: [
	{work: "ping", name: "64 B pings/s", peer: "rping -V", least: 5},
	{work: "write64", name: "64 B WRITEs/s", peer: "ib_write_bw", least: 1.5},
	{work: "write64k", name: "64 KiB WRITEs/s", peer: "ib_write_bw", least: 1.1},
	{work: "read64k", name: "64 KiB READs/s", peer: "ib_read_bw", least: 1.1},
	{work: "p50", name: "64 B SEND p50, us", peer: "ib_send_lat", most: 0.8},
	{work: "p99", name: "64 B SEND p99, us", peer: "ib_send_lat", most: 0.5},
	{work: "connect", name: "connections/s", peer: "cmtime", least: 2}
];

# The targets in works are for rxe on 6.12, also across the veth pair. Elsewhere the target is
# to be a tenth ahead. Each CM that was measured has to meet it.
def target($work): (if .[0].kernel == "6.12" and .[0].device != "siw" then $work
		    elif $work.least then {least: 1.1} else {most: 0.9} end) as {$least, $most}
	| [ratios("rdma_cm", "ib_cm"; "peer") | select(length > 0) | median] as $medians
	| if $least then ">= \($least) " else "<= \($most) " end
	+ if all($medians[]; . >= ($least // 0) and . <= ($most // infinite))
	  then "met" else "MISSED" end;

def speed_table: [19, 13, 8, 8, 19, 19, 19, 0] as $widths | . as $samples
	| "", "\(.[0].device | device_name) on \(.[0].kernel): "
	+ "median (lowest-highest) ratio to the peer",
	(["Work", "Peer", "Peer's", "Ours", "rdma_cm", "ib_cm", "ib_cm/rdma_cm", "Target"]
	 | row($widths)),
	(works[] | . as $work | $samples | map(select(.work == $work.work)) | select(length > 0)
	 | [$work.name, $work.peer, typical("peer"), typical("rdma_cm"),
	    (ratios("rdma_cm", "ib_cm"; "peer"), ratios("ib_cm"; "rdma_cm") | spread),
	    target($work)] | row($widths));

def hold_table: "", "2,000 held connections against 200 on \(.[0].kernel), at most 12",
	(group_by(.work)[] | (ratios("2000"; "200") | median) as $ratio
	 | [(.[0].work | ltrimstr("hold_") | sub("/"; ", ")), ($ratio | fixed(1)),
	    if $ratio <= 12 then "met" else "MISSED" end] | row([19, 8, 0]));

def phase_table: [19, 9, 9, 0] as $widths
	| "", "Phases of a connection on \(.[0].device), \(.[0].kernel): mean us",
	(["Phase", "rdma_cm", "ib_cm", "ib_cm/rdma_cm"] | row($widths)),
	(group_by(.work)[] | [(.[0].work | ltrimstr("phase/")), typical("rdma_cm", "ib_cm"),
			      (ratios("ib_cm"; "rdma_cm") | spread)] | row($widths));

def cost_table: [9, 14, 14, 14, 0] as $widths
	| "", "64 B WRITEs on softib, \(.[0].kernel): kcmping's own code must be under 20%",
	(["CM", "ns a message", "Own code", "With helpers", ""] | row($widths)),
	(group_by(.who)[] | .[0].who as $who | group_by(.work)
	 | map({(.[0].work | ltrimstr("cost/")): (map(.value) | median)}) | add
	 | [$who, (.message | round), "\(.own | fixed(1))%", "\(.helpers | fixed(1))%",
	    if .own < 20 then "met" else "MISSED" end] | row($widths));

def verdict($right): if $right then "right" else "WRONG" end;

def delay_table: "", "10 ms each way on \(.[0].kernel): p50 must be 20 to 22.5 ms",
	(group_by(.work, .who)[] | map(.value) as $values | ($values | median) as $p50
	 | ["\(.[0].work | ltrimstr("delay/")), \(.[0].who)", ($values | spread),
	    verdict($p50 >= 20 and $p50 <= 22.5)] | row([19, 22, 0]));

def rate_table: (map(select(.who == "peer"))[0].value) as $peer
	| "", "20 Mbit/s on \(.[0].kernel): within 5% of ib_write_bw's \($peer | fixed(2))",
	(.[] | select(.who != "peer")
	 | [.who, (.value | fixed(2)), verdict((.value / $peer - 1 | fabs) <= 0.05)]
	 | row([19, 8, 0]));

def cancel_table: .[0] | "",
	"Cancelling on \(.kernel): p99 must be under 100 ms, and the worst under 1000",
	(.value | "\(.count) times: p50 \(.p50), p99 \(.p99), worst \(.worst) ms: "
	 + if .p99 < 100 and .worst < 1000 then "met" else "MISSED" end);

def interrupt_table: [19, 9, 0] as $widths
	| "", "A server with 7,840 held connections on \(.[0].kernel): Ctrl-C must take under 2 s",
	(["Version", "Threads", "Ctrl-C, s"] | row($widths)),
	(group_by(.version)[] | .[0].version as $version
	 | map({(.work | ltrimstr("interrupt/")): .value}) | add
	 | [$version, .threads, (.seconds | fixed(2))
	    + if $version != "current" then "" elif .seconds < 2 then " met" else " MISSED" end]
	 | row($widths));

# Today's is worse beyond the noise if it is worse in every round, and its median by more than
# the release's own rounds differ from theirs. Fewer than three rounds show no noise.
def against_release($more_is_better):
	(map(.who = .version) | ratios("current"; "released")) as $ratios
	| (map(select(.version == "released") | .value)
	   | median as $median | map(. / $median - 1 | fabs) | median) as $noise
	| ($ratios | map(if $more_is_better then 1 / . else . end)) as $costs
	| ($ratios | spread),
	  if ($ratios | length) < 3 then "too few rounds"
	  elif ($costs | min) > 1 and ($costs | median) > 1 + $noise then "WORSE" else "" end;

def release_table: [8, 23, 9, 10, 10, 19, 0] as $widths
	| "", "Today against 0.1.0 on \(.[0].kernel): median (lowest-highest) ratio",
	(["Device", "Figure", "Of", "0.1.0", "Today", "Today/0.1.0", ""] | row($widths)),
	(map(select(.who != "peer" and (.value | type == "number" and . > 0)))
	 | group_by([.device, .work, .who])[] | select(map(.version) | unique | length == 2)
	 | .[0] as $first | (first(works[] | select(.work == $first.work)) // {}) as $work
	 | [$first.device, $work.name // $first.work, $first.who,
	    (("released", "current") as $version | map(select(.version == $version) | .value)
	     | median | if . < 100 then fixed(2) else round end),
	    against_release($work.least)] | row($widths));

def part(condition): map(select(.work | condition)) | select(length > 0);

def current_tables: map(select(.version == "current"))
	| (part(IN(works[].work)) | group_by(.device)[] | speed_table),
	  (part(startswith("hold_")) | hold_table),
	  (part(startswith("phase/")) | group_by(.device)[] | phase_table),
	  (part(startswith("cost/")) | cost_table),
	  (part(startswith("delay/")) | delay_table),
	  (part(. == "rate") | rate_table),
	  (part(. == "cancel") | cancel_table);

group_by(.kernel)[]
| current_tables,
  (part(startswith("interrupt/")) | interrupt_table),
  (select(any(.version == "released")) | release_table)
