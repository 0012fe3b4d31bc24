#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Load the module in kunit/, and report each of its cases. KCMPING_SEED changes
# the numbers that the property tests draw.

KSFT_SKIP=4
RESULTS=/sys/kernel/debug/kunit
MODULE=${KCMPING_KO%/*}/kcmping_kunit.ko

# Each suite is a KTAP subtest with a plan of its own; make one list of them all.
flatten()
{
	awk '
		$1 == "#" && $2 == "Subtest:" { suite = substr($3, length("kcmping-") + 1); next }
		/^((not )?ok |1\.\.)/ || /^ *(KTAP|# (module|Totals|kcmping-|[a-z_]*.speed))/ { next }
		/^ +1\.\./ { plan += substr($1, 4); next }
		/^ +(not )?ok [0-9]+ / {
			failed = failed || $1 == "not"
			sub(/^ +/, "")
			sub(/ok [0-9]+ /, "ok " ++cases " " suite ": ")
			lines = lines $0 "\n"
			next
		}
		{ lines = lines "# " $0 "\n" }
		END {
			printf "1..%d\n%s", plan, lines
			exit failed || !cases || cases != plan
		}' "$@"
}

echo "KTAP version 1"
if ((EUID != 0)) || [[ ! -f $MODULE ]]; then
	echo "1..0 # SKIP needs root, and kcmping_kunit.ko beside KCMPING_KO"
	exit $KSFT_SKIP
fi

modprobe rdma_cm && insmod "$MODULE" "seed=${KCMPING_SEED:-1}" || exit 1
trap 'rmmod kcmping_kunit' EXIT
flatten "$RESULTS"/kcmping-*/results
