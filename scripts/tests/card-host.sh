#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a card meets in a server: NUMA nodes, a bond, bounce buffers, and a round trip so
# short that all else shows in it. The cases run in the guest, from card-host/.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

cd "$ROOT"
"$SCRIPTS/build" module 6.12
"$SCRIPTS/vm" --no-build --numa --swiotlb --ib --card mlx5 --log "$LOGS.console" -- \
	scripts/tests/card-host/guest
