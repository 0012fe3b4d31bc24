# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# The cable between two guests: a unix socket on which node 1 listens. It leads
# nowhere else. Part of scripts/vm.

# Node 1 may have a kernel and a module to build first.
LINK_SECS=1800
SOCKET_PATH_MAX=107

link_arguments=()

check_link_options()
{
	[[ $link$node ]] || return 0
	[[ $link && $node ]] || usage_error "--link and --node go together"
	[[ $node == [12] ]] || usage_error "--node takes 1 or 2, not '$node'"
	(($(printf %s "$link" | wc -c) <= SOCKET_PATH_MAX)) ||
		usage_error "--link: a socket's path has at most $SOCKET_PATH_MAX bytes: '$link'"
	# QEMU would delete whatever is there.
	[[ ! -e $link || -S $link ]] || usage_error "--link: '$link' exists and is not a socket"
	[[ -d ${link%/*}/ ]] || usage_error "--link: there is no directory '${link%/*}'"
}

# QEMU tries to connect only once.
await_node_1()
{
	local start=$SECONDS told=false

	until [[ -S $link ]]; do
		((SECONDS - start < LINK_SECS)) || die "node 1 did not create $link in $LINK_SECS s"
		if ! $told && ((SECONDS - start > 5)); then
			say "waiting for node 1 to create $link"
			told=true
		fi
		sleep 0.2
	done
}

prepare_link()
{
	local server=off

	[[ $link ]] || return 0
	if ((node == 1)); then server=on; else await_node_1; fi
	link_arguments=(
		-netdev "stream,id=link,server=$server,addr.type=unix,addr.path=${link//,/,,}"
		-device "$nic,netdev=link,mac=02:00:00:00:00:0$node")
}

remove_link()
{
	[[ $node != 1 || ! -S $link ]] || rm -f "$link"
}
