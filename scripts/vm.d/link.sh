# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# The cables between guests: a unix socket for each other node, on which node 1
# listens. They lead nowhere else. Part of scripts/vm.

# Node 1 may have a kernel and a module to build first.
LINK_SECS=1800
SOCKET_PATH_MAX=107

link_arguments=()
sockets=() # by the node that connects to it

check_link_options()
{
	local n socket

	[[ $link$node$nodes ]] || return 0
	[[ $link && $node ]] || usage_error "--link and --node go together, and --nodes needs both"
	[[ ${nodes:=2} == [2-9] ]] || usage_error "--nodes takes 2 to 9, not '$nodes'"
	[[ $node == [1-$nodes] ]] || usage_error "--node takes 1 to $nodes, not '$node'"
	[[ -d ${link%/*}/ ]] || usage_error "--link: there is no directory '${link%/*}'"

	sockets[2]=$link
	for ((n = 3; n <= nodes; n++)); do
		sockets[n]=$link.$n
	done
	for socket in "${sockets[@]}"; do
		(($(printf %s "$socket" | wc -c) <= SOCKET_PATH_MAX)) ||
			usage_error "--link: a socket's path has at most $SOCKET_PATH_MAX bytes: '$socket'"
		# QEMU would delete whatever is there.
		[[ ! -e $socket || -S $socket ]] ||
			usage_error "--link: '$socket' exists and is not a socket"
	done
}

# QEMU tries to connect only once.
await_node_1()
{
	local socket=${sockets[node]} start=$SECONDS told=false

	until [[ -S $socket ]]; do
		((SECONDS - start < LINK_SECS)) || die "node 1 did not create $socket in $LINK_SECS s"
		if ! $told && ((SECONDS - start > 5)); then
			say "waiting for node 1 to create $socket"
			told=true
		fi
		sleep 0.2
	done
}

# add_cable ID SERVER NODE
add_cable()
{
	link_arguments+=(-netdev "stream,id=$1,server=$2,addr.type=unix,addr.path=${sockets[$3]//,/,,}")
}

# The hub is in node 1's QEMU, so that guest's kernel has no part in the others' traffic.
add_hub()
{
	local n

	for n in "${!sockets[@]}"; do
		add_cable "cable$n" on "$n"
		link_arguments+=(-netdev "hubport,id=port$n,hubid=0,netdev=cable$n")
	done
	link_arguments+=(-netdev "hubport,id=link,hubid=0")
}

prepare_link()
{
	[[ $link ]] || return 0
	if ((node > 1)); then
		await_node_1
		add_cable link off "$node"
	elif ((nodes == 2)); then
		add_cable link on 2
	else
		add_hub
	fi
	link_arguments+=(-device "$nic,netdev=link,mac=02:00:00:00:00:0$node")
}

remove_link()
{
	local socket

	[[ $node == 1 ]] || return 0
	for socket in "${sockets[@]}"; do
		[[ ! -S $socket ]] || rm -f "$socket"
	done
}
