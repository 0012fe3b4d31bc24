# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# Turn the KTAP that run-programs frames into results. Part of check.d/batch.

# record PASS|FAIL|SKIP WHAT
record()
{
	echo "$1 $where $2" >>"$logs/results"
	tally[$1]=$((${tally[$1]-0} + 1))
}

begin_program()
{
	program=$1 plan='' cases=0 output=''
	tally=([PASS]=0 [FAIL]=0 [SKIP]=0)
}

# Indented lines belong to subtests, whose parent speaks for them.
parse_line()
{
	local result='^(not )?ok [0-9]+ ?(.*)' plan_line='^1\.\.([0-9]+)(.*)' name

	[[ -z $1 ]] || output+="    $1"$'\n'
	if [[ $1 =~ $result ]]; then
		cases=$((cases + 1))
		name="$program: ${BASH_REMATCH[2]}"
		if [[ -n ${BASH_REMATCH[1]} ]]; then
			record FAIL "$name"
		elif [[ ${name^^} == *"# SKIP"* ]]; then
			record SKIP "$name"
		else
			record PASS "$name"
		fi
	elif [[ -z $plan && $1 =~ $plan_line ]]; then
		plan=$((10#${BASH_REMATCH[1]}))
		[[ ${1^^} != "1..0 # SKIP"* ]] || record SKIP "$program:${BASH_REMATCH[2]}"
	fi
}

# What is wrong with the program as a whole, given how it ended.
flaw()
{
	case $1 in
	missing) echo "there is no such test" && return ;;
	unfinished) echo "did not finish" && return ;;
	124) echo "timed out" && return ;;
	esac

	if [[ -z $plan ]]; then
		echo "printed no plan (exit status $1)"
	elif ((cases != plan)); then
		echo "planned $plan cases but ran $cases (exit status $1)"
	elif ((plan == 0 && tally[SKIP] == 0)); then
		echo "has no cases"
	elif (($1 != 0 && tally[FAIL] == 0 && !($1 == 4 && tally[SKIP]))); then
		echo "exited with status $1"
	fi
}

# end_program STATUS [SECS]
end_program()
{
	local problem line

	problem=$(flaw "$1")
	[[ -z $problem ]] || record FAIL "$program: $problem"

	printf -v line '%-6s %-20s %3d ok' "$where" "$program" "${tally[PASS]}"
	((tally[SKIP] == 0)) || line+=", ${tally[SKIP]} SKIPPED"
	((tally[FAIL] == 0)) || line+=", ${tally[FAIL]} FAILED${problem:+: $problem}"
	echo "$line${2:+ ($2 s)}"
	# One write, so that two guests' reports do not interleave.
	((tally[FAIL] == 0)) || printf '%s\n%s' "$where $program:" "$output" >>"$logs/failures"
	program=
}

declare -A tally

# tally PROGRAM...: each must appear on standard input, in this order.
tally()
{
	local line program='' plan cases output status seconds

	while IFS= read -r line || [[ -n $line ]]; do
		if [[ -z $program ]]; then
			[[ $line == "@@ begin ${1-}" ]] || continue
			begin_program "$1"
			shift
		elif [[ $line == "@@ end "* ]]; then
			read -r _ _ status seconds <<<"$line"
			end_program "$status" "$seconds"
		else
			parse_line "$line"
		fi
	done

	[[ -z $program ]] || end_program unfinished
	for program; do
		record FAIL "$program: never ran"
	done
}
