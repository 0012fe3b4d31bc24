#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# kcmping doctor and --version, and what the tool says of a module that the
# kernel refuses. tools/tests/doctor_test.cpp has the cases that need no kernel.

# shellcheck source=selftests/lib/common.sh
source "${0%/*}/lib/common.sh"

SIG_ENFORCE=/sys/module/module/parameters/sig_enforce

# after COMMAND: from now on kcmping runs after this, in a mount namespace of its own
after()
{
	PRELUDE=$1
	# shellcheck disable=SC2317 # "tool" calls it
	kcmping()
	{
		unshare -m sh -c "$PRELUDE"' && exec kcmping "$@"' sh "$@"
	}
}

reload()
{
	[[ -d $STATUS ]] || insmod "$1"
}

unload()
{
	[[ ${KCMPING_KO-} ]] || skip "KCMPING_KO is not set"
	! modprobe -qn kcmping || skip "an installed module would be loaded instead"
	at_exit reload "$KCMPING_KO"
	rmmod kcmping
}

# spoil PATTERN BACK TEXT: KCMPING_KO becomes a copy, with TEXT written BACK bytes before PATTERN
spoil()
{
	local match

	match=$(LC_ALL=C grep -obUaPm1 "$1" "$KCMPING_KO" | tr -d '\0')
	cp "$KCMPING_KO" "$TMP/kcmping.ko"
	KCMPING_KO=$TMP/kcmping.ko
	printf %s "$3" | dd of="$KCMPING_KO" bs=1 seek=$((${match%%:*} - $2)) conv=notrunc status=none
}

