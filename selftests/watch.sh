#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kcmping watch. With --slow, this instead measures how closely it times outages, which needs an
# idle machine, and its memory over 10,000 reconnections.

# shellcheck source=selftests/lib/packets.sh
source "${0%/*}/lib/packets.sh"
# shellcheck source=selftests/lib/system.sh
source "$HERE/lib/system.sh"

ACROSS=(-I "$CLIENT" "$SERVER")
SYSCTL=/proc/sys/net/ipv4

# watch ARG...: in the background, with the name service of private_names if there is one
watch()
{
	# shellcheck disable=SC2016 # for the inner shell
	local mounts='for f in "$0"/*; do mount --bind "$f" "/etc/${f##*/}"; done; exec "$@"' under=()

	[[ ! ${NAMES-} ]] || under=(unshare -m bash -c "$mounts" "$NAMES")
	: >"$TMP/events"
	"${under[@]}" kcmping watch --json "$@" >>"$TMP/events" &
	WATCH=$!
	at_exit end_watch "$WATCH"
}

# A watch that was killed would leave its jobs to the next case.
end_watch()
{
	has_exited "$1" && return
	kill -TERM "$1" && kill -CONT "$1"
	(await has_exited "$1") || reap "$1"
	grep -v '"event":"sample"' "$TMP/events" | cut -d , -f 3- | tail -n 8
}

# private_names LINE...: of /etc/hosts. There is no name server.
private_names()
{
	NAMES=$TMP/names
	mkdir -p "$NAMES"
	echo 'hosts: files' >"$NAMES/nsswitch.conf"
	printf '%s\n' "$@" >"$NAMES/hosts"
}

# seen COUNT EVENT [REGEX]: at least that many such lines
seen()
{
	pause 0.1
	(($(grep -c "\"event\":\"$2\".*${3-}" "$TMP/events" || true) >= $1))
}

# is_up COUNT: that many watchers have spoken, and each last said up
is_up()
{
	local line
	local -A state=()

	pause 0.1
	while read -r line; do
		[[ $line =~ \"event\":\"([a-z]+)\".*\"peer\":\"([^\"]*)\".*\"cm\":\"([a-z_]+)\" ]] &&
			state[${BASH_REMATCH[*]:2}]=${BASH_REMATCH[1]}
	done < <(grep -E '"event":"(up|down)"' "$TMP/events" || true)
	[[ ${#state[@]} == "$1" && ${state[*]} != *down* ]]
}

# ends STATUS: wait for the watch, and sort its lines by event for json
ends()
{
	local status=0

	await has_exited "$WATCH"
	wait "$WATCH" || status=$?
	jq -cs 'if all(.schema == 1 and .command == "watch" and .event and .time and .peer and .cm)
		then group_by(.event) | map({(.[0].event): .}) | add
		else error("a line is no event") end' "$TMP/events" >"$TMP/out"
	OUT=$(grep -v '"event":"sample"' "$TMP/events" | tail -n 20)
	expect "the status after $OUT" "$status" "$1"
}

interrupt()
{
	kill -INT "$WATCH"
	ends "$1"
}

pause()
{
	read -r -t "$1" -u "$NEVER" || true
}

# Starting nft takes longer than the times to be checked, so a sysctl cuts each path. An end of
# the veth pair drops all that arrives, ARP included, unless it accepts local sources.
choose_path()
{
	PATH_ARGS=("${ACROSS[@]}" --cm both) WATCHERS=2 CUT=0 WHOLE=1
	case $1 in
	out) SWITCH=$SYSCTL/conf/veth1/accept_local ;;
	back) SWITCH=$SYSCTL/conf/veth0/accept_local ;;
	iwarp)
		PATH_ARGS=("$IWARP") WATCHERS=1 SWITCH=$SYSCTL/ip_default_ttl CUT=33
		WHOLE=$(<"$SWITCH")
		rule cut "ip ttl $CUT" drop
		filter
		;;
	esac
	at_exit set_file "$SWITCH" "$WHOLE"
}

# blackout COMMAND...: cut the path while it runs. That lasted from LEAST to MOST nanoseconds.
blackout()
{
	local times=("${EPOCHREALTIME/./}")

	set_file "$SWITCH" "$CUT"
	times+=("${EPOCHREALTIME/./}")
	"$@"
	times+=("${EPOCHREALTIME/./}")
	set_file "$SWITCH" "$WHOLE"
	times+=("${EPOCHREALTIME/./}")
	LEAST=$(((times[2] - times[1]) * 1000)) MOST=$(((times[3] - times[0]) * 1000))
}

# Each watcher's last outage is the blackout.
timed_the_blackout()
{
	json "[.up | group_by(.cm)[] | last | select(.outage_ns + .uncertainty_ns >= $LEAST and
	       .outage_ns - .uncertainty_ns <= $MOST)] | length == $WATCHERS"
}

