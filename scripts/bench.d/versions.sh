#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2034 # parts.sh reads VERSION
#
# Today's kcmping and release 0.1.0, in turn. Only one module can be loaded at a time.

declare -A MODULE=([current]=$KCMPING_KO [released]=$BUILD/released/$KERNEL/kcmping.ko)
declare -A TOOL=([current]=$(command -v kcmping) [released]=$BUILD/released/bin/kcmping)
VERSION=current

unload()
{
	kcmping stop --all >/dev/null
	while grep -qsv '^0$' /sys/kernel/kcmping/live/leftovers; do
		sleep 0.1
	done
	rmmod kcmping
}

# use current|released: its module and its tool, with a server
use()
{
	unload
	VERSION=$1
	insmod "${MODULE[$1]}"
	hash -p "${TOOL[$1]}" kcmping
	kcmping serve --detach >/dev/null
}

# An emulator translates a module's code as it first runs, which is not to be measured.
warm_up()
{
	run "${DEVICE_CMS[-1]}" connect -c 4
	run rdma_cm ping -i 0 -q -c 20
}

# each_version COMMAND...: each is loaded afresh, in an order that changes with each round
each_version()
{
	local version versions=(current released)

	((ROUND % 2 == 0)) || versions=(released current)
	for version in "${versions[@]}"; do
		use "$version"
		warm_up
		"$@"
	done
}
