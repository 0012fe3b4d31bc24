# SPDX-License-Identifier: GPL-2.0-only
#
# The arithmetic and the layout of the benchmark's tables.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;
def fixed($places): pow(10; $places) as $scale | (. * $scale | round) as $n
	| "\($n / $scale | floor).\($n % $scale + $scale | tostring | .[1:])";
def column($width): tostring | . + " " * ([$width - length, 1] | max);
def row($widths): [to_entries[] | .key as $i | .value | column($widths[$i])] | add
	| sub(" +$"; "");

# The ratios of $who to $base, one for each round.
def ratios($who; $base): group_by(.round)
	| map((map({(.who): .value}) | add) | select(.[$who] and .[$base]) | .[$who] / .[$base]);
def spread: if length == 0 then "-"
	else "\(median | fixed(2)) (\(min | fixed(2))-\(max | fixed(2)))" end;
def typical($who): map(select(.who == $who) | .value) | median | round;
def device_name: if . == "veth" then "rxe across the veth pair" else . end;
