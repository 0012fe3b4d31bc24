# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
#
# What every script on the host needs: paths, messages and locks.

set -euo pipefail
shopt -s inherit_errexit nullglob

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
SCRIPTS=$ROOT/scripts
BUILD=$ROOT/build
CACHE=$(realpath -m "${KCMPING_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kcmping}")
# "make check" runs the first three. The others come from package lists that the host lacks.
ALL_KERNELS=(6.1 6.12 debug)
OTHER_KERNELS=(5.10 latest ppc64el s390x)

# The kernels of other machines have Debian's names for those. These are the GNU names.
declare -A FOREIGN=([ppc64el]=powerpc64le-linux-gnu [s390x]=s390x-linux-gnu)

# Options for apt-get and apt-cache, which kernel.d/suites.sh sets.
APT=()

# Debian leaves depmod and modprobe off an ordinary user's PATH.
PATH=$PATH:/usr/sbin:/sbin

# The builds started from here are not sub-makes of whichever make called us.
unset MAKEFLAGS MAKELEVEL MFLAGS

say()
{
	echo "${0##*/}: $*" >&2
}

die()
{
	say "$@"
	exit 1
}

usage_error()
{
	say "$@"
	exit 2
}

# Print the comment at the head of the running script.
show_help()
{
	sed -n '4,/^$/s/^# \?//p' "$0"
}

# among WORD LIST...
among()
{
	local word

	for word in "${@:2}"; do
		[[ $word != "$1" ]] || return 0
	done
	return 1
}

check_kernel_name()
{
	among "$1" "${ALL_KERNELS[@]}" "${OTHER_KERNELS[@]}" ||
		usage_error "unknown kernel '$1': choose from ${ALL_KERNELS[*]} ${OTHER_KERNELS[*]}"
}

# kbuild cannot quote a path, and QEMU splits its options at commas.
check_path()
{
	[[ $1 != *[[:space:]:,\#\$%\\\'\"\;\&\|\(\)\<\>\*\?=]* ]] ||
		die "kbuild cannot work in '$1': use a path without spaces or shell characters"
}

# lock FILE WHAT: hold FILE until the calling shell or subshell exits.
lock()
{
	local fd

	mkdir -p "${1%/*}"
	exec {fd}>>"$1"
	flock -n "$fd" && return
	flock -w 5 "$fd" && return
	say "waiting for another run to finish with $2"
	flock "$fd"
}

# quietly COMMAND...: show COMMAND's output only if it fails.
quietly()
{
	local output

	output=$("$@" 2>&1) && return
	echo "$output" >&2
	return 1
}

as_root()
{
	if ((EUID == 0)); then
		"$@"
	elif command -v sudo >/dev/null; then
		sudo "$@"
	else
		echo "there is no sudo; run this as root: $*" >&2
		return 1
	fi
}

apt_update()
{
	say "updating the package lists"
	quietly as_root apt-get update
}

# download DIR PACKAGE[=VERSION]...
download()
{
	mkdir -p "$1" && (cd "$1" && quietly apt-get "${APT[@]}" download "${@:2}")
}

# unpack_debs DIR ROOT: links to directories in ROOT, such as /lib, are followed.
unpack_debs()
{
	local deb

	mkdir -p "$2"
	for deb in "$1"/*.deb; do
		dpkg --fsys-tarfile "$deb" | tar -x --keep-directory-symlink --no-same-owner -C "$2"
	done
}
