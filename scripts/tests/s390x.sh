#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A big-endian machine talks to an x86 guest.

# shellcheck source=scripts/tests/machines/lib.sh
. "$(dirname "$0")/machines/lib.sh"

face_x86 s390x 4 big
