#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# selftests/cards.sh, in a guest that bounces all DMA.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

"$SCRIPTS/build" module 6.12
"$SCRIPTS/vm" --no-build --kernel 6.12 --ib --swiotlb --timeout 550 --log "$LOGS/console" \
	-- selftests/cards.sh </dev/null
