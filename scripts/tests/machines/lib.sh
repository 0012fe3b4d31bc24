# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For the tests of another machine. The cases are in node.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

NODE=scripts/tests/machines/node

# guest KERNEL OPTION... -- COMMAND...
guest()
{
	"$SCRIPTS/vm" --no-build --timeout 900 --log "$LOGS/$1.console" --kernel "$@" </dev/null
}

# face_x86 KERNEL PAGE_KIB little|big
face_x86()
{
	local status=0

	"$SCRIPTS/build" module "$1"
	"$SCRIPTS/build" module 6.12
	guest "$1" --link "$TMP/cable" --node 1 -- $NODE 1 >&2 &
	guest 6.12 --link "$TMP/cable" --node 2 -- $NODE 2 "$2" "$3" || status=$?
	wait $! || status=$?
	return $status
}
