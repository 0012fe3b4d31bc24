#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The kcmping command: its exit statuses and output, and that it never leaves a
# job behind. What needs no kernel is tested in tools/tests.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"

# spawn NAME ARG...: kcmping in the background, where it starts with SIGINT ignored
spawn()
{
	declare -gA PID
	background kcmping "${@:2}" >"$TMP/$1.out" 2>"$TMP/$1.err"
	PID[$1]=$!
}

show_threads()
{
	local task

	for task in /proc/"$1"/task/*; do
		grep -E '^(State|ShdPnd)' "$task/status"
		head -n 8 "$task/stack"
	done
}

# ends NAME STATUS: as "tool", for a spawned command
ends()
{
	local status=0

	(await has_exited "${PID[$1]}") || fail "$1 did not end: $(show_threads "${PID[$1]}")"
	wait "${PID[$1]}" || status=$?
	OUT=$(<"$TMP/$1.out") ERR=$(<"$TMP/$1.err")
	echo "$OUT" >"$TMP/out"
	((status == $2)) || fail "$1: exit $status, not $2: $OUT$ERR"
}

# is_working NAME [CM]: the spawned client has completed an operation; sets JOB
is_working()
{
	local dirs=("$JOBS"/*-"${2:-rdma_cm}@${PID[$1]}".*)

	JOB=${dirs[0]##*/}
	[[ -d ${dirs[0]} ]] && progressed "$JOB"
}

