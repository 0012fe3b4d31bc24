#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A machine with 64 KiB pages uses an emulated card whose MRs have pages of 4 KiB.

# shellcheck source=scripts/tests/machines/lib.sh
. "$(dirname "$0")/machines/lib.sh"

"$SCRIPTS/build" module ppc64el
guest ppc64el --ib --card irdma -- $NODE alone 64 little
