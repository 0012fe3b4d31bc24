# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# Another machine cannot run the host's programs, so its guest gets a root of its own.

# Enough for scripts/guest/ and for the selftests that need only configfs.
ROOT_PACKAGES=(bash busybox-static coreutils grep iproute2 kmod mount opensm sed util-linux)

# install_root ROOT DOWNLOADS
install_root()
{
	local dir

	say "$name: unpacking the guest's programs"
	mkdir -p "$1"/{dev,proc,run,sys,tmp,var/tmp}
	for dir in bin sbin lib lib64; do
		mkdir -p "$1/usr/$dir"
		ln -s "usr/$dir" "$1/$dir"
	done
	download_with_dependencies "$2" "${ROOT_PACKAGES[@]}"
	unpack_debs "$2" "$1"
	rm -rf "${1:?}/usr/share"
}

# use_cross_compiler DIR
use_cross_compiler()
{
	echo "override CROSS_COMPILE = ${FOREIGN[$name]}-" >>"$1/build/.kernelvariables"
}
