# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# Debian's own build of a series, plus the siw module that it leaves out.

SERIES=$name
VARIANT=

# depends VERSION PATTERN PACKAGE...: the dependencies that match PATTERN.
depends()
{
	local packages=("${@:3}")

	apt-cache depends "${packages[@]/%/=$1}" | awk -v p="$2" '/Depends:/ && $2 ~ p { print $2 }'
}

# unpack_packages DIR VERSION
unpack_packages()
{
	local packages deb

	mapfile -t packages < <(depends "$2" '^linux-' \
		"$(metapackage image "$SERIES")" "$(metapackage headers "$SERIES")")
	mapfile -t -O "${#packages[@]}" packages < <(depends "$2" '^linux-(headers|kbuild)-' \
		"${packages[@]}")
	download "$1/deb" "${packages[@]/%/=$2}"
	for deb in "$1"/deb/*.deb; do
		dpkg -x "$deb" "$1/deb/root"
	done
}

# number_at FILE OFFSET BYTES
number_at()
{
	od -An -j "$2" -N "$3" -t "u$3" "$1"
}

# Print the ELF kernel inside a bzImage: see Documentation/arch/x86/boot.rst.
extract_vmlinux()
{
	local start length unpack=xz

	start=$((($(number_at "$1" 0x1f1 1) + 1) * 512 + $(number_at "$1" 0x248 4)))
	# The payload's last four bytes are its size, not part of the stream.
	length=$(($(number_at "$1" 0x24c 4) - 4))
	(($(number_at "$1" "$start" 4) != 0xfd2fb528)) || unpack=zstd
	dd if="$1" bs=1M iflag=skip_bytes,count_bytes skip="$start" count="$length" status=none |
		"$unpack" -dc
}

# A guest has next to no hardware, and unpacks a module far slower than we do.
slim_modules()
{
	rm -rf "$1/sound"
	find "$1/drivers" "$1/drivers/net" "$1/drivers/infiniband" -mindepth 1 -maxdepth 1 -type d \
		! -name infiniband ! -name core ! -name sw ! -name ulp \
		! -name net ! -name virtio ! -name char -prune -exec rm -rf {} +
	find "$1" -name '*.ko.xz' -print0 | xargs -0 -r -n 100 -P "$(nproc)" xz -d
}

# install_headers DIR ROOT RELEASE
install_headers()
{
	local headers=usr/src/linux-headers-$3

	mv "$2/usr" "$1/usr"
	ln -s "$headers" "$1/build"
	# shellcheck disable=SC2016
	sed -i 's|^include /usr/src/|include $(realpath $(dir $(MAKEFILE_LIST))..)/|' \
		"$1/$headers/Makefile"
	# With this file kbuild would want pahole, to make BTF that nothing reads.
	rm -f "$1/$headers/vmlinux"
}

# make_kernel DIR VERSION
make_kernel()
{
	local root=$1/deb/root source=$1/deb/source siw=drivers/infiniband/sw/siw
	local release modules

	say "$SERIES: downloading Debian's Linux $2"
	unpack_packages "$1" "$2"
	release=$(basename "$root"/lib/modules/*)
	modules=$1/lib/modules/$release

	say "$SERIES: unpacking $release"
	echo "$release" >"$1/release"
	extract_vmlinux "$root/boot/vmlinuz-$release" >"$1/vmlinux"
	mkdir -p "${modules%/*}"
	mv "$root/lib/modules/$release" "$modules"
	ln -sfn ../../../build "$modules/build"
	slim_modules "$modules/kernel"
	install_headers "$1" "$root" "$release"

	say "$SERIES: building siw"
	unpack_source "$SERIES" "$2" "$source" "$siw" \
		scripts/{checkpatch.pl,spelling.txt,const_structs.checkpatch}
	quietly make -j"$(nproc)" -C "$1/build" M="$source/$siw" CONFIG_RDMA_SIW=m modules
	mkdir -p "$modules/kernel/$siw"
	strip --strip-debug -o "$modules/kernel/$siw/siw.ko" "$source/$siw/siw.ko"
	quietly depmod -b "$1" "$release"

	mv "$source/scripts" "$1/checkpatch"
	rm -rf "$1/deb"
}
