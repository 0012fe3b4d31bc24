#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# make rpm, and its packages through install, upgrade and erase in a scratch root, where
# dkms and systemctl are stand-ins. It builds the tool, so it is too slow for "make check".

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/install.d/package.sh
. "$SCRIPTS/install.d/package.sh"

VERSION=$(package_version)
MODULE="-m kcmping -v $VERSION"
DKMS=$BUILD/rpm/kcmping-dkms-$VERSION-1.noarch.rpm
TOOLS=$BUILD/rpm/kcmping-tools-$VERSION-1.$(uname -m).rpm
SOURCE=$BUILD/rpm/kcmping-$VERSION-1.src.rpm
SCRATCH=$TMP/root
# Debian's rpm keeps a database in the home directory.
DATABASE=(--dbpath "$TMP/database")

# query PACKAGE OPTION...
query()
{
	rpm "${DATABASE[@]}" -qp "$@"
}

# transact OPTION...: run rpm as the scratch root's root. $log is what the scriptlets did.
transact()
{
	: >"$SCRATCH/log"
	run unshare --map-root-user rpm --root "$SCRATCH" --dbpath /database --nodeps "$@"
	is "$status" 0 || { echo "$err" && false; }
	log=$(<"$SCRATCH/log")
}

given_packages_made_without_debians_tools()
{
	local name

	"$SCRIPTS/deps" kernel tool rpm
	mkdir "$TMP/bin"
	for name in /usr/bin/{apt,dpkg,dh}*; do
		ln -s /bin/false "$TMP/bin/${name##*/}"
	done
	PATH=$TMP/bin:$PATH quietly make -C "$ROOT" rpm
}

given_a_scratch_root()
{
	local file

	for file in /bin/sh $(ldd /bin/sh | grep -o '/[^ ]*'); do
		install -D "$file" "$SCRATCH$file"
	done
	install -D "$SCRIPTS/tests/install/stand-in" "$SCRATCH/usr/sbin/dkms"
	install -D "$SCRIPTS/tests/install/stand-in" "$SCRATCH/usr/bin/systemctl"
	mkdir -p "$SCRATCH"/{dev,run/systemd/system,lib/modules/{broken/build,good/build,bare}}
	touch "$SCRATCH"/{dev/null,lib/modules/{broken,good}/build/Makefile}
}

the_packages_name_what_they_need()
{
	has "$(query "$DKMS" --requires)" dkms
	has "$(query "$DKMS" --recommends)" kcmping-tools
	has "$(query "$TOOLS" --requires)" libkmod.so.2
	has "$(query "$TOOLS" --requires)" libfmt.so
	has "$(query "$TOOLS" --recommends)" kcmping-dkms
	has "$(query "$SOURCE" --requires)" "gcc-c++ >= 11"
}

on_sles_the_spec_asks_for_a_newer_compiler()
{
	rpm2cpio "$SOURCE" | cpio --quiet -i --to-stdout kcmping.spec >"$TMP/spec"
	run rpmspec --define "suse_version 1500" --parse "$TMP/spec"
	has "$out" "gcc13-c++ >= 11"
	has "$out" "CXX=g++-13 "
}

the_tools_package_has_what_make_install_has()
{
	DESTDIR=$TMP/plain PREFIX=/usr DOCDIR=/usr/share/doc/kcmping-tools \
		quietly "$SCRIPTS/install" tool "$SCRATCH/usr/bin"
	is "$(query "$TOOLS" --queryformat '[%{FILEMODES:perms} %{FILENAMES}\n]' |
	      sed -n 's/\.gz$//; s/^[^d][^ ]* //p' | sort)" \
	   "$({ find "$TMP/plain" -type f -printf '/%P\n' &&
		query "$TOOLS" --configfiles && query "$TOOLS" --licensefiles; } | sort)"
	has "$(<"$SCRATCH/usr/lib/systemd/system/kcmping.service")" \
		"EnvironmentFile=-$(query "$TOOLS" --configfiles)"$'\nExecStart="/usr/bin/kcmping" serve'
	cmp "$SCRATCH$(query "$TOOLS" --licensefiles)" "$ROOT/LICENSE"
}

installing_builds_for_each_kernel_with_headers_and_starts_nothing()
{
	transact --install "$DKMS" "$TOOLS"
	is "$log" "dkms add $MODULE
dkms install $MODULE -k broken
dkms install $MODULE -k good"
	has "$err" "could not install the module for Linux broken"
}

the_packaged_tool_finds_its_report_program()
{
	run "$SCRATCH/usr/bin/kcmping" report "$ROOT/tools/report/tests/saved/0.1.0/reg.json" -o -
	is "$status $err" "0 "
	has "$out" "10020/s"
}

the_packaged_source_builds_the_module()
{
	local kernel

	kernel=$("$SCRIPTS/kernel" 6.1)
	cp -a "$SCRATCH/usr/src/kcmping-$VERSION" "$TMP/source"
	run kbuild "$TMP/source" "$kernel/build" modules
	is "$status $out$err" "0 "
	is "$(modinfo -F version "$TMP/source/kcmping.ko")" "$VERSION"
}

the_source_rpm_builds_a_later_release()
{
	quietly rpmbuild --rebuild --nodeps "${DATABASE[@]}" --without tools \
		--define "_topdir $TMP/later" --define "dist .1" "$SOURCE"
}

upgrading_removes_the_old_module_before_it_builds_the_new()
{
	rm -r "$SCRATCH/lib/modules/broken"
	transact --upgrade "$TMP/later/RPMS/noarch/kcmping-dkms-$VERSION-1.1.noarch.rpm"
	is "$log" "dkms remove $MODULE --all
dkms add $MODULE
dkms install $MODULE -k good"
}

replacing_the_tool_restarts_a_server_and_keeps_its_options()
{
	echo KCMPING_OPTIONS=-4 >"$SCRATCH/etc/default/kcmping"
	transact --reinstall "$TOOLS"
	is "$log" $'systemctl daemon-reload\nsystemctl try-restart kcmping.service'
	is "$(<"$SCRATCH/etc/default/kcmping")" KCMPING_OPTIONS=-4
}

erasing_stops_the_server_and_leaves_only_its_options()
{
	transact --erase kcmping-dkms kcmping-tools
	has "$log" "dkms remove $MODULE --all"
	has "$log" $'disable kcmping.service\nsystemctl stop kcmping.service'
	[[ $log != *restart* && $log != *"no source"* ]]
	is "$(find "$SCRATCH" -name '*kcmping*' -printf '%P\n')" etc/default/kcmping.rpmsave
}

without_headers_it_says_what_to_do()
{
	rm -r "$SCRATCH/lib/modules/good"
	transact --install "$DKMS"
	is "$log" "dkms add $MODULE"
	has "$err" "install the kernel's headers"
}

LC_ALL=C
run_cases given_packages_made_without_debians_tools given_a_scratch_root \
	the_packages_name_what_they_need \
	on_sles_the_spec_asks_for_a_newer_compiler \
	installing_builds_for_each_kernel_with_headers_and_starts_nothing \
	the_tools_package_has_what_make_install_has \
	the_packaged_tool_finds_its_report_program \
	the_packaged_source_builds_the_module \
	the_source_rpm_builds_a_later_release \
	upgrading_removes_the_old_module_before_it_builds_the_new \
	replacing_the_tool_restarts_a_server_and_keeps_its_options \
	erasing_stops_the_server_and_leaves_only_its_options \
	without_headers_it_says_what_to_do
