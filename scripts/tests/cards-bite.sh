#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The personalities are as unforgiving as the cards: release 0.1.0, which knew nothing
# of them, fails on each. The cases are in cards/released.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

"$SCRIPTS/released" module 6.12
"$SCRIPTS/build" module 6.12

# One case makes the kernel warn, which ends a guest with 125. Nothing else may.
run "$SCRIPTS/vm" --no-build --kernel 6.12 --swiotlb --timeout 500 --log "$LOGS/console" \
	-- scripts/tests/cards/released "$BUILD/released/6.12/kcmping.ko"
echo "$out"
is "$status" 125
reports=$(grep -aE '^\[[ 0-9.]+\] (WARNING: |BUG: |Oops|Kernel panic)' "$LOGS/console")
has "$reports" softib/cards/hns.c
is "$(wc -l <<<"$reports")" 1
[[ $out != *"not ok"* ]]
