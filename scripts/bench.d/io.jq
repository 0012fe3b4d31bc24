# SPDX-License-Identifier: GPL-2.0-only
#
# From the samples of the benchmark's io part to its tables.

include "figures";

def met($condition): if $condition then "met" else "MISSED" end;
def kind($name): map(select(.work | startswith("io/\($name)/")) | .work |= ltrimstr("io/\($name)/"));

def rate_table: [15, 8, 8, 19, 19, 0] as $widths
	| "", "IOPS on \(.[0].device), \(.[0].kernel): at least 1.3 times fio's on NVMe-oF",
	(["Work", "fio's", "Ours", "rdma_cm", "ib_cm", ""] | row($widths)),
	(group_by(.work)[] | (.[0].work | split("/")) as [$op, $size]
	 | [("rdma_cm", "ib_cm") as $cm | ratios($cm; "peer")] as $ratios
	 | ["\($size | tonumber / 1024) KiB \($op)s", typical("peer", "rdma_cm"), ($ratios[] | spread),
	    met(all($ratios[] | select(length > 0); median >= 1.3))] | row($widths));

def share_table: [15, 10, 14, 0] as $widths | kind("helpers") as $helpers
	| "", "4 KiB I/Os on softib, \(.[0].kernel): kcmping's own code must be under 15%",
	(["Work", "Own code", "With helpers", ""] | row($widths)),
	(kind("own")[] | .work as $op
	 | ["\($op)s", ((., ($helpers[] | select(.work == $op))) | "\(.value | fixed(1))%"),
	    met(.value < 15)] | row($widths));

def scale_table: "", "160 queues against 16 on softib, \(.[0].kernel): at most 12",
	(group_by(.work)[] | (ratios("160"; "16") | median) as $ratio
	 | [.[0].work, ($ratio | fixed(1)), met($ratio <= 12)] | row([15, 8, 0]));

map(select(.work | startswith("io/"))) | group_by(.kernel)[]
| (kind("rate") | group_by(.device)[] | rate_table), share_table, (kind("scale") | scale_table)
