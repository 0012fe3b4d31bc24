# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# Judge a guest that has ended. Part of scripts/vm. A run is good only if the
# console shows no report and the guest said so itself: silence is failure.

# The first line of each kind of report, after its time stamp.
REPORT='^\[[ 0-9.]+\] ('
REPORT+='WARNING: |BUG: |UBSAN: |Oops|kernel BUG |Kernel panic|general protection fault'
REPORT+='|INFO: (task .* blocked|trying to register)|watchdog: |rcu: INFO: '
REPORT+='|DMA-API: .*(driver|exceeded)|ODEBUG: |unregister_netdevice: waiting'
REPORT+='|.* invoked oom-killer|.*: page allocation failure)'
REPORT_LINES=150

# A ppc64el guest has no firmware to format its NVRAM, and always says so.
console()
{
	tr -d '\r' <"$log" | sed '/WARNING: nvram corruption detected/d'
}

# Print the first report with its trace, and the first line of each later one.
# The panic that we force on a guest that is out of time is no news.
show_reports()
{
	console | REPORT=$REPORT awk -v left=$REPORT_LINES '
		/NMI received for unknown|not syncing: NMI/ { exit }
		!seen && $0 ~ ENVIRON["REPORT"] { seen = tracing = 1; print before }
		tracing && (!left-- || /end trace|Kernel Offset/) { tracing = 0 }
		panicked && / task:.* state:/ { tracing = 0 }
		tracing || ($0 ~ ENVIRON["REPORT"] && later++ < 20) { print }
		{ before = $0; panicked += /Kernel panic/ }' || true
}

has_report()
{
	grep -aqE "$REPORT" < <(console)
}

# From the panic's dump, the tasks that are running, blocked or ours.
show_stuck_tasks()
{
	console | awk '
		/ task:.* state:/ { show = / state:[DR]/ || /task:kcmping/ }
		/NMI backtrace for cpu|Kernel panic/ { show = !/skipped/ }
		show && !/ \? / { print }
		/<\/TASK>/ { show = 0 }'
}

# fail STATUS MESSAGE
fail()
{
	say "$name: $2; the console log is ${log#"$PWD"/}"
	exit "$1"
}

verdict()
{
	local io=$run/io

	if [[ -n $overdue ]]; then
		show_reports >&2
		show_stuck_tasks >&2
		fail 124 "$overdue"
	elif has_report; then
		show_reports >&2
		fail 125 "the kernel reported a fault"
	elif [[ -s $io/fault ]]; then
		tail -n +2 "$io/fault" >&2
		fail 125 "$(head -n 1 "$io/fault")"
	elif [[ ! -s $io/status ]]; then
		console | tail -n 20 | cat - "$run/qemu.err" >&2
		fail 125 "the guest ended without a verdict"
	fi
	exit "$(<"$io/status")"
}
