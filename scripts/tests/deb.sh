#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# From a clone of the last commit: make install and make deb, and then the packages
# in a guest. DKMS compiles there, so this is too slow for "make check".

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/tests/compat/ofed.sh
. "$SCRIPTS/tests/compat/ofed.sh"

# A guest cannot see this host's /tmp.
mkdir -p "$BUILD"
WORK=$(mktemp -d "$BUILD/install.XXXXXX")
trap 'rm -rf "$TMP" "$WORK"' EXIT

KERNEL=$("$SCRIPTS/kernel" 6.1)
RELEASE=$(<"$KERNEL/release")
CLONE=$WORK/clone
LOGS=${KCMPING_TEST_LOGS:-$BUILD/logs/$(date +%Y%m%d-%H%M%S)-deb-$$}

fact()
{
	sed -n "s/^@ $1 /$1: /p" <<<"$out"
}

given_a_clone()
{
	git clone -q "file://$ROOT" "$CLONE"
	make_ofed "$WORK/ofed" "$KERNEL" 1
}

make_installs_a_module_for_ofed_and_uninstalls()
{
	local module=$TMP/root/lib/modules/$RELEASE/updates/kcmping.ko
	local make=(make -C "$CLONE" "KDIR=$KERNEL/build" "DESTDIR=$TMP/root" PREFIX=/usr)

	quietly "${make[@]}" install "OFED_DIR=$WORK/ofed"
	is "$(find "$TMP/root" -name '*.ko')" "$module"
	is "$(symbol_version "$module" rdma_resolve_addr)" 0x0fed0001
	has "$("$TMP/root/usr/bin/kcmping" --version)" "$(modinfo -F version "$module")"
	quietly "${make[@]}" uninstall
	is "$(find "$TMP/root" ! -type d)" ""
}

both_packages_are_clean_under_lintian()
{
	quietly make -C "$CLONE" deb
	quietly lintian --fail-on error,warning \
		"$CLONE"/build/deb/kcmping-{dkms,tools}_*.deb
	is "$(git -C "$CLONE" status --short)" ""
}

given_a_guest_that_uses_them()
{
	run "$SCRIPTS/vm" --kernel 6.1 --timeout 5400 --log "$LOGS/deb.console" \
		-- scripts/tests/install/use-packages "$KERNEL" "$CLONE/build/deb" "$WORK/ofed"
	printf '%s\n' "$out" "$err" >"$LOGS/deb.log"
	sed -n 's/^installing took/# &/p' <<<"$out"
}

the_guest_ends_well()
{
	is "$status" 0 || { tail -n 30 "$LOGS/deb.log" && false; }
}

dkms_builds_signs_and_installs_the_module()
{
	has "$(fact dkms)" "$RELEASE, x86_64: installed"
	is "$(fact module)" "module: /lib/modules/$RELEASE/updates/dkms/kcmping.ko"
	is "$(fact signer)" "signer: DKMS module signing key"
}

installing_loads_and_enables_nothing()
{
	is "$(fact loaded)" "loaded: 0"
	is "$(fact enabled)" "enabled: "
}

the_packaged_tool_compares_the_cms()
{
	is "$(fact tool)" "tool: /usr/bin/kcmping"
	is "$(fact compared)" "compared: yes"
}

the_packaged_tool_finds_its_report_program()
{
	has "$(fact report)" "Usage: kcmping report"
}

dkms_builds_ofed_first_and_then_against_it()
{
	has "$(fact ofed)" 0x0fed0001
}

purging_leaves_nothing()
{
	is "$(fact left)" "left: "
	is "$(fact indexed)" "indexed: 0"
}

run_cases given_a_clone \
	make_installs_a_module_for_ofed_and_uninstalls \
	both_packages_are_clean_under_lintian \
	given_a_guest_that_uses_them \
	the_guest_ends_well \
	dkms_builds_signs_and_installs_the_module \
	installing_loads_and_enables_nothing \
	the_packaged_tool_compares_the_cms \
	the_packaged_tool_finds_its_report_program \
	dkms_builds_ofed_first_and_then_against_it \
	purging_leaves_nothing