# A lookup then has to ask, and the kernel asks again after that many milliseconds.
forget_neighbour()
{
	local timer=$SYSCTL/neigh/veth0/retrans_time_ms

	at_exit set_file "$timer" "$(<"$timer")"
	set_file "$timer" "$1"
	ip neighbour delete "$SERVER" dev veth0
}

# The last argument, from patiently, is not needed: a host that is frozen for long is down.
a_busy_host_raises_no_alarm()
{
	serve_both
	for _ in 1 2; do
		background bash -c 'while :; do :; done'
	done
	watch "${ACROSS[@]}" --cm both -i 10ms
	await seen 300 sample
	interrupt 0
	json '(.up | length == 2 and all(has("outage_ns") | not)) and .down == null and .stall == null'
	json '(.sample | length) == ([.summary[].answered] | add) and all(.summary[];
	      .ok and .availability_ppm == 1000000 and .loss_ppm == 0 and
	      (.rtt_ns | 0 < .min and .min <= .p50 and .p50 <= .p99 and .p99 <= .max))'
}

stay_down()
{
	await seen "$WATCHERS" down '"reason":"timeout"'
	for _ in {1..8}; do
		pause 0.25
		holds "$(<"$STATUS/live/connections") <= $WATCHERS * 100"
	done
}

an_outage_is_timed()
{
	serve_both
	choose_path "$1"
	watch "${PATH_ARGS[@]}" -i 10ms
	await is_up "$WATCHERS"
	blackout stay_down
	await is_up "$WATCHERS"
	interrupt 1
	timed_the_blackout
	json 'all(.summary[]; .up and .lost >= 100 and .availability_ppm < 1000000)'
}

lose_the_neighbour()
{
	forget_neighbour 1000000
	stay_down
}

an_outage_does_not_wait_for_arp()
{
	owns_network
	serve_both
	choose_path out
	watch "${PATH_ARGS[@]}" -i 10ms
	await is_up 2
	blackout lose_the_neighbour
	await is_up 2
	interrupt 1
	timed_the_blackout
}

a_lost_packet_is_a_stall()
{
	serve rdma_cm
	watch "${ACROSS[@]}" -i 10ms
	await is_up 1
	rule lost "$RC ip daddr $SERVER $OPCODE 4 numgen inc mod 200 0" drop
	filter
	await seen 1 stall
	interrupt 0
	json 'all(.stall[]; .stall_ns >= 150e6)'
	json '.summary[0] | .stalls > 0 and .outages == 0 and .rtt_ns.max >= 150e6'
}

servers_come_and_go()
{
	watch "${ACROSS[@]}" --cm both -i 50ms
	await seen 2 down no_listener
	serve_both
	await is_up 2
	put rdma_cm run=0
	# A slow stop leaves its listener to the reaper.
	await has_live 0 leftovers
	put rdma_cm run=1
	await seen 1 up peer_gone
	put ib_cm run=0
	await seen 2 down peer_gone
	interrupt 1
	json '[.summary[] | [.cm, .up, .outages >= 2, .error.reason]] ==
	      [["rdma_cm", true, true, "peer_gone"], ["ib_cm", false, true, "peer_gone"]]'
}

devices_come_and_go()
{
	local device downs=0

	owns_network
	serve_both
	watch "${ACROSS[@]}" --cm both -i 50ms
	for device in rxe0 rxe1; do
		await is_up 2
		delete_link "$device"
		await seen $((downs += 2)) down
		"$HERE/net-setup.sh"
	done
	await is_up 2
	interrupt 1
	json 'any(.down[]; .reason == "device_removed")'
}

a_name_is_followed()
{
	serve rdma_cm
	add_addresses 1 192.0.2.77
	private_names
	watch -I "$CLIENT" node -i 50ms
	await seen 1 down unknown_host
	private_names "192.0.2.77 node"
	await seen 1 up '"address":"192.0.2.77"'

	rule moved "ip daddr 192.0.2.77" drop
	filter
	await seen 2 down
	private_names "$SERVER node"
	await seen 1 up "\"address\":\"$SERVER\""
	interrupt 1
}

# Besides them, one host is dead and the lookup of another never ends.
a_hundred_hosts()
{
	serve rdma_cm
	private_names "$SERVER $(echo node{1..100})"
	echo 'hosts: files dns' >"$NAMES/nsswitch.conf"
	printf 'nameserver 127.0.0.1\noptions timeout:30 attempts:5\n' >"$NAMES/resolv.conf"
	rule lookups 'udp dport 53' drop
	filter
	watch -I "$CLIENT" unanswered 192.0.2.99 node{1..100}
	await seen 300 sample
	await is_up_but_for_the_dead
	interrupt 1
	json '[.summary[] | select(.answered > 0)] | length == 100'
	json '.summary[:2] | map([.up, .availability_ppm]) == [[null, null], [false, 0]]'
}

