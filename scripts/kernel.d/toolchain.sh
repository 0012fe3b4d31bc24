# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# A kernel from another suite needs that suite's compiler, since its configuration
# records what the compiler can do. The compiler and kbuild's programs in turn need
# that suite's C library. All of it is unpacked beside the kernel.

TRIPLET=x86_64-linux-gnu

# wrap PROGRAM TOOLCHAIN: make PROGRAM run on TOOLCHAIN's loader and libraries.
wrap()
{
	local top loader

	top=$(realpath --relative-to="${1%/*}" "$2")
	loader=$(find "$2"/{,usr/}lib/$TRIPLET/ld-linux-x86-64.so.[2] -print -quit)
	mv "$1" "$1.elf"
	cat >"$1" <<-END
		#!/bin/sh
		top=\${0%/*}/$top
		exec "\$top/${loader#"$2"/}" \\
			--library-path "\$top/lib/$TRIPLET:\$top/usr/lib/$TRIPLET" \\
			"\${0%/*}/${1##*/}.elf" "\$@"
	END
	chmod +x "$1"
}

# programs DIR...: the dynamically linked ones. Debian's modpost and objtool only
# run their own name plus ".real-*", so that name must stay.
programs()
{
	local file

	find "$@" -type f -executable ! -name '*.so*' | while read -r file; do
		! compgen -G "$file.real-*" >/dev/null || continue
		[[ $(readelf -l "$file" 2>/dev/null) != *INTERP* ]] || echo "$file"
	done
}

# install_toolchain DIR VERSION
install_toolchain()
{
	local toolchain=$1/toolchain debs=$1/deb/toolchain gcc kbuild found program

	gcc=$(grep -o 'gcc-[0-9]\+$' "$1/build/.kernelvariables")
	kbuild=$(basename "$1"/usr/lib/linux-kbuild-*)
	say "$name: unpacking $gcc"
	download_with_dependencies "$debs" "$gcc" "$kbuild=$2"
	unpack_debs "$debs" "$toolchain"
	rm -rf "${toolchain:?}"/usr/{share,lib/"$kbuild"}

	mapfile -t found < <(programs "$toolchain" "$1/usr/lib/$kbuild")
	for program in "${found[@]}"; do
		wrap "$program" "$toolchain"
	done
	# Without -B the compiler would run the host's assembler.
	cat >>"$1/build/.kernelvariables" <<-END
		toolchain := \$(realpath \$(dir \$(lastword \$(MAKEFILE_LIST)))../../../toolchain)
		override CROSS_COMPILE = \$(toolchain)/usr/bin/$TRIPLET-
		CC = \$(CROSS_COMPILE)$gcc -B\$(CROSS_COMPILE)
		override PAHOLE = \$(toolchain)/usr/bin/pahole
	END
}
