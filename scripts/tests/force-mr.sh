#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# selftests/force-mr.sh, in a guest whose rdma_rw always registers and which bounces all DMA.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

"$SCRIPTS/build" module 6.12
"$SCRIPTS/vm" --no-build --kernel 6.12 --ib --swiotlb --force-mr --timeout 400 \
	--log "$LOGS/console" -- selftests/force-mr.sh </dev/null
