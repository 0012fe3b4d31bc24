#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Install what is already built into a DESTDIR, use it in a guest, and remove it.
# deb.sh has the slow part: building from a clone, and the packages in a guest.
# rpm.sh has that of the RPMs.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

# A guest cannot see this host's /tmp.
mkdir -p "$BUILD"
WORK=$(mktemp -d "$BUILD/install.XXXXXX")
trap 'rm -rf "$TMP" "$WORK"' EXIT

KERNEL=$("$SCRIPTS/kernel" 6.12)
RELEASE=$(<"$KERNEL/release")
export DESTDIR="$WORK/a root" PREFIX=/opt/k KDIR=$KERNEL/build
unset DOCDIR UNITDIR KSELFTEST_DIR SIGN_KEY SIGN_CERT
TOP=$DESTDIR$PREFIX
MODULE=$DESTDIR/lib/modules/$RELEASE/updates/kcmping.ko
KSELFTESTS=$TOP/libexec/kselftests

# The kernel's own runner, which takes a while to find in its tarball.
kselftest_runner()
(
	# shellcheck source=scripts/kernel.d/debian.sh
	. "$SCRIPTS/kernel.d/debian.sh"
	dir=$CACHE/kselftest

	lock "$dir.lock" "kselftest's runner"
	if [[ ! -d $dir ]]; then
		version=$(point_release 6.12)
		fetch_source 6.12 "$version"
		unpack_source 6.12 "$version" "$WORK" tools/testing/selftests/{run_kselftest.sh,kselftest}
		mv -T "$WORK/tools/testing/selftests" "$dir"
	fi
	echo "$dir"
)

files()
{
	find "$DESTDIR" ! -type d -printf '%P\n' | sort
}

install_module()
{
	run env "$@" "$SCRIPTS/install" module "$BUILD/6.12/kcmping.ko"
}

given_a_key_and_a_system_with_other_files()
{
	"$SCRIPTS/deps" deb rpm package
	"$SCRIPTS/build" module 6.12
	quietly openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test-key \
		-keyout "$TMP/key" -outform DER -out "$TMP/cert"
	mkdir -p "$KSELFTESTS" "$TOP/bin"
	runner=$(kselftest_runner)
	cp -rT "$runner" "$KSELFTESTS"
	echo other:test.sh >"$KSELFTESTS/kselftest-list.txt"
	touch "$TOP/bin/other"
	before=$(files)
}

a_bad_key_installs_nothing()
{
	install_module "SIGN_KEY=$TMP/key"
	is "$status $err" "2 install: SIGN_KEY and SIGN_CERT go together"
	install_module "SIGN_KEY=$TMP/cert" "SIGN_CERT=$TMP/cert"
	is "$status" 1
	has "$err" "cannot sign"
	is "$(files)" "$before"
}

a_relative_prefix_is_refused()
{
	install_module PREFIX=opt
	is "$status $err" "2 install: PREFIX must be an absolute path, not 'opt'"
}

the_module_is_unsigned_by_default()
{
	install_module
	is "$status $(modinfo -F name "$MODULE") $(modinfo -F signer "$MODULE")" "0 kcmping "
}

# A module ends with its signature, 8 bytes, the signature's length and a 28-byte mark.
a_key_signs_the_module()
{
	local length

	install_module "SIGN_KEY=$TMP/key" "SIGN_CERT=$TMP/cert"
	is "$(modinfo -F signer "$MODULE")" test-key
	length=$(tail -c 32 "$MODULE" | od -An -N 4 -t u4 --endian=big)
	head -c -$((length + 40)) "$MODULE" >"$TMP/body"
	tail -c $((length + 40)) "$MODULE" | head -c -40 >"$TMP/signature"
	openssl x509 -inform DER -in "$TMP/cert" -out "$TMP/pem"
	quietly openssl cms -verify -binary -inform DER -in "$TMP/signature" -content "$TMP/body" \
		-certfile "$TMP/pem" -CAfile "$TMP/pem" -purpose any -out /dev/null
}

the_tool_comes_with_its_manual_completion_and_unit()
{
	quietly make -C "$ROOT" install-tool
	cmp "$TOP/bin/kcmping" "$BUILD/bin/kcmping"
	cmp "$TOP/bin/kcmping-report" "$BUILD/bin/kcmping-report"
	cmp "$TOP/share/bash-completion/completions/kcmping" "$ROOT/tools/kcmping.bash"
	cmp "$TOP/share/doc/kcmping/usage.rst" "$ROOT/Documentation/usage.rst"
	grep -qi '^\.TH "\?kcmping"\? "\?8' "$TOP/share/man/man8/kcmping.8"
	has "$(<"$TOP/lib/systemd/system/kcmping.service")" 'ExecStart="/opt/k/bin/kcmping" serve'
}

the_tool_finds_its_report_program_even_under_destdir()
{
	run "$TOP/bin/kcmping" report "$ROOT/tools/report/tests/saved/0.1.0/reg.json" -o -
	is "$status $err" "0 "
	has "$out" ">10020/s<"
}

