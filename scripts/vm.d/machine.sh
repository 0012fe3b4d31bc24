# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# What differs between the machines that QEMU emulates. Part of scripts/vm.

is_foreign()
{
	[[ -v FOREIGN[$name] ]]
}

check_machine_options()
{
	is_foreign || return 0
	! $numa || usage_error "$name has no --numa"
	((${#command[@]})) || [[ ! -t 0 ]] || usage_error "$name has no terminal: give it a command"
}

# Set QEMU, the CPU to emulate, the guest's console, its network card and its root on the host.
choose_machine()
{
	nic=virtio-net-pci,romfile= root=$kernel/root
	case $name in
	ppc64el)
		# QEMU's own stand-in for the firmware saves emulating SLOF.
		QEMU=(qemu-system-ppc64 -M "pseries,x-vof=on") cpu=power9 tty=hvc0
		;;
	s390x)
		QEMU=(qemu-system-s390x -M s390-ccw-virtio) cpu=max tty=ttysclp0 nic=virtio-net-ccw
		;;
	*)
		# The debug kernel times out in the default machine's ACPI tables. With ERMS the
		# kernel copies by "rep movsb", which is emulated a byte at a time.
		QEMU=(qemu-system-x86_64 -M q35) cpu=max,la57=off,erms=off,fsrm=off tty=ttyS0 root=
		;;
	esac
	QEMU+=(-smp 2 -nodefaults -no-user-config -display none -nic none -no-reboot)
}
