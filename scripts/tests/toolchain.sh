#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Build the tool and run its unit tests with the oldest compiler and libraries that
# RHEL 9 and Ubuntu 22.04 have between them. This is too slow for "make check".

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/kernel.d/suites.sh
. "$SCRIPTS/kernel.d/suites.sh"

CMAKE=3.20.5 FMT=8.1.1 JSON=3.10.5 KMOD=28
OLD=$CACHE/old-toolchain/$CMAKE-$FMT-$JSON-$KMOD
OUT=$BUILD/old-toolchain

# from_conda DIR [OPTION]... PACKAGE=VERSION...
from_conda()
{
	command -v micromamba >/dev/null ||
		die "Debian has no CMake $CMAKE or fmt $FMT: install micromamba, to get conda-forge's"
	quietly micromamba create --yes --override-channels --channel conda-forge --prefix "$@"
}

# bullseye has the kmod of RHEL 9, which needs that suite's OpenSSL.
unpack_kmod()
(
	lock "$CACHE/apt/lock" "the package lists"
	fetch_lists bullseye
	download "$OLD/deb" libkmod2 libkmod-dev libssl1.1
	unpack_debs "$OLD/deb" "$OLD/deb/root"
	cp "$OLD"/deb/root/usr/include/libkmod.h "$OLD/libraries/include"
	cp -P "$OLD"/deb/root/usr/lib/*/lib{kmod,crypto}.so* "$OLD/libraries/lib"
)

given_the_toolchain()
{
	"$SCRIPTS/deps" tool check gcc11
	lock "$OLD.lock" "the old toolchain"
	[[ ! -f $OLD/complete ]] || return 0
	rm -rf "$OLD"
	from_conda "$OLD/cmake" "cmake=$CMAKE"
	# Apart from CMake and without their dependencies, so that the C++ library is the host's.
	from_conda "$OLD/libraries" --no-deps "fmt=$FMT" "nlohmann_json=$JSON"
	unpack_kmod
	touch "$OLD/complete"
}

it_builds_without_a_warning()
{
	quietly "$OLD/cmake/bin/cmake" -Werror=dev -S "$ROOT/tools" -B "$OUT" -DKCMPING_TESTS=ON \
		-DCMAKE_CXX_COMPILER=g++-11 -DCMAKE_PREFIX_PATH="$OLD/libraries" \
		-DCMAKE_CXX_FLAGS=-Werror -DCMAKE_EXE_LINKER_FLAGS=-Wl,--fatal-warnings
	quietly make -C "$OUT" -s -k -j"$(nproc)"
}

the_hosts_own_versions_had_no_part_in_it()
{
	local headers

	has "$(readelf -p .comment "$OUT/kcmping")" "GCC: (Debian 11."
	has "$(ldd "$OUT/kcmping")" "$OLD/libraries/lib/libfmt.so.${FMT%%.*}"
	has "$(ldd "$OUT/kcmping")" "$OLD/libraries/lib/libkmod.so"
	has "$(dpkg-deb -f "$OLD"/deb/libkmod-dev_*.deb Version)" "$KMOD-"
	headers=$(find "$OUT" -name '*.o.d' -exec grep -ohE '[^ ]*(/fmt/|/nlohmann/|libkmod\.h)' {} +)
	is "$(sort -u <<<"$headers")" "$(printf '%s\n' "$OLD"/libraries/include/{fmt/,libkmod.h,nlohmann/})"
}

the_unit_tests_pass()
{
	run env LD_LIBRARY_PATH="$OLD/libraries/lib" "$OUT/kcmping-tests" --gtest_brief=1
	is "$status" 0 || { echo "$out$err" && false; }
	grep 'PASSED' <<<"$out"
}

run_cases given_the_toolchain \
	it_builds_without_a_warning \
	the_hosts_own_versions_had_no_part_in_it \
	the_unit_tests_pass
