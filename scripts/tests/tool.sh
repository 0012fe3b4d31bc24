#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Run the tool's GoogleTest program, and print its results as KTAP.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

run "$BUILD/tools/kcmping-tests" --gtest_brief=1 --gtest_output="json:$TMP/results.json"

echo "KTAP version 1"
((status == 0)) || printf '%s\n' "$out" "$err" | sed 's/^/# /'
jq -r '[.testsuites[].testsuite[]] | "1..\(length)", (to_entries[] | .key as $i | .value |
	(if .failures then "not ok" else "ok" end) + " \($i + 1) \(.classname).\(.name)" +
	(if .result == "COMPLETED" then "" else " # SKIP \(.result | ascii_downcase)" end))
' "$TMP/results.json"
((status == 0))