it_describes_each_port()
{
	tool 0 doctor --json
	json "def port(\$ip): first(.ports[] | select(any(.netdevs[].addresses[]; . == \$ip)));
	      .ok and all(.checks[]; .status == \"ok\") and
	      (port(\"$SERVER\") | .state == \"active\" and .transport == \"roce\" and
		      any(.gids[]; .gid == \"::ffff:$SERVER\" and .type == \"RoCE v2\") and
		      .link.bytes_per_second > 0 and .pcie == null and
		      .path_mtu < .netdevs[0].mtu and .rdma_cm.usable and .ib_cm.usable) and
	      (port(\"$IWARP\") | .transport == \"iwarp\" and .rdma_cm.usable and
		      .ib_cm.usable == false)"
}

software_devices_suit_every_storage_protocol()
{
	tool 0 doctor --json
	json '.ports | map(select(.device | test("^(rxe|siw)"))) | length >= 3 and
	      all(.storage | [.nvme, .nfs, .smb | .client, .server] |
		  all(. == {usable: true, remark: null, lacks: []}))'
}

any_user_may_ask()
{
	# Through a descriptor, since nobody else may be allowed into its directory.
	exec 9<"$(type -P kcmping)"
	# shellcheck disable=SC2317 # "tool" calls it
	kcmping()
	{
		setpriv --reuid=65534 --regid=65534 --clear-groups /dev/fd/9 "$@"
	}
	tool 4 doctor
	expect doctor "$OUT" "*addresses *$SERVER*ok *module*problem  privilege  only root*sudo*"
	expect storage "$OUT" "*NVMe-oF *supported as host and target*"
}

it_sees_what_is_missing_and_mends_nothing()
{
	echo 99 >"$TMP/interface"
	after "umount ${JOBS%/*} && mount -t tmpfs none /sys/class/infiniband &&
	       mount --bind $TMP/interface $STATUS/interface"
	tool 1 doctor
	expect module "$OUT" "*problem  module *has interface 99*the tool is too old*"
	expect configfs "$OUT" "*warning  configfs   not mounted*mount -t configfs*"
	expect device "$OUT" "*no RDMA device*modprobe rdma_rxe*rdma link add rxe0 type rxe netdev *"

	echo 0 >"$TMP/interface"
	after "mount --bind $TMP/interface $STATUS/interface"
	tool 0 --version
	expect versions "$OUT" "kcmping [0-9]*module $(<"$STATUS/version")?"
	expect mismatch "$ERR" "*has interface 0*the module is too old*try: *rmmod kcmping*"

	# It cannot run a test, but its jobs can still be stopped.
	after "mount --bind $TMP/interface $STATUS/revision"
	tool 4 ping "$SERVER" -c 1
	expect revision "$ERR" "*has interface 1.0*the module is too old*"
	tool 0 stop --all
}

# To the module a device without kernel verbs does not exist, just like this made-up one.
a_device_without_rc_cannot_run_here()
{
	local device=$TMP/infiniband/mana_0 command

	mkdir -p "$device"/{device,ports/1/{gids,gid_attrs/ndevs}} "$TMP/mana"
	ln -s "$TMP/mana" "$device/device/driver"
	echo "1: CA" >"$device/node_type"
	echo "4: ACTIVE" >"$device/ports/1/state"
	echo ::ffff:127.0.0.1 >"$device/ports/1/gids/0"
	echo lo >"$device/ports/1/gid_attrs/ndevs/0"
	after "mount --bind $TMP/infiniband /sys/class/infiniband"

	tool 4 doctor
	expect doctor "$OUT" "*cannot work: the mana driver has no RC*problem  devices*"
	expect storage "$OUT" "*NFS *not supported as client and server: it lacks RC QPs*"
	for command in "ping $SERVER -c 1" "bw $SERVER -s 1k:4k" "compare $SERVER $IWARP" serve; do
		# shellcheck disable=SC2086 # several words
		tool 4 $command --device mana_0
		expect "$command" "$ERR" "*mana_0 cannot run tests: the mana driver*"
	done
}

it_works_with_the_module_unloaded()
{
	unload
	tool 0 doctor
	expect doctor "$OUT" "*addresses *$SERVER*ok *module *not loaded*$KCMPING_KO*"
	expect storage "$OUT" "*storage *not known*"
	[[ ! -d $STATUS ]] || fail "doctor loaded the module"
	KCMPING_KO='' tool 4 doctor
	expect missing "$OUT" "*problem  module *not installed for Linux*KCMPING_KO*"
	KCMPING_KO=/etc/hosts tool 4 doctor
	expect "no module" "$OUT" "*KCMPING_KO (/etc/hosts) is not a module*"
}

a_symbol_version_mismatch_is_explained()
{
	unload
	# In __versions, the name follows a CRC of four bytes and four of padding.
	spoil '\x00{4}ib_create_cm_id\x00' 4 nope
	tool 4 doctor
	expect doctor "$OUT" "*disagrees with *ib_cm.ko* the version of ib_create_cm_id*OFED*"
	tool 4 ping "$SERVER"
	expect ping "$ERR" "*cannot load*the version of ib_create_cm_id*OFED*"
}

another_kernels_module_is_explained()
{
	unload
	spoil 'vermagic=' -9 0
	tool 4 ping "$SERVER"
	expect ping "$ERR" "*cannot load*was built for Linux 0.*, and this is *"
}

# Enforcement cannot be switched off again, so doctor is only shown its switch.
# The kernel refuses a damaged signature in any case.
a_rejected_signature_is_explained()
{
	local good=$KCMPING_KO

	unload
	KCMPING_KO=$TMP/kcmping.ko
	{
		cat "$good"
		printf 'junk\0\0\2\0\0\0\0\0\0\0\0\4~Module signature appended~\n'
	} >"$KCMPING_KO"
	tool 4 ping "$SERVER"
	expect ping "$ERR" "*cannot load*rejected the signature*mokutil*"

	KCMPING_KO=$good
	echo Y >"$TMP/enforce"
	after "mount --bind $TMP/enforce $SIG_ENFORCE"
	tool 4 doctor
	expect doctor "$OUT" "*problem  module *is*signed*mokutil*"
}

# A kernel checks either symbol versions or its release, and may not know of signatures.
cases=(another_kernels_module_is_explained)
[[ $(modinfo -F vermagic ib_cm 2>&1) != *modversions* ]] ||
	cases=(a_symbol_version_mismatch_is_explained)
[[ ! -f $SIG_ENFORCE ]] || cases+=(a_rejected_signature_is_explained)

run_cases \
	it_describes_each_port \
	software_devices_suit_every_storage_protocol \
	any_user_may_ask \
	it_sees_what_is_missing_and_mends_nothing \
	a_device_without_rc_cannot_run_here \
	it_works_with_the_module_unloaded \
	"${cases[@]}"
