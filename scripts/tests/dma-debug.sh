#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# selftests/dma.sh, on the kernel that checks every mapping and every sync.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

"$SCRIPTS/build" module debug
"$SCRIPTS/vm" --no-build --kernel debug --no-kmemleak --ib --swiotlb --timeout 550 \
	--log "$LOGS/console" -- selftests/dma.sh </dev/null
