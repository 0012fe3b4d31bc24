# SPDX-License-Identifier: GPL-2.0-only
#
# From the samples of the benchmark's profile part to its tables.

include "figures";

def profile_table: [20, 9, 9, 11, 9, 0] as $widths
	| "", "The CPUs' work on \(.[0].device | device_name), \(.[0].kernel)",
	(["Work", "kcmping", "Driver", "Scheduler", "ib_core", "Samples"] | row($widths)),
	(.[] | select(.work != "ticks") | (.value | add) as $all
	 | [(.work | ltrimstr("profile/")),
	    (.value | .ours, .driver, .scheduler, .core | "\(100 * . / $all | fixed(1))%"), $all]
	 | row($widths)),
	(.[] | select(.work == "ticks") | .value
	 | "A timer interrupt is in \(.all | fixed(1))% of the round trips, and in "
	 + "\(.slowest | round)% of the slowest hundredth.");

map(select(.work | test("^profile/|^ticks$"))) | group_by(.kernel, .device)[] | profile_table