is_up_but_for_the_dead()
{
	seen 1 down 192.0.2.99 &&
		(($(grep '"event":"up"' "$TMP/events" | grep -o '"node[0-9]*"' | sort -u | wc -l) == 100))
}

# A job takes settings between two attempts.
plant_damage()
{
	local dir

	for dir in "$JOBS"/watch*; do
		set_file "$dir/fault" corrupt 2>/dev/null || return
	done
}

damaged_data_gives_status_3()
{
	watch "${ACROSS[@]}" -i 200ms
	await seen 1 down
	await plant_damage
	serve rdma_cm
	await seen 1 down corrupt
	interrupt 3
	json '.summary[0] | .corrupt > 0 and .error.reason == "corrupt"'
}

an_outage_at_the_very_end_counts()
{
	local pings=$((${1%.*} + 1))

	serve rdma_cm
	choose_path out
	watch "${ACROSS[@]}" -i 1 -t "$pings.2"
	await seen "$pings" sample
	set_file "$SWITCH" "$CUT"
	ends 1
	json '.summary[0].up == false'
}

stop_ends_it()
{
	local dirs

	serve rdma_cm
	watch "${ACROSS[@]}"
	await is_up 1
	dirs=("$JOBS"/watch*)
	kcmping stop "${dirs[@]##*/}"
	ends 130
	json '.summary[0] | .error.reason == "cancelled" and .answered > 0'

	private_names
	watch nowhere
	await seen 1 down
	kcmping stop --all
	ends 1
}

a_suspended_watch_blames_nobody()
{
	local dirs

	serve rdma_cm
	watch "${ACROSS[@]}" -i 100ms
	await is_up 1
	kill -STOP "$WATCH"
	dirs=("$JOBS"/watch*)
	await grep -qs lease_expired "${dirs[@]/%//result/reason}"
	await has_live 0 connections
	kill -CONT "$WATCH"
	await has_live 2 connections
	interrupt 0
}

it_prints_text()
{
	serve rdma_cm
	tool 1 watch -I "$CLIENT" "$SERVER" "$SERVER:9" -i 100ms -t "$1"
	expect output "$OUT" "*:??.??? $SERVER rdma_cm up"$'\n'"*available   100% of *p99 *"
	expect output "$OUT" "* $SERVER:9 rdma_cm down: *(no_listener)*available   0% of *still down*"
	tool 0 watch "$IWARP" --cm both -q -t "$1"
	expect output "$OUT" "note: not watching $IWARP over ib_cm: *"$'\n\n'"$IWARP over rdma_cm*"
}

mistakes_are_refused()
{
	tool 2 watch "$SERVER" -i 0
	expect error "$ERR" '*at least 1ms*'
	tool 2 watch "$SERVER" -s 2M
	expect error "$ERR" '*--size*'
	tool 2 watch "$SERVER" --textfile "$TMP"
	expect error "$ERR" '*regular file*'
	tool 1 watch "$SERVER" --textfile "$TMP/none/kcmping.prom"
	expect output "$OUT$ERR" 'kcmping: cannot write *'
	tool 4 watch "$IWARP" --cm ib_cm --json
	json '.event == "summary" and .error.reason == "unsupported"'
}

# scrapes PATTERN
scrapes()
{
	local http

	{ exec {http}<>/dev/tcp/127.0.0.1/9100; } 2>/dev/null || return
	printf 'GET /metrics HTTP/1.0\r\n\r\n' >&"$http"
	PAGE=$(cat <&"$http")
	exec {http}>&-
	[[ $PAGE == *"$1"* ]]
}

the_exporter_serves_the_textfile()
{
	local dir odd=$'a"b\\c\xff'

	type -P promtool prometheus-node-exporter >/dev/null ||
		skip "needs promtool and prometheus-node-exporter"
	dir=$(mktemp -d)
	at_exit rm -r "$dir"
	chmod 755 "$dir"
	cp "$(type -P prometheus-node-exporter)" "$dir/exporter"
	ip link add "$odd" type dummy
	at_exit ip link delete "$odd"
	background setpriv --reuid 65534 --regid 65534 --clear-groups "$dir/exporter" \
		--web.listen-address 127.0.0.1:9100 --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory "$dir"

	serve rdma_cm
	umask 077
	watch "$IWARP" "$IWARP" "fe80::1%$odd" --textfile "$dir/kcmping.prom"
	await scrapes "kcmping_watch_up{cm=\"rdma_cm\",peer=\"$IWARP\"} 1"
	await scrapes 'kcmping_watch_up{cm="rdma_cm",peer="fe80::1%a\"b\\c\\xff"} 0'
	expect page "$PAGE" '*node_textfile_scrape_error 0*'
	promtool check metrics <"$dir/kcmping.prom"

	interrupt 1
	expect files "$(ls -A "$dir")" $'exporter\nkcmping.prom'
	scrapes kcmping_watch_outages_total
	[[ $PAGE != *'kcmping_watch_up{'* ]] || fail "a watch that has ended says who is up"
}