# The tool's clients have an "@" in their names, and these tests' servers a "tool-".
no_jobs_are_left()
{
	local dir

	for dir in "$JOBS"/*@*.* "$JOBS"/tool-*; do
		[[ ! -d $dir ]] || fail "left behind: $dir"
	done
}

a_bad_value_is_named_with_its_range()
{
	serve_both
	tool 2 bw "$SERVER" -s 64:9M
	expect "a sweep's end" "$OUT$ERR" 'kcmping: -s/--size "64:9M": *1 to 8M*'
	tool 2 ping "$SERVER" -s 9M
	expect "ping's size" "$ERR" '*1 to 1M*'
	tool 2 ping "$SERVER" -c 1 --cm both -p 65535
	expect "PORT+1" "$OUT$ERR" "kcmping: -p/--port*65534*"
	tool 2 ping "$SERVER" --invalidate send
	expect contradiction "$ERR" "*--invalidate*--reg per-io*"
	tool 2 ping "$SERVER" --json -c $'\xff\033'
	json '.ok == false and .command == "ping" and .error.reason == "usage" and .runs == []'
	reads rdma_cm result/ops 0 || fail "a run started before the mistake was found"
	no_jobs_are_left
}

# mistake PATTERN ARG...
mistake()
{
	tool 2 "${@:2}"
	expect "${*:2}" "$OUT$ERR" "kcmping: $1"
}

the_module_finds_mistakes_before_any_run()
{
	local sizes

	serve rdma_cm
	mistake '-c/--count "ten": must be 0 to *' ping "$SERVER" -c ten
	mistake '--timeout "1k": * seconds*' ping "$SERVER" --timeout 1k
	mistake '--op "wirte": *send, write, read or atomic*' bw "$SERVER" --op wirte
	mistake '--reverse: does not go with --bidir?' bw "$SERVER" --bidir --reverse
	mistake '--pkey "1": needs --cm ib_cm?' ping "$SERVER" --pkey 1
	mistake '--service-id "1": needs --cm ib_cm?' serve --cm rdma_cm --service-id 1
	mistake '--dgid "x": *GID*' ping --dgid fe80::2 --dgid x -c 1
	mistake 'HOST "h:": the port must be 1 to 65535?' ping "$SERVER" h: -c 1
	mistake 'HOST "h:65535": *PORT+1?' ping "$SERVER" h:65535 -c 1 --cm both
	mistake '-p/--port "8k": *already names port 9000?' ping "$SERVER:9000" -p 8k
	mistake '*MIN must not be more than MAX?' lat "$SERVER" -s 1k:64
	for sizes in '64,' 64,,128 1:2:4 64,0 64,auto; do
		mistake "-s/--size \"$sizes\": must be *" lat "$SERVER" -s "$sizes"
	done
	reads rdma_cm result/ops 0 || fail "a run started before the mistake was found"
	no_jobs_are_left
}

# refusal FILE TEXT LINE...: after that write to the job j, its refusal has these lines
refusal()
{
	local line

	! echo "$2" 2>/dev/null >"$JOBS/j/$1" || fail "$1=$2 was taken"
	for line in "${@:3}"; do
		grep -qxF "$line" "$JOBS/j/refusal" || fail "no '$line' in: $(<"$JOBS/j/refusal")"
	done
}

each_refusal_has_its_code()
{
	job j
	refusal timeout 0 'setting "timeout"' 'code "invalid"' 'min 10000000' 'max 86400000000000' \
		'message "must be 0.01 to 86400 seconds"'
	refusal run 1 'setting "address"' 'code "missing"'
	put j "address=$SERVER" invalidate=send
	expect "after a good write" "$(<"$JOBS/j/refusal")" ""
	refusal run 1 'setting "invalidate"' 'code "needs"' 'other "reg"' 'other_value "per-io"'
	put j reg=per-io workload=bw op=send
	refusal run 1 'code "excludes"' 'other "op"' 'other_value "send"'

	put j role=server address= invalidate=local
	unshare -n sh -c "! echo 1 >$JOBS/j/run" 2>/dev/null
	expect "another namespace" "$(<"$JOBS/j/refusal")" '*code "namespace"*'
	serve rdma_cm
	refusal run 1 'setting "run"' 'code "cannot_listen"'
	put j port=9000 run=1
	refusal count 1 'setting "count"' 'code "active"'
}

json_has_a_run_for_each_cm_and_size()
{
	serve_both
	tool 0 lat "$SERVER" -I "$CLIENT" --cm BOTH -s 64:128 -c 10 --warmup 0 --cm-retries 3 --json
	json '.schema == 1 and .ok and .error == null and
	      [.runs[] | [.cm, .size, .settings.cm_retries == 3]] == [["rdma_cm", 64, false],
		      ["rdma_cm", 128, false], ["ib_cm", 64, true], ["ib_cm", 128, true]] and
	      all(.runs[]; .peer_cm == .cm and .op == "send" and .ops == 10 and
		      .bytes == 20 * .size and .rtt_ns.min <= .rtt_ns.p50 and .phases_ns.connect > 0 and
		      ([.histogram[].count] | add) == 10 and (.counters | type) == "object") and
	      all(.. | numbers; . == floor)'
	expect "standard error" "$ERR" ""
	no_jobs_are_left
}

text_has_the_figures_and_both_cms()
{
	serve_both
	tool 0 ping "$SERVER" -c 2 -i 0.01 -p "${PORT[ib_cm]}" --timeline
	expect timeline "$OUT" "*local (rdma_cm)*peer (ib_cm)*-- REQ -->|  req_received*rtu_sent*"
	expect ping "$OUT" "* (rdma_cm, * (ib_cm)*seq=0 time=*seq=1 time=*2 pings verified*rtt min/*"
	tool 0 bw "$SERVER" -s 1k --depth 4 -t 0.3 -i 0.1
	expect bw "$OUT" "*0.00 to *bit/s*rate *bit/s, *iB/s, *messages/s*depth 4*warm-up*peer CPU*"
	tool 0 connect "$SERVER" -c 2
	expect connect "$OUT" "*resolve_addr*disconnect*whole cycle*connections/s*2 connections*"
}

a_failure_is_explained_with_its_timeline()
{
	tool 1 ping "$SERVER" --timeline
	expect explanation "$ERR" "*no_listener, in the connect phase*reject reason 8*try: *kcmping serve*"
	expect timeline "$OUT" "*req_sent *-- REQ -->*rej_received (status 8)*"
	no_jobs_are_left
}

corruption_outranks_failure()
{
	serve ib_cm
	tool 3 ping "$SERVER" --cm both -c 3 -i 0 --fault corrupt --json
	json '[.runs[].error.reason] == ["no_listener", "corrupt"] and .error.corrupt.op == 1'
}

one_host_failing_does_not_stop_the_rest()
{
	serve rdma_cm "address=$SERVER"
	tool 1 lat "$CLIENT" fe80::1%nowhere "$SERVER" -c 2 --warmup 0 --json
	json "[.runs[] | [.peer.name, .state, .ops]] == [[\"$CLIENT\", \"failed\", 0],
	      [\"fe80::1%nowhere\", \"failed\", null], [\"$SERVER\", \"passed\", 2]]"
	tool 1 compare "$CLIENT" "$SERVER" --cm rdma_cm -t 0.05 --depth 1
	expect verdicts "$OUT" "*WRITE bandwidth*1 of 2 hosts passed*$CLIENT*over rdma_cm*$SERVER*passed*"
	no_jobs_are_left
}

endless_pings_go_to_all_hosts_at_once()
{
	serve rdma_cm
	spawn both ping "$SERVER" "$CLIENT" -i 0.05
	await grep -q "from $SERVER" "$TMP/both.out"
	await grep -q "from $CLIENT" "$TMP/both.out"
	kill -INT "${PID[both]}"
	ends both 0
	expect verdicts "$OUT" "*2 of 2 hosts passed*"
}

gates_decide_the_status()
{
	serve rdma_cm
	tool 0 lat "$SERVER" -c 5 --max-p99 60s --min-rate 0.01msg/s
	tool 1 lat "$SERVER" -c 5 --max-p99 1ns --min-rate 900Gbit --json
	json '.error.reason == "gate" and (.error.message | test("min-rate.*max-p99")) and
	      .runs[0].ops == 5'
}

a_sweep_stops_at_the_first_size_that_fails()
{
	serve rdma_cm max_memory=4M
	tool 1 lat "$SERVER" --op read -s 128k:8M -c 1 --warmup 0
	expect table "$OUT" "*128 KiB*"
	[[ $OUT != *"2 MiB"* ]] || fail "it went on: $OUT"
	expect message "$ERR" "*the sweep failed at *, and last passed at *KiB*limit*"
}

a_signal_passes_only_a_run_with_no_set_end()
{
	serve_both
	spawn endless ping "$SERVER" --cm both
	spawn counted ping "$SERVER" -c 1000 --json
	await is_working endless
	await is_working endless ib_cm
	await is_working counted
	kill -INT "${PID[endless]}"
	kill -TERM "${PID[counted]}"
	ends endless 0
	expect summary "$OUT" "*statistics, rdma_cm to rdma_cm*"
	expect summary "$OUT" "*statistics, ib_cm to ib_cm*"
	ends counted 130
	json '.ok == false and .error.reason == "cancelled" and .runs[0].ops > 0'
	no_jobs_are_left
}

a_closed_pipe_ends_the_run()
{
	local line

	serve rdma_cm
	kcmping ping "$SERVER" -i 0.01 | read -r line
	no_jobs_are_left
}

# The three share one wait for the lease to run out.
a_lease_ends_with_its_owner_but_not_with_its_reader()
{
	local killed suspended stalled

	spawn server serve --name tool --cm ib_cm
	serve rdma_cm
	mkfifo "$TMP/stalled.out"
	at_exit rm "$TMP/stalled.out"
	exec 9<>"$TMP/stalled.out"
	dd if=/dev/zero of="$TMP/stalled.out" bs=4k oflag=nonblock 2>/dev/null || true
	spawn stalled ping "$SERVER"
	spawn killed ping "$SERVER"
	spawn suspended ping "$SERVER"
	await is_listening tool-ib_cm
	await is_working stalled
	stalled=$JOB
	await is_working killed
	killed=$JOB
	await is_working suspended
	suspended=$JOB

	kill -KILL "${PID[killed]}" "${PID[server]}"
	kill -STOP "${PID[suspended]}"
	for JOB in "$killed" "$suspended" tool-ib_cm; do
		finish "$JOB"
		has error.reason=lease_expired
	done
	tool 0 list
	[[ ! -d $JOBS/$killed && ! -d $JOBS/tool-ib_cm ]] || fail "not cleared: $OUT"
	reads "$stalled" state running || fail "a slow reader ended the run: $OUT"

	kill -CONT "${PID[suspended]}"
	ends suspended 1
	expect hint "$ERR" "*do not suspend*"
	kill -HUP "${PID[stalled]}"
	await has_exited "${PID[stalled]}"
	no_jobs_are_left
}

only_a_dead_commands_job_is_cleared()
{
	local name others=(a@b job@192.0.2.1 x@1.2-ib_cm 1.2)

	for name in "${others[@]}"; do
		job "$name" lease=2
	done
	# Before its lease is set, and after. No process ID is above 2^22.
	job "alive@$$.1"
	job dead@9999999.1
	job "reused@$$.1" lease=2
	tool 0 list --json
	json "[.jobs[].name] == (\"${others[*]} alive@$$.1\" | split(\" \") | sort)"
}

a_detached_server_is_listed_and_stopped_by_name()
{
	at_exit remove tool-rdma_cm
	at_exit remove tool-ib_cm
	tool 0 serve --detach --name tool -p 9000
	passes cm=ib_cm port=9001 count=1
	tool 1 serve --detach --name tool -p 9002
	expect "a second" "$ERR" "*already a job named tool-rdma_cm*"

	job $'odd\033[2J'
	tool 0 list
	expect list "$OUT" '*odd\\x1b*tool-ib_cm *listening *9001*tool-rdma_cm *listening *9000*'
	tool 1 stop tool ../kcmping/cli
	expect "a path" "$ERR" "*no job named ../kcmping/cli*"
	[[ -d $JOBS/cli ]] || fail "a path was followed"
	no_jobs_are_left
}

a_server_that_cannot_listen_leaves_nothing()
{
	serve rdma_cm port=9001
	tool 1 serve --detach --name tool -p 9000 --json
	json '.error.reason == "address_in_use" and .error.phase == "listen"'
	no_jobs_are_left
}

stop_all_ends_foreground_commands()
{
	spawn server serve --name tool
	await is_listening tool-ib_cm
	spawn client ping "$SERVER"
	await is_working client
	tool 0 stop --all
	no_jobs_are_left
	ends client 130
	ends server 0
}

a_removed_job_is_no_pass()
{
	serve rdma_cm
	spawn client ping "$SERVER" --json
	await is_working client
	rmdir "$JOBS/$JOB"
	ends client 130
	json '.error.reason == "cancelled" and .runs[0].cm == "rdma_cm"'
}

serve_once_stays_for_a_whole_command()
{
	spawn server serve --name tool --once --json
	await is_listening tool-ib_cm
	tool 0 bw "$SERVER" --cm both -s 1k:2k -c 4 --warmup 0
	ends server 0
	jq -es '[.[] | select(.ok) | .runs[0] | [.cm, .size, .ops]] | sort == [["ib_cm", 1024, 4],
		["ib_cm", 2048, 4], ["rdma_cm", 1024, 4], ["rdma_cm", 2048, 4]]' "$TMP/out" ||
		fail "not a line for each client: $OUT"
	no_jobs_are_left
}

serve_once_outlasts_a_stranger_but_not_a_client_that_it_refuses()
{
	spawn server serve --name tool --once --allow "$CLIENT"
	await is_listening tool-ib_cm
	fails denied "source=$SERVER" count=1
	fails rejected count=1 fault=reject
	ends server 1
	expect verdict "$ERR" "*asked to be rejected*"
}

serve_once_has_its_clients_verdict()
{
	spawn server serve --name tool --once
	await is_listening tool-ib_cm
	fails corrupt workload=bw verify=1 fault=corrupt size=1k count=4 warmup=0
	ends server 3
	expect line "$OUT" "*$CLIENT (rdma_cm) -> rdma_cm: bw write 1 KiB: failed* (corrupt)"
	no_jobs_are_left
}

compare_pairs_its_rounds()
{
	serve_both
	tool 0 compare "$SERVER" -I "$CLIENT" -t 0.1 --depth 1 --json
	json '[.runs[] | .cm + " " + .workload] == ["rdma_cm connect", "rdma_cm ping", "rdma_cm bw",
		      "rdma_cm io", "ib_cm connect", "ib_cm ping", "ib_cm bw", "ib_cm io"] and
	      all(.runs[] | select(.workload != "bw"); .ops == ([.histogram[].count] | add)) and
	      (.comparison | .rounds >= 5 and .diagnosis == null and
		      all(.metrics[]; .ci95_low <= .difference and .difference <= .ci95_high and
			      .rdma_cm > 0 and .ib_cm > 0) and
		      any(.attributes[]; .name == "path.mtu" and .differs == false))'
	no_jobs_are_left
}

compare_says_what_one_cm_failing_points_to()
{
	serve rdma_cm
	tool 1 compare "$SERVER" -t 0.1 --depth 1
	expect table "$OUT" "*rdma_cm  ib_cm*WRITE bandwidth *bit/s *-*"
	expect diagnosis "$ERR" "*Only ib_cm failed*listener on port 7175*"
}

iwarp_runs_rdma_cm_alone()
{
	spawn server serve --name tool --bind "$IWARP" --once
	await is_listening tool-rdma_cm
	tool 0 compare "$IWARP" -t 0.1 --depth 1
	expect compare "$OUT" "note: *only iWARP*WRITE bandwidth*iwarp*"
	ends server 0
	expect serve "$ERR" "*only iWARP*"
}

a_terminal_is_told_what_is_awaited()
{
	serve rdma_cm
	OUT=$(script -qec "kcmping ping $SERVER -c 1 --fault delay-accept --fault-delay 2.5" /dev/null)
	expect notice "$OUT" "*waiting for $SERVER port 7174 to answer*1 ping verified*"
}

only_root_runs_tests()
{
	# Through a descriptor, since nobody else may be allowed into its directory.
	exec 9<"$(type -P kcmping)"
	# shellcheck disable=SC2317 # "tool" calls it
	kcmping()
	{
		setpriv --reuid=65534 --regid=65534 --clear-groups /dev/fd/9 "$@"
	}
	tool 4 ping "$SERVER" --json
	json '.error.reason == "no_privilege" and (.error.hint | test("root"))'
	tool 2 ping "$SERVER" --cuont 1
}

reload()
{
	[[ -d $STATUS ]] || insmod "$KCMPING_KO"
}

it_loads_the_module_and_mounts_configfs()
{
	[[ ${KCMPING_KO-} ]] || skip "KCMPING_KO is not set"
	at_exit reload
	rmmod kcmping
	if ! modprobe -qn kcmping; then
		KCMPING_KO='' tool 4 ping "$SERVER"
		expect advice "$ERR" "*cannot load*try: *KCMPING_KO*"
	fi

	# With no listener, the reject is proof enough that a job ran.
	ERR=$(unshare -m sh -c "umount ${JOBS%/*} && exec kcmping ping $SERVER" 2>&1) || true
	expect result "$ERR" "*no_listener*"
}

run_cases \
	a_bad_value_is_named_with_its_range \
	the_module_finds_mistakes_before_any_run \
	each_refusal_has_its_code \
	json_has_a_run_for_each_cm_and_size \
	text_has_the_figures_and_both_cms \
	a_failure_is_explained_with_its_timeline \
	corruption_outranks_failure \
	one_host_failing_does_not_stop_the_rest \
	endless_pings_go_to_all_hosts_at_once \
	gates_decide_the_status \
	a_sweep_stops_at_the_first_size_that_fails \
	a_signal_passes_only_a_run_with_no_set_end \
	a_closed_pipe_ends_the_run \
	a_lease_ends_with_its_owner_but_not_with_its_reader \
	only_a_dead_commands_job_is_cleared \
	a_detached_server_is_listed_and_stopped_by_name \
	a_server_that_cannot_listen_leaves_nothing \
	stop_all_ends_foreground_commands \
	a_removed_job_is_no_pass \
	serve_once_stays_for_a_whole_command \
	serve_once_outlasts_a_stranger_but_not_a_client_that_it_refuses \
	serve_once_has_its_clients_verdict \
	compare_pairs_its_rounds \
	compare_says_what_one_cm_failing_points_to \
	iwarp_runs_rdma_cm_alone \
	a_terminal_is_told_what_is_awaited \
	only_root_runs_tests \
	it_loads_the_module_and_mounts_configfs
