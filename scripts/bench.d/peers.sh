#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# shellcheck disable=SC2034 # parts.sh reads them
#
# Debian's tools, each run once against a server of its own.

PEER_PORT=7400

peer_listens()
{
	[[ $(rdma resource show cm_id) == *LISTEN*":$PEER_PORT "* ]] ||
		[[ $(ss -Hltn "sport = $PEER_PORT") ]]
}

# with_server SERVER_COMMAND...: start it, on a port that nothing lingers on
with_server()
{
	local deadline=$((SECONDS + 30))

	"$@" -p "$PEER_PORT" >"$TMP/server" 2>&1 &
	PEER_PID=$!
	until peer_listens; do
		((SECONDS < deadline)) || die "$1 did not listen: $(<"$TMP/server")"
	done
}

end_server()
{
	kill "$PEER_PID" 2>/dev/null || true
	wait "$PEER_PID" 2>/dev/null || true
	((++PEER_PORT))
}

# perftest_client PROGRAM ARG...: sets ROW to the columns of its result
perftest_client()
{
	local line

	timeout 120 "$@" -F -p "$PEER_PORT" "$HOST" >"$TMP/client" 2>&1 ||
		die "$* failed: $(<"$TMP/client")"
	end_server

	ROW=()
	while read -r line; do
		[[ $line != [0-9]* ]] || read -ra ROW <<<"$line"
	done <"$TMP/client"
	((${#ROW[@]})) || die "$* printed no result: $(<"$TMP/client")"
}

# By way of rdma_cm, so that the route is kcmping's. To cross the veth pair it is given the
# devices instead, whose second GIDs are their IPv4 addresses.
perftest()
{
	local server=(-R) client=(-R)

	[[ $DEVICE != veth ]] || server=(-d rxe1 -x 1) client=(-d rxe0 -x 1)
	with_server "$@" -F "${server[@]}"
	perftest_client "$@" "${client[@]}"
}

# perftest_rate PROGRAM SIZE COUNT DEPTH ARG...: sets VALUE to messages per second
perftest_rate()
{
	perftest "$1" -N -s "$2" -n "$3" -t "$4" "${@:5}"
	VALUE="${ROW[4]} * 1e6"
}

# best_settings PROGRAM SIZE COUNT: sets BEST to the fastest of perftest's own tunings
best_settings()
{
	local settings value rates fastest=0 candidates=('-l 1 -Q 1' '-l 1 -Q 32' '-l 8 -Q 8'
		'-l 32 -Q 32' '-l 64 -Q 64')

	[[ $2 != 64 ]] || candidates=("${candidates[@]/%/ -I 64}")
	for settings in "${candidates[@]}"; do
		rates=0
		for _ in 1 2; do
			# shellcheck disable=SC2086 # several options
			perftest_rate "$@" "$DEPTH" $settings
			value=${ROW[4]/./}
			rates=$((rates + 10#$value))
		done
		((rates <= fastest)) || fastest=$rates BEST=$settings
	done
	say "$DEVICE: $1 -s $2 does best with $BEST"
}

# rping_time COUNT: sets MICROSECONDS
rping_time()
{
	local start

	with_server rping -s -a "$HOST"
	start=${EPOCHREALTIME/./}
	timeout 120 rping -c -V "${FROM[@]}" -a "$HOST" -p "$PEER_PORT" -C "$1" &>"$TMP/client" ||
		die "rping failed: $(<"$TMP/client")"
	MICROSECONDS=$((${EPOCHREALTIME/./} - start))
	end_server
}

# rping does not time itself, so a run of one ping is taken off for its start and end.
rping_rate()
{
	local overhead

	rping_time 1
	overhead=$MICROSECONDS
	rping_time $(($1 + 1))
	VALUE="$1 * 1e6 / ($MICROSECONDS - $overhead)"
}

# A whole cycle is the sum of cmtime's steps, through which all connections go together.
cmtime_rate()
{
	local step total rest sum=0

	with_server cmtime -b "$HOST" -c "$1"
	timeout 120 cmtime "${FROM[@]/#-I/-b}" -s "$HOST" -p "$PEER_PORT" -c "$1" &>"$TMP/client" ||
		die "cmtime failed: $(<"$TMP/client")"
	end_server

	while IFS=: read -r step rest; do
		read -r total _ <<<"$rest"
		[[ -z $step || -z $total ]] || sum+=" + $total"
	done <"$TMP/client"
	VALUE="$1 * 1e3 / ($sum)"
}
