# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2153,SC2154
#
# Start the guest, and see that it ends. Part of scripts/vm.

BOOT_SECS=600
SHUTDOWN_SECS=300
DUMP_SECS=30

# /dev/kvm can open and still not run a guest, so boot one: with no root file
# system it panics at once.
kvm_works()
{
	local memo=$CACHE/kvm-works boot console

	! is_foreign || return 1
	[[ -r /dev/kvm && -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo || return 1
	boot=$(</proc/sys/kernel/random/boot_id)
	if ! grep -qs "^$boot " "$memo"; then
		console=$(timeout -s KILL 15 "${QEMU[@]}" -accel kvm -cpu host -m 1G -serial stdio \
			-kernel "$kernel/vmlinux" -append 'console=ttyS0 panic=-1' </dev/null 2>&1) || true
		[[ $console == *"Unable to mount root fs"* ]] && boot+=" yes" || boot+=" no"
		echo "$boot" >"$memo"
	fi
	grep -q ' yes$' "$memo"
}

# An emulated guest counts time in the host's ticks. Left to measure their rate
# itself on a busy host, it can be wrong tenfold, and then stalls.
tsc_khz()
(
	program=$BUILD/tsc-khz source=$SCRIPTS/vm.d/tsc-khz.c

	lock "$program.lock" "${program##*/}"
	[[ $program -nt $source ]] || gcc -O2 -Wall -o "$program" "$source"
	"$program"
)

kernel_arguments()
{
	echo "console=$tty" loglevel=5 mitigations=off cryptomgr.notests no_timer_check
	# A kernel that cannot go on powers off, which ends QEMU.
	echo panic=-1 oops=panic softlockup_panic=1 sysctl.kernel.hung_task_panic=1
	echo unknown_nmi_panic
	# A program that always loads at one address is translated only once.
	echo norandmaps
	! $kmemleak || echo kmemleak=on
	# Its rxe can use a QP that has been freed, which seldom shows unless that is zeroed.
	[[ $name != 5.10 ]] || echo init_on_free=1
	# This is twice the usual 64 MiB, since both ends of a test share it.
	! $swiotlb || echo swiotlb=65536,force
	! $force_mr || echo ib_core.force_mr=1
	is_foreign || kvm_works || echo "tsc_early_khz=$(tsc_khz)" tsc=reliable
}

# Node 0 has CPUs 0 and 1 and half the memory, and node 1 the rest.
numa_arguments()
{
	local n

	printf '%s\n' -smp 4,sockets=2
	for n in 0 1; do
		printf '%s\n' -object "memory-backend-ram,id=node$n,size=$((memory * 512))M" \
			-numa "node,memdev=node$n,cpus=$((2 * n))-$((2 * n + 1))"
	done
}

start_qemu()
{
	local args=(-m "${memory}G" -kernel "$kernel/vmlinux" -initrd "$run/initramfs"
		-append "$(kernel_arguments | xargs)"
		-chardev "file,id=console,path=${log//,/,,}" -serial chardev:console
		-monitor "pipe:$run/monitor"
		-virtfs "local,mount_tag=host,path=/,security_model=none,readonly=on,multidevs=remap"
		-virtfs "local,mount_tag=io,path=$run/io,security_model=none"
		"${link_arguments[@]}")
	# However this script dies, the guest dies with it.
	local launch=(setpriv --pdeathsig KILL "${QEMU[@]}")

	if kvm_works; then
		args+=(-accel kvm -cpu host)
	else
		args+=(-accel "tcg,thread=${KCMPING_TCG_THREAD:-multi}" -cpu "$cpu")
	fi
	! $numa || mapfile -t -O "${#args[@]}" args < <(numa_arguments)
	mkfifo "$run"/monitor.{in,out}

	if $interactive; then
		"${launch[@]}" "${args[@]}" -chardev stdio,id=shell,signal=off \
			-serial chardev:shell <&0 2>"$run/qemu.err" &
	else
		"${launch[@]}" "${args[@]}" </dev/null &>"$run/qemu.err" &
	fi
	qemu=$!
}

# await FILE [SECS]: succeed once FILE exists or QEMU has ended.
await()
{
	local start=$SECONDS

	while [[ ! -e $1 ]] && kill -0 "$qemu" 2>/dev/null; do
		[[ -z ${2-} ]] || ((SECONDS - start <= $2)) || return 1
		sleep 0.2
	done
}

# Return once QEMU has ended. If we had to end it, $overdue says why.
watch_qemu()
{
	overdue=
	if ! await "$run/io/started" $BOOT_SECS; then
		overdue="the guest did not boot in $BOOT_SECS s"
	elif ! await "$run/io/finished" "$timeout"; then
		overdue="the command did not finish in $timeout s"
	elif ! await "" $SHUTDOWN_SECS; then
		overdue="the guest did not clean up in $SHUTDOWN_SECS s"
	else
		return 0
	fi

	# An NMI reaches even a locked CPU, and the panic prints every task's stack.
	echo nmi 1<>"$run/monitor.in"
	await "" $DUMP_SECS || kill -KILL "$qemu"
}
