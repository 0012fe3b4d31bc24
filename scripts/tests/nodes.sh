# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For tests in two linked guests. Node 2 runs the cases, and node 1 the commands that it sends.

[[ -f /run/vm/job ]] || { echo "$0 runs only in a guest" >&2 && exit 2; }

# shellcheck source=selftests/lib/common.sh
source "${BASH_SOURCE[0]%/*}/../../selftests/lib/common.sh"

COMMAND_PORT=2222
END='@ status '

# name_nodes NAME_1 NAME_2
name_nodes()
{
	declare -gA ADDRESS=([$1]=198.18.0.1 [$2]=198.18.0.2) OTHER=([$1]=$2 [$2]=$1)
	REMOTE=$1
}

# Run each line of standard input, and follow its output with its status.
obey()
{
	local line

	TMP=$(mktemp -d)
	mkfifo "$TMP/never"
	exec {NEVER}<>"$TMP/never"
	while read -r line && [[ $line != quit ]]; do
		(set -e; eval "$line") 2>&1 </dev/null
		echo "$END$?"
	done
}

# on NODE COMMAND...
on()
{
	local line

	echo "$*"
	if [[ $1 != "$REMOTE" ]]; then
		"${@:2}"
		return
	fi
	shift
	echo "${*@Q}" >&"$NODE_1"
	while read -r -u "$NODE_1" line && [[ $line != "$END"* ]]; do
		echo "$line"
	done
	[[ $line == "${END}0" ]] || fail "that failed on the $REMOTE node"
}

# The functions down to roles() run on either node.

# anew JOB KEY=VALUE...
anew()
{
	remove "$1"
	mkdir "$JOBS/$1"
	put "$@" run=1
}

client_has()
{
	finish cli
	has "$@"
}

record_has()
{
	served srv "$1"
	has "${@:2}"
}

clear_up()
{
	remove cli
	remove srv
	await nothing_is_live
}

# An interface has one RDMA device at a time, or rdma_cm would always pick the first.
use_siw()
{
	[[ ! -e /sys/class/infiniband/siw2 ]] || return 0
	rdma link delete rxe2
	rdma link add siw2 type siw netdev eth0
}

# roles TRANSPORT CLIENT: start a server on the other node
roles()
{
	local node

	CM=${1/iwarp/rdma_cm} FROM=$2 TO=${OTHER[$2]} TRANSPORT=${FABRIC-roce_v2}
	for node in "$FROM" "$TO"; do
		at_exit eval "(on $node clear_up)"
		[[ $1 != iwarp ]] || on "$node" use_siw
	done
	[[ $1 != iwarp ]] || TRANSPORT=iwarp
	server
}

# shellcheck disable=SC2120 # its settings are optional
server()
{
	on "$TO" anew srv role=server "cm=$CM" "$@"
	RECORDS=0
}

# rxe fails a registration that it retransmits, which a slow host must not make it do.
client()
{
	on "$FROM" anew cli "cm=$CM" "source=${ADDRESS[$FROM]}" "address=${ADDRESS[$TO]}" \
		ack_timeout=23 "$@"
}

# recorded KEY=PATTERN...: of the server's next record
recorded()
{
	on "$TO" record_has $((RECORDS++)) "peer.address=${ADDRESS[$FROM]}" "$@"
}

# moves OPS TO_SERVER TO_CLIENT KEY=VALUE...: both ends pass, and count those operations and bytes
moves()
{
	local both=(state=passed "ops=$1" "peer_cm=$CM")

	client "${@:4}"
	on "$FROM" client_has "${both[@]}" "tx_bytes=$2" "rx_bytes=$3" "transport=$TRANSPORT" warning=
	recorded "${both[@]}" "rx_bytes=$2" "tx_bytes=$3"
}

damage_fails_both_ends()
{
	local damage=(state=failed error.reason=corrupt error.corrupt.op=2)

	roles "$@"
	client workload=bw op=write size=600 count=4 warmup=0 verify=1 fault=corrupt fault_at=2
	on "$FROM" client_has "${damage[@]}" error.side=peer
	recorded "${damage[@]}" error.side=local

	client workload=ping count=4 fault=corrupt fault_at=2
	on "$FROM" client_has "${damage[@]}" error.side=local
	recorded "${damage[@]}" error.side=peer
}

reach_node_1()
{
	local deadline=$((SECONDS + 300))

	until exec {NODE_1}<>"/dev/tcp/${ADDRESS[$REMOTE]}/$COMMAND_PORT"; do
		((SECONDS < deadline)) || return
		sleep 0.2
	done
} 2>/dev/null

# The script must call obey when that is its argument.
await_node_2()
{
	exec busybox nc -l -p $COMMAND_PORT -e "$0" obey
}

# lead CASE...
lead()
{
	local status

	reach_node_1 || fail "node 1 does not answer"
	(run_cases "$@")
	status=$?
	# Wait until node 1 has heard, since it would not notice this guest powering off.
	echo quit >&"$NODE_1"
	read -r -t 30 -u "$NODE_1"
	return $status
}
