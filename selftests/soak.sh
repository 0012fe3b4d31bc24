#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A few seconds of the soak, with a disruption every few cancellations. KCMPING_SEED
# picks other choices; scripts/soak runs it at length.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"
# shellcheck source=selftests/lib/system.sh
source "$HERE/lib/system.sh"
# shellcheck source=selftests/lib/features.sh
source "$HERE/lib/features.sh"

random_jobs_end_cleanly()
{
	! rxe_is_old || skip "this rxe reuses QP numbers, and frees QPs under their packets"
	[[ ${KCMPING_KO-} ]] || skip "needs KCMPING_KO, the module's path"
	owns_network
	"${KCMPING_TEST_BIN:-$HERE}/random-jobs" --seed "${KCMPING_SEED:-1}" --seconds 10 --every 8 \
		"$KCMPING_KO" >"$TMP/soak" || fail "$(grep -m 25 '^FAULT\|^  soak' "$TMP/soak")"
	expect summary "$(<"$TMP/soak")" '*total: [1-9]* cancellations, [1-9]* removals, *'
}

run_cases random_jobs_end_cleanly