the_report_program_needs_no_libkmod()
{
	run readelf --dynamic "$TOP/bin/kcmping-report"
	has "$out" libfmt
	[[ $out != *libkmod* ]]
}

the_selftests_join_a_kselftest_list_once()
{
	quietly make -C "$ROOT" install-selftests
	quietly make -C "$ROOT" install-selftests
	is "$(sort "$KSELFTESTS/kselftest-list.txt" | uniq -d)" ""
	grep -qx other:test.sh "$KSELFTESTS/kselftest-list.txt"
	for test in $(make -s -C "$ROOT/selftests" list); do
		grep -qx "kcmping:$test" "$KSELFTESTS/kselftest-list.txt"
		[[ -x $KSELFTESTS/kcmping/$test ]]
	done
}

a_directory_that_is_not_a_collection_is_left_alone()
{
	mkdir -p "$TMP/mine/kcmping"
	run env DESTDIR="$TMP" KSELFTEST_DIR=/mine "$SCRIPTS/install" selftests
	has "$status $err" "1 install: $TMP/mine/kcmping exists"
	DESTDIR=$TMP KSELFTEST_DIR=/mine "$SCRIPTS/install" remove
	[[ -d $TMP/mine/kcmping ]]
}

nothing_is_set_to_load_or_start_and_no_test_module_is_there()
{
	is "$(files | grep -E '\.ko$|\.wants/|modules-load|modprobe|udev|preset|^etc/')" \
		"${MODULE#"$DESTDIR"/}"
}

given_a_guest_that_uses_it()
{
	local modules=$WORK/lib/modules/$RELEASE

	# depmod is quick with only these, and slow in a guest.
	mkdir -p "$modules"
	cp -r "$KERNEL/lib/modules/$RELEASE/kernel"/{drivers/infiniband/core,fs/configfs} \
		"$KERNEL/lib/modules/$RELEASE"/modules.{order,builtin*} "${MODULE%/*}" "$modules"
	depmod -b "$WORK" "$RELEASE"
	run "$SCRIPTS/vm" --no-build --log "$LOGS/install.console" \
		-- scripts/tests/install/use-destdir "$TOP" "$WORK"
}

the_units_command_loads_the_module_serves_and_stops()
{
	is "$status $err" "0 "
	has "$out" "server-ib_cm: listening"
	has "$out" "the server ended with 0"
}

run_kselftest_tests_a_named_device_and_peer()
{
	has "$out" "# ok 2 ping_is_verified ib_cm"
	has "$out" $'\nok 1 selftests: kcmping: hardware.sh\n'
}

the_selftests_leave_a_users_jobs_alone()
{
	has "$out" $'\nok 2 selftests: kcmping: hotplug.sh # SKIP\n'
	has "$out" "jobs after the selftests: server-ib_cm server-rdma_cm"$'\n'
}

uninstall_leaves_what_was_there()
{
	make -s -C "$ROOT" uninstall
	is "$(files)" "$before"
	is "$(<"$KSELFTESTS/kselftest-list.txt")" other:test.sh
	is "$(find "$DESTDIR" -name '*kcmping*')" ""
}

the_dkms_package_is_clean_under_lintian()
{
	quietly "$SCRIPTS/deb" --dkms-only "$TMP"
	quietly lintian --fail-on error,warning "$TMP"/kcmping-dkms_*.deb
}

the_dkms_package_has_the_modules_source_and_no_other()
{
	dpkg -x "$TMP"/kcmping-dkms_*.deb "$TMP/deb"
	cd "$TMP"/deb/usr/src/kcmping-"$(modinfo -F version "$BUILD/6.12/kcmping.ko")"
	is "$(echo *)" "Kbuild dkms.conf kmod"
	diff -r kmod "$ROOT/kmod"
}

the_dkms_rpm_has_the_same_source()
{
	quietly "$SCRIPTS/rpm" --dkms-only "$TMP"
	rpm2cpio "$TMP"/kcmping-dkms-*.rpm | cpio --quiet -idD "$TMP/rpm"
	diff -r "$TMP"/{deb,rpm}/usr/src
}

LC_ALL=C
run_cases given_a_key_and_a_system_with_other_files \
	a_bad_key_installs_nothing \
	a_relative_prefix_is_refused \
	the_module_is_unsigned_by_default \
	a_key_signs_the_module \
	the_tool_comes_with_its_manual_completion_and_unit \
	the_tool_finds_its_report_program_even_under_destdir \
	the_report_program_needs_no_libkmod \
	the_selftests_join_a_kselftest_list_once \
	a_directory_that_is_not_a_collection_is_left_alone \
	nothing_is_set_to_load_or_start_and_no_test_module_is_there \
	given_a_guest_that_uses_it \
	the_units_command_loads_the_module_serves_and_stops \
	run_kselftest_tests_a_named_device_and_peer \
	the_selftests_leave_a_users_jobs_alone \
	uninstall_leaves_what_was_there \
	the_dkms_package_is_clean_under_lintian \
	the_dkms_package_has_the_modules_source_and_no_other \
	the_dkms_rpm_has_the_same_source
