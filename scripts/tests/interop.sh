#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Today's module and that of release 0.1.0 talk to each other, from two guests.
# The cases are in interop/node.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

# node NUMBER [MODULE]
node()
{
	"$SCRIPTS/vm" --no-build --kernel 6.12 --link "$TMP/cable" --node "$1" --timeout 500 \
		--log "$LOGS/node$1.console" -- scripts/tests/interop/node "$@" </dev/null
}

"$SCRIPTS/released" module 6.12
"$SCRIPTS/build" module 6.12

status=0
node 1 "$BUILD/released/6.12/kcmping.ko" >&2 &
node 2 || status=$?
wait $! || status=$?
exit $status
