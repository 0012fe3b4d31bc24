# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
#
# The initramfs: busybox, scripts/guest/init and the drivers for the host's root.

# Unpacked, not installed: the package would replace the host's own busybox and
# rebuild the initramfs in its /boot.
fetch_busybox()
(
	dir=$CACHE/busybox.deb

	lock "$CACHE/busybox.lock" busybox
	[[ ! -f $CACHE/busybox ]] || exit 0
	rm -rf "$dir"
	download "$dir" busybox-static || { apt_update && download "$dir" busybox-static; }
	dpkg -x "$dir"/*.deb "$dir"
	mv "$dir/bin/busybox" "$CACHE/busybox"
	rm -rf "$dir"
)

# make_initramfs KERNEL RUN: write RUN/initramfs.
make_initramfs()
{
	local tree=$2/tree release module

	release=$(<"$1/release")
	mkdir -p "$tree"/{bin,modules}
	if is_foreign; then
		cp "$root/bin/busybox" "$tree/bin"
	else
		fetch_busybox
		cp "$CACHE/busybox" "$tree/bin"
	fi
	cp "$SCRIPTS/guest/init" "$tree/init"

	modprobe -C /dev/null -d "$1" -S "$release" --show-depends \
		-a virtio_pci 9pnet_virtio 9p overlay |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do
			cp "$module" "$tree/modules"
			echo "/modules/${module##*/}"
		done >"$tree/modules/order"

	# check_path has made sure that these need no more quoting.
	cat >"$tree/paths" <<-END
		checkout='$ROOT'
		kernel='$1'
		root='$root'
		products='$2/products'
	END

	(cd "$tree" && find . | cpio --quiet -o -H newc -R 0:0) >"$2/initramfs"
}
