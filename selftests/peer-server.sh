#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A server that misbehaves. The client says what it did, and can run again.

# shellcheck source=selftests/lib/peer.sh
source "${0%/*}/lib/peer.sh"
# shellcheck source=selftests/lib/features.sh
source "$HERE/lib/features.sh"

NO_PING='00*16'

# A new line with a forged key, an escape sequence, a quote, a backslash, a format,
# a high byte and a marker: 31 bytes, and how they must be shown.
HOSTILE=0a7374617465201b5b324a225c2573256effc29b0d7f4d41524b4d41524b21
SANITIZED='\?state \?\[2J\?\?%s%n\?\?\?\?\?MARKMARK!'

# accepted KEY=VALUE...: with a good reply, for the size of 64
accepted()
{
	called "$@"
	reply 64 1
	peer accept "$GRANTED"
}

# opened KEY=VALUE...: a bw test, past both SETUPs; the client is aimed at our buffer
opened()
{
	accepted workload=bw "$@"
	hear setup
	peer share ''
	tell setup "$ANSWER"
}

# acknowledge STAGE: the client's MARKs, up to the one that ends it
acknowledge()
{
	until hear mark && ((16#${ANSWER:2:2} == $1)); do
		tell message mark_ack $(($1 - 1))
	done
	tell message mark_ack "$1"
}

# Play a bw test of one WRITE honestly, up to where the report is due.
awaits_report()
{
	opened
	acknowledge 1
	acknowledge 2
	hear finish
}

replies_that_cannot_be_used()
{
	local grant

	as_server "$1"
	called
	peer accept "${MAGIC}0200 00*18"
	ended version 'the server speaks protocol version 2 and the client 1'

	for grant in '0 1' '4097 1' '0xffffffff 1' '512 1' '4096 0' '4096 2'; do
		called workload=bw size=4096
		# shellcheck disable=SC2086 # a segment and a window
		reply $grant
		peer accept "$GRANTED"
		ended protocol 'the server granted what was not asked for'
	done

	# InfiniBand pads a reply with zeroes.
	called
	peer accept "$HEADER"
	ended protocol "@(the server's reply is cut short|the server granted *)"
	RANDOM=1
	noise 196
	called workload=lat
	peer accept "$NOISE"
	ended protocol 'lat needs a kcmping server, *'
	a_good_server_is_reached
}

rejects_that_cannot_be_believed()
{
	local reason

	as_server "$1"
	for reason in ok cancelled device_removed corrupt unknown; do
		called
		reject "$reason" '6e6f 00*138'
		ended rejected 'the server refused: no'
	done
	called
	reject version '7632 00*138' "${MAGIC}"0200
	ended version 'the server refused: v2'

	RANDOM=1
	noise 148
	called
	peer reject "$NOISE"
	ended rejected '* rejected the request'
	called
	peer reject "$HEADER"
	ended rejected
	a_good_server_is_reached
}

# is_sanitized BEFORE PADDING: the hostile text is on one line, between those
is_sanitized()
{
	local padding

	printf -v padding "%$2s" ''
	has "error.message=$1$SANITIZED${padding// /x}" state=failed error.side=peer
	expect result/message "$(<"$JOBS/cli/result/message")" "$1$SANITIZED${padding// /x}"
}

# Neither text ends in a NUL.
its_messages_stay_text()
{
	as_server "$1"
	called
	reject busy "$HOSTILE 78*109"
	ended busy
	is_sanitized 'the server refused: ' 109

	opened
	tell report 0 limit "$HOSTILE 78*129"
	ended limit
	is_sanitized 'the server reports: ' 129
	[[ $(dmesg) != *MARKMARK* ]] || fail "the peer's text is in the kernel's log"
}

its_messages_stay_text_in_the_tool()
{
	local status=0

	as_server rdma_cm
	kcmping ping "$TO" -I "$FROM" -p "$PEER_PORT" -c 1 --json >"$TMP/out" &
	at_exit reap $!
	peer request
	reject busy "$HOSTILE 78*109"
	wait $! || status=$?
	OUT=$(<"$TMP/out")
	expect "exit status" "$status" 1
	json '.runs[0].error | .reason == "busy" and (.message | test("^[ -~]*MARKMARK!x{109}$"))'
}

messages_out_of_turn()
{
	local type

	as_server "$1"
	accepted
	peer receive
	peer send '00*17'
	ended protocol '* out of turn (17 bytes, type 0)'
	accepted workload=bw
	hear setup
	tell message setup
	ended protocol '* out of turn (24 bytes, type 1)'

	for type in start credit grant mark finish unknown; do
		opened
		tell message "$type"
		ended protocol "* out of turn (24 bytes, type ${TYPE[$type]})"
	done
	opened
	tell message mark_ack 2
	ended protocol "* out of turn (24 bytes, type ${TYPE[mark_ack]})"
	opened
	tell report 1 ok
	ended protocol "* out of turn (472 bytes, type ${TYPE[report]})"
	a_good_server_is_reached
}

reports_that_cannot_be_believed()
{
	as_server "$1"
	awaits_report
	tell report 1 ok
	answers closed receive
	peer close
	finish cli
	has state=passed peer_ops=1

	awaits_report
	tell report 2 ok
	ended protocol 'the server counted 2 operations, and the client 1'
	awaits_report
	tell message report
	ended protocol "the server's report is cut short"
	awaits_report
	tell report 1 cancelled
	ended peer_gone 'the server reports: '
}

its_counters_stay_names_and_numbers()
{
	as_server "$1"
	called workload=reg
	reply 64 1 "$PARTS"
	peer accept "$GRANTED"
	hear finish
	message counters
	peer send "$MESSAGE 03010002 00*4 $HOSTILE 00 $HOSTILE 00 00*7 05 00*400"
	tell report 0 ok
	answers closed receive
	peer close
	finish cli
	has state=passed "peer_device=$SANITIZED" counted.peer.omitted=2 rnr_timer= \
		peer_counters._state___2J___s_n_____MARKMARK_=5
}

data_and_keys_that_are_wrong()
{
	local source past

	! rxe_is_old || skip "this rxe sends no NAK for a wrong key"
	as_server "$1"
	accepted
	peer receive
	peer send "$NO_PING"
	peer receive
	peer send "$NO_PING"
	hear damage
	tell report 0 corrupt
	ended corrupt 'ping 0 is damaged at offset 0: *'

	accepted workload=bw op=read
	hear setup
	tell setup "$NOWHERE"
	acknowledge 1
	ended '@(completion|peer_gone)'

	accepted
	peer receive
	source=${ANSWER:0:24}
	answers '72\*1 64\*1 6d\*1 61\*1 * 00\*1' read "$source" 64
	printf -v past %016x%s $((16#${source:0:16} + 64)) "${source:16}"
	answers 'failed ee\*1' read "$past" 1
	ended '@(completion|peer_gone)'
	a_good_server_is_reached
}

# Take an advertisement; sets REGION.
lent()
{
	peer receive
	REGION=${ANSWER:0:24}
}

a_per_io_key_is_new_for_each_ping_and_dies_with_it()
{
	local first text

	as_server "$1"
	accepted reg=per-io count=2
	lent
	first=$REGION
	peer read "$REGION" 64
	text=$ANSWER
	peer send "$NO_PING"
	lent
	answers ok write "$REGION" "$text"
	peer send "$NO_PING"

	lent
	[[ ${REGION:16} != "${first:16}" ]] || fail "the second ping has the first one's key"
	answers 'failed ee\*1' read "$first" 1
	ended '@(completion|peer_gone)'
	has ops=1
}

never_answers()
{
	as_server "$1"
	called "timeout=$2"
	ended timeout '* is silent: *'
	accepted
	ended timeout 'the server accepted and then never answered'
	a_good_server_is_reached
}

silence_before_and_after_accepting()
{
	patiently never_answers "$1"
}

exit_in_mid_transfer()
{
	as_server "$1"
	# A count is not paced, so it goes on although no MARK is answered.
	opened count=1000000000
	acknowledge 1
	await progressed cli
	reap "$PEER_PROCESS"
	finish cli
	# A process that exits can lose its memory before its connection.
	has state=failed 'error.reason=@(peer_gone|completion)' error.phase=transfer
	a_good_server_is_reached
}

add replies_that_cannot_be_used ib_cm iwarp
add rejects_that_cannot_be_believed rdma_cm
add its_messages_stay_text iwarp
add messages_out_of_turn ib_cm
add reports_that_cannot_be_believed rdma_cm
add its_counters_stay_names_and_numbers rdma_cm
add data_and_keys_that_are_wrong ib_cm
add a_per_io_key_is_new_for_each_ping_and_dies_with_it rdma_cm
add silence_before_and_after_accepting rdma_cm
add exit_in_mid_transfer iwarp
run_cases "${CASES[@]}" its_messages_stay_text_in_the_tool
