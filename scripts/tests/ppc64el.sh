#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A machine with 64 KiB pages talks to an x86 guest.

# shellcheck source=scripts/tests/machines/lib.sh
. "$(dirname "$0")/machines/lib.sh"

face_x86 ppc64el 64 little