blackout_without_arp()
{
	forget_neighbour 1000
	pause "$1"
}

# outages_are_timed_to_100_ms PATH pause|blackout_without_arp SECONDS...
outages_are_timed_to_100_ms()
{
	local seconds ups error missed=0

	owns_network
	serve_both
	choose_path "$1"
	for seconds in "${@:3}"; do
		watch "${PATH_ARGS[@]}" -i 10ms
		await seen 200 sample
		blackout "$2" "$seconds"
		await seen "$WATCHERS" up outage_ns
		interrupt 1
		ups='[.up[] | select(.outage_ns)]'
		jq -r "${ups}[] | \"# $1 $2 \(.cm): $((MOST / 1000000)) ms, error \((.outage_ns - $MOST) / 1e6 |
			round) ms, uncertainty \(.uncertainty_ns / 1e6 | round) ms\"" "$TMP/out" >&"$REPORT"
		timed_the_blackout
		error="[.outage_ns - $LEAST, $MOST - .outage_ns] | max"
		(json "$ups | length == $WATCHERS and all($error <= 100e6)") || missed=1
		[[ $2 == pause ]] || "$HERE/net-setup.sh"
	done
	holds "!$missed"
}

has_clients()
{
	record "$1" snapshot
	((${R[clients.active]} >= $2))
}

# Sets KIB to the watch's own memory, and the kernel's that cannot be reclaimed.
measure_memory()
{
	local key value

	declare -gA KIB=([kernel]=0)
	pause 1
	while read -r key value _; do
		[[ $key != RssAnon: ]] || KIB[tool]=$value
		[[ $key != @(SUnreclaim|VmallocUsed): ]] || ((KIB[kernel] += value))
	done < <(cat "/proc/$WATCH/status" /proc/meminfo)
	echo "# after $1 reconnections: tool ${KIB[tool]} KiB, kernel ${KIB[kernel]} KiB" >&"$REPORT"
}

memory_is_flat_over_10000_reconnections()
{
	local round tool kernel huge=/sys/kernel/mm/transparent_hugepage/enabled

	# Huge pages would move the tool's figure in steps of 2 MiB.
	if [[ -f $huge && $(<"$huge") =~ \[(.*)\] ]]; then
		at_exit set_file "$huge" "${BASH_REMATCH[1]}"
		set_file "$huge" never
	fi
	serve_both "address=$SERVER"
	private_names "$SERVER $(echo node{1..10})"
	watch -I veth0 node{1..10} --cm both -i 200ms -q
	for round in {1..550}; do
		put rdma_cm run=0 run=1
		put ib_cm run=0 run=1
		await has_clients rdma_cm 10
		await has_clients ib_cm 10
		pause 0.1
		((round % 25)) || measure_memory $((round * 20))
		((round != 50)) || tool=${KIB[tool]} kernel=${KIB[kernel]}
	done
	interrupt 1
	jq -r '"# outages: \([.summary[].outages] | add)"' "$TMP/out" >&"$REPORT"
	json '[.summary[].outages] | add >= 10000'
	holds "${KIB[tool]} - tool < 256 && ${KIB[kernel]} - kernel < 2048"
}

if [[ ${1-} == --slow ]]; then
	exec {REPORT}>&1
	run_cases \
		'outages_are_timed_to_100_ms '{out,back,iwarp}' pause 0.3 1.3 20' \
		'outages_are_timed_to_100_ms out blackout_without_arp 1.3 5.6' \
		memory_is_flat_over_10000_reconnections
fi

cases=(servers_come_and_go
       devices_come_and_go
       damaged_data_gives_status_3
       'patiently stop_ends_it'
       mistakes_are_refused)

# Emulated and under lockdep, a ping takes up to half a second, which is too long for these.
[[ -e /proc/lockdep ]] || cases+=(
	'patiently a_busy_host_raises_no_alarm'
	'patiently an_outage_is_timed '{out,back,iwarp}
	'patiently an_outage_does_not_wait_for_arp'
	'patiently a_lost_packet_is_a_stall'
	'patiently an_outage_at_the_very_end_counts'
	'patiently a_suspended_watch_blames_nobody'
	'patiently it_prints_text'
	a_name_is_followed
	a_hundred_hosts
	the_exporter_serves_the_textfile)

run_cases "${cases[@]}"
