#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The README's commands work as they are written. install.sh covers installing.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

# block WORD: the README's shell block that starts with WORD
block()
{
	awk -v word="$1" '/^```/ { on = 0; first = 1; next } first { on = $1 == word; first = 0 } on' \
		"$ROOT/README.md" | grep .
}

given_its_examples_in_a_guest()
{
	local script

	script=$(echo 'cd /tmp' && block kcmping && echo 'grep -o -m 1 "<svg" report.html' &&
		 block mountpoint)
	run "$SCRIPTS/vm" --no-build --log "$LOGS/readme.console" -- bash -exc "$script"
}

every_command_succeeds()
{
	is "$status" 0 || { echo "$out$err" && false; }
	has "$err" "+ rmdir cli srv"
}

the_report_has_a_plot()
{
	has "$out" "<svg"
}

the_shell_recipe_reads_a_finished_result()
{
	has "$out" $'passed\n100'
}

its_make_targets_exist()
{
	local target

	for target in $(grep -oE '\bmake [a-z-]+( |"|`|$)' "$ROOT/README.md" | tr -d '"`' | cut -c6-); do
		make -n -C "$ROOT" "$target" >/dev/null
	done
	[[ ${target-} ]]
}

its_links_lead_somewhere()
{
	local link

	while read -r link; do
		[[ -e $ROOT/${link%%#*} ]] || { echo "no $link" && false; }
	done < <(grep -oE '\]\([^)]+' "$ROOT/README.md" | cut -c3-)
}

run_cases given_its_examples_in_a_guest \
	every_command_succeeds \
	the_report_has_a_plot \
	the_shell_recipe_reads_a_finished_result \
	its_make_targets_exist \
	its_links_lead_somewhere
