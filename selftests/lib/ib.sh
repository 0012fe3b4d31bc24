#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the tests on the software InfiniBand subnet share.

# shellcheck source=selftests/lib/packets.sh
source "${BASH_SOURCE[0]%/*}/packets.sh"
# shellcheck source=selftests/ib-setup.sh
source "$HERE/ib-setup.sh"

# The ways from softib0 to a server on softib1: raw ib_cm by GID, and each CM by
# IPoIB address. Each names a client's job.
WAYS=(by_gid by_ib_cm by_rdma_cm)

# Every case starts with this, which also repairs what the last one broke.
subnet()
{
	[[ -z $IB_MISSING ]] || skip "needs ${IB_MISSING//$'\n'/ and }"
	ib_up || fail "the subnet did not come up"
}

# cards NAME[,NAME]: the subnet with those cards, until the case ends
cards()
{
	export KCMPING_CARD=$1
	subnet
}

# go WAY KEY=VALUE...: start that client
go()
{
	local target=("cm=${1#by_}" "source=${IB_ADDRESS[0]}" "address=${IB_ADDRESS[1]}")

	[[ $1 != by_gid ]] || target=(cm=ib_cm device=softib0 "dgid=${IB_GID[1]}")
	job "$1" "${target[@]}" "${@:2}" run=1
}

# ends WAY KEY=PATTERN...
ends()
{
	echo "client: $1"
	finish "$1"
	has "${@:2}"
}

# go_all KEY=VALUE...
go_all()
{
	local way

	for way in "${WAYS[@]}"; do
		go "$way" "$@"
	done
}

# all_end KEY=PATTERN...
all_end()
{
	local way

	for way in "${WAYS[@]}"; do
		ends "$way" "$@"
	done
}

# drop rtu|path_queries
drop()
{
	at_exit ib_switch drop_class=0
	case $1 in
	rtu) ib_switch drop_attribute=0x14 dropped=0 drop_class=7 ;;
	path_queries) ib_switch drop_attribute=0x35 dropped=0 drop_class=3 ;;
	esac
}

# switch_is NAME CONDITION: an arithmetic one, such as '> 0'
switch_is()
{
	local value condition

	read -r value <"$IB_SWITCHES/$1"
	condition="$value $2"
	((condition))
}

# The module does its checks as it loads, and fails to load if one does not hold.
check_adapters()
{
	[[ -f ${IB_MODULE%.ko}_check.ko ]] || skip "needs softib_check.ko beside \$KCMPING_KO"
	insmod "${IB_MODULE%.ko}_check.ko" || fail "$(dmesg | grep softib_check)"
	rmmod softib_check
}

# run_ib_cases CASE...: a subnet that was there before is left there, in good order
run_ib_cases()
{
	IB_MISSING=$(ib_missing)
	if [[ -d /sys/module/softib ]]; then
		trap 'ib_up >&2 || exit 1' EXIT
	else
		trap 'ib_down >&2 || exit 1' EXIT
	fi
	(run_cases "$@")
}
