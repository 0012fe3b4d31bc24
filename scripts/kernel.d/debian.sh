# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Find and fetch Debian's kernel packages. None is ever installed: the headers
# would pull their kernel into the host's /boot.

# metapackage image|headers KERNEL
metapackage()
{
	case $2 in
	6.12) echo "linux-$1-$2-amd64" ;;
	ppc64el) echo "linux-$1-6.12-powerpc64le-64k" ;;
	s390x) echo "linux-$1-s390x" ;;
	*) echo "linux-$1-amd64" ;;
	esac
}

# The version that apt would install, if it belongs to SERIES.
candidate()
{
	{ apt-cache show --no-all-versions "$(metapackage image "$1")" 2>/dev/null || true; } |
		sed -n "s/^Version: \\($1\\..*\\)/\\1/p"
}

# Asking apt takes a second or more, so the answer is kept until its lists change.
point_release()
{
	local memo=$CACHE/$1.version version

	if [[ ! -s $memo || /var/lib/apt/lists -nt $memo ]]; then
		version=$(candidate "$1")
		if [[ -z $version && -s $memo ]]; then
			version=$(<"$memo")
		elif [[ -z $version ]]; then
			apt_update
			version=$(candidate "$1")
		fi
		[[ -n $version ]] ||
			die "apt offers no Linux $1: this needs Debian 12 on amd64, with bookworm-security"
		mkdir -p "$CACHE"
		echo "$version" >"$memo.$$"
		mv "$memo.$$" "$memo"
	fi
	cat "$memo"
}

# source_package VERSION
source_package()
{
	echo "linux-source-$(grep -oE '^[0-9]+\.[0-9]+' <<<"$1")"
}

# source_tarball KERNEL VERSION
source_tarball()
{
	echo "$CACHE/source/$1/$2.tar.xz"
}

# fetch_source KERNEL VERSION
fetch_source()
(
	tarball=$(source_tarball "$@")
	dir=${tarball%/*}

	lock "$dir.lock" "the source of $1"
	[[ ! -f $tarball ]] || exit 0

	say "downloading the Linux $2 source (150 MB)"
	rm -rf "$dir"
	download "$dir/deb" "$(source_package "$2")=$2" &&
		dpkg -x "$dir"/deb/*.deb "$dir/deb" &&
		mv "$dir/deb/usr/src/$(source_package "$2").tar.xz" "$tarball" &&
		rm -rf "$dir/deb"
)

# unpack_source KERNEL VERSION DIR [PATH]...
unpack_source()
{
	local paths=("${@:4}")

	mkdir -p "$3"
	tar -I 'xz -T0' -xf "$(source_tarball "$1" "$2")" -C "$3" --no-same-owner \
		--strip-components=1 "${paths[@]/#/$(source_package "$2")/}"
}
