# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
#
# Debian's own build of a series, plus the siw module that it leaves out.

# shellcheck source=scripts/kernel.d/foreign.sh
. "$SCRIPTS/kernel.d/foreign.sh"
# shellcheck source=scripts/kernel.d/toolchain.sh
. "$SCRIPTS/kernel.d/toolchain.sh"

SERIES=$name

# parts VERSION PACKAGE...: these, and the parts of a kernel that they depend on.
parts()
{
	local packages=("${@:2}")

	((${#packages[@]})) || return 0
	printf '%s\n' "${packages[@]}"
	mapfile -t packages < <(apt-cache "${APT[@]}" depends "${packages[@]/%/=$1}" |
		awk '/Depends: linux-(image|binary|modules|base|headers|kbuild)-[0-9]/ { print $2 }')
	parts "$1" "${packages[@]}"
}

# unpack_packages DIR VERSION
unpack_packages()
{
	local packages

	mapfile -t packages < <(parts "$2" "$(metapackage image "$SERIES")" \
		"$(metapackage headers "$SERIES")" | sort -u)
	# kbuild's programs run on the host, whatever the kernel is for.
	mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sed 's/^linux-kbuild-.*/&:amd64/')
	download "$1/deb" "${packages[@]/%/=$2}"
	unpack_debs "$1/deb" "$1/deb/root"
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
	find "$1"/drivers{,/block,/net,/infiniband} -mindepth 1 -maxdepth 1 -type d \
		! -name infiniband ! -name core ! -name sw ! -name ulp \
		! -name nvme ! -name block ! -name null_blk \
		! -name net ! -name bonding ! -name virtio ! -name char ! -name s390 -prune -exec rm -rf {} +
	find "$1" -name '*.ko.xz' -print0 | xargs -0 -r -n 100 -P "$(nproc)" xz -d
}

# A kernel that was cached with another choice of modules is not used.
VARIANT=-$(declare -f slim_modules | sha256sum | cut -c1-8)

# install_headers DIR ROOT RELEASE
install_headers()
{
	local headers=usr/src/linux-headers-$3

	mv "$2/usr" "$1/usr"
	ln -s "$headers" "$1/build"
	# shellcheck disable=SC2016
	sed -i 's|/usr/src/|$(realpath $(dir $(firstword $(MAKEFILE_LIST)))..)/|' \
		"$1/$headers/Makefile"
	# With this file kbuild would want pahole, to make BTF that nothing reads.
	rm -f "$1/$headers/vmlinux"
}

# install_image DIR ROOT: older packages use /boot and /lib, and newer ones /usr/lib/modules.
install_image()
{
	local packaged image release modules

	packaged=$(dirname "$(find "$2" -name modules.order)")
	image=$(find "$2" -type f -name 'vmlinu[xz]*' ! -path '*/usr/src/*')
	release=${packaged##*/}
	modules=$1/lib/modules/$release

	say "$name: unpacking $release"
	echo "$release" >"$1/release"
	if [[ -v FOREIGN[$name] ]]; then cat "$image"; else extract_vmlinux "$image"; fi >"$1/vmlinux"
	mkdir -p "${modules%/*}"
	mv "$packaged" "$modules"
	ln -sfn ../../../build "$modules/build"
	slim_modules "$modules/kernel"
}

# build_siw DIR VERSION
build_siw()
{
	local source=$1/deb/source siw=drivers/infiniband/sw/siw target

	say "$name: building siw"
	target=$1/lib/modules/$(<"$1/release")/kernel/$siw
	unpack_source "$SERIES" "$2" "$source" "$siw" \
		scripts/{checkpatch.pl,spelling.txt,const_structs.checkpatch}
	quietly make -j"$(nproc)" -C "$1/build" M="$source/$siw" CONFIG_RDMA_SIW=m modules
	mkdir -p "$target"
	"${FOREIGN[$name]+${FOREIGN[$name]}-}strip" --strip-debug -o "$target/siw.ko" "$source/$siw/siw.ko"
	mv "$source/scripts" "$1/checkpatch"
}

# make_kernel DIR VERSION
make_kernel()
{
	say "$name: downloading Debian's Linux $2"
	unpack_packages "$1" "$2"
	install_image "$1" "$1/deb/root"
	install_headers "$1" "$1/deb/root" "$(<"$1/release")"
	if [[ -v FOREIGN[$name] ]]; then
		use_cross_compiler "$1"
		install_root "$1/root" "$1/deb/programs"
	elif [[ -v SUITES[$name] ]]; then
		install_toolchain "$1" "$2"
	fi
	build_siw "$1" "$2"
	quietly depmod -b "$1" "$(<"$1/release")"
	rm -rf "$1/deb"
}
