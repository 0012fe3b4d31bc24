#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The wire decoders withstand a short run of the fuzzer, and a broken one does not.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

RUNS=200000

# fuzz NAME [OPTION]...: from a fresh corpus
fuzz()
{
	run "$SCRIPTS/fuzz" --seed 1 --runs "$RUNS" --time 300 --out "$TMP/$1" "${@:2}"
}

# fuzz_without NAME TEXT: that part of wire.c
fuzz_without()
{
	local source

	source=$(<"$ROOT/kmod/base/wire.c")
	has "$source" "$2"
	mkdir "$TMP/$1-kmod"
	cp -r "$ROOT/kmod/base" "$TMP/$1-kmod"
	echo "${source/"$2"/}" >"$TMP/$1-kmod/base/wire.c"
	fuzz "$1" --kmod "$TMP/$1-kmod"
	((status))
}

the_decoders_hold()
{
	fuzz sound
	has "$err" "number_of_executed_units: $RUNS"
	is "$status" 0
}

a_missing_length_check_is_found()
{
	fuzz_without length " || len < sizeof(*wire)"
	has "$err" "Test unit written"
}

a_missing_limit_is_found()
{
	fuzz_without limit "segment > test->segment || "
	has "$err" "granted.segment <= asked.segment"
}

run_cases the_decoders_hold a_missing_length_check_is_found a_missing_limit_is_found
