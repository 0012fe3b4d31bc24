#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Kbuild's choice of an RDMA core, and base/compat.h, against stand-ins for OFED.
# What is built is compat/user.c, in the tree that DKMS would get.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/tests/compat/ofed.sh
. "$SCRIPTS/tests/compat/ofed.sh"

OLD=$("$SCRIPTS/kernel" 6.1) NEW=$("$SCRIPTS/kernel" 6.12)
OFED_HOME=$TMP/ofa_kernel
unset OFED_DIR

given_the_source_for_dkms()
{
	DESTDIR=$TMP "$SCRIPTS/install" dkms
	tree=$(echo "$TMP"/usr/src/kcmping-*) module=$tree/kcmping.ko
	cp "$SCRIPTS/tests/compat/user.c" "$tree"
}

# build KERNEL [VARIABLE=VALUE]...
build()
{
	kbuild "$tree" "$1/build" kcmping-y=user.o KCFLAGS=-Werror "ofed-home=$OFED_HOME" \
		OFED_DIR= "${@:2}" modules
}

# exported KERNEL SYMBOL: its version
exported()
{
	awk -v symbol="$2" '$2 == symbol { print $1 }' "$1/build/Module.symvers" | grep . ||
		echo "the kernel does not export $2"
}

# chosen [VARIABLE=VALUE]...: the symbols that Kbuild adds for a kernel "1.2.3"
chosen()
{
	# shellcheck disable=SC2016
	run make -s -f "$tree/Kbuild" --eval 'show: ; @echo $(KBUILD_EXTRA_SYMBOLS)' show \
		KERNELRELEASE=1.2.3 UTS_MACHINE=x86_64 "ofed-home=$TMP/layout/ofa_kernel" "$@"
}

# lay_out DIR...: these are the only OFED trees
lay_out()
{
	local dir

	rm -rf "$TMP/layout"
	for dir in "${@/#/$TMP/layout/}"; do
		mkdir -p "$dir/include/rdma"
		touch "$dir"/{Module.symvers,include/rdma/ib_verbs.h}
	done
}

without_ofed_the_kernels_own_core_is_used()
{
	build "$NEW"
	is "$(modinfo -F verbs "$module")" OFED_VERBS
	is "$(symbol_version "$module" ib_send_cm_mra)" "$(exported "$NEW" ib_send_cm_mra)"
}

# Mainline 6.12 lacks this one.
a_backported_workqueue_is_found()
{
	is "$(symbol_version "$module" system_dfl_wq)" "$(exported "$NEW" system_dfl_wq)"
}

given_a_newer_ofed_on_an_older_kernel()
{
	ofed=$OFED_HOME/x86_64/$(<"$OLD/release")
	make_ofed "$ofed" "$NEW" 1
	sed -i '/IB_CM_MRA_FLAG_DELAY/d
		/^int ib_send_cm_mra(/,/;/c int ib_prepare_cm_mra(struct ib_cm_id *cm_id);' \
		"$ofed/include/rdma/ib_cm.h"
	sed -i 's/ib_send_cm_mra/ib_prepare_cm_mra/' "$ofed/Module.symvers"
	run build "$OLD"
}

ofeds_headers_come_before_the_kernels()
{
	is "$out$err" ""
	is "$(modinfo -F verbs "$module")" 1
	is "$(modinfo -F uapi "$module")" 1
	is "$(modinfo -F backports "$module")" 1
}

ofeds_symbol_versions_replace_the_kernels()
{
	is "$(symbol_version "$module" ib_sa_path_rec_get)" 0x0fed0001
	is "$(symbol_version "$module" queue_work_on)" "$(exported "$OLD" queue_work_on)"
}

rdma_features_are_ofeds_and_the_others_the_kernels()
{
	is "$(symbol_version "$module" ib_prepare_cm_mra)" 0x0fed0001
	is "$(symbol_version "$module" ib_send_cm_mra)" ""
	is "$(symbol_version "$module" system_unbound_wq)" "$(exported "$OLD" system_unbound_wq)"
}

# 6.1's core, whose SA callback counts in an int.
an_older_ofed_works_on_a_newer_kernel()
{
	make_ofed "$TMP/elsewhere" "$OLD" 2
	build "$NEW" "OFED_DIR=$TMP/elsewhere"
	is "$(symbol_version "$module" ib_sa_path_rec_get)" 0x0fed0002
}

an_upgrade_of_ofed_recompiles()
{
	make_ofed "$TMP/elsewhere" "$OLD" 3
	build "$NEW" "OFED_DIR=$TMP/elsewhere"
	is "$(modinfo -F verbs "$module")" 3
}

each_layout_of_ofed_is_found()
{
	local dir

	for dir in ofa_kernel{-dkms/x86_64,/x86_64,}/1.2.3; do
		lay_out "$dir" ofa_kernel/{default,x86_64/1.2.4}
		chosen
		is "$out$err" "$TMP/layout/$dir/Module.symvers"
	done
	lay_out ofa_kernel/default
	echo KVERSION=1.2.3 >"$TMP/layout/ofa_kernel/default/configure.mk.kernel"
	chosen
	is "$out$err" "$TMP/layout/ofa_kernel/default/Module.symvers"
}

ofed_for_another_kernel_is_passed_over_with_a_warning()
{
	lay_out ofa_kernel/{default,x86_64/1.2.34}
	echo KVERSION=1.2.34 >"$TMP/layout/ofa_kernel/default/configure.mk.kernel"
	chosen
	is "$status $out" "0 "
	has "$err" "OFED has no tree for 1.2.3"
}

ofed_can_be_declined()
{
	lay_out ofa_kernel/1.2.3
	chosen OFED_DIR=none
	is "$status $out$err" "0 "
}

a_directory_that_is_not_ofed_is_refused()
{
	local dir

	lay_out ofa_kernel/1.2.3
	cd "$TMP/layout"
	for dir in "$TMP" ofa_kernel/1.2.3; do
		chosen "OFED_DIR=$dir"
		is "$status" 2
		has "$err" "'$dir' is not an OFED tree"
	done
}

run_cases given_the_source_for_dkms \
	without_ofed_the_kernels_own_core_is_used \
	a_backported_workqueue_is_found \
	given_a_newer_ofed_on_an_older_kernel \
	ofeds_headers_come_before_the_kernels \
	ofeds_symbol_versions_replace_the_kernels \
	rdma_features_are_ofeds_and_the_others_the_kernels \
	an_older_ofed_works_on_a_newer_kernel \
	an_upgrade_of_ofed_recompiles \
	each_layout_of_ofed_is_found \
	ofed_for_another_kernel_is_passed_over_with_a_warning \
	ofed_can_be_declined \
	a_directory_that_is_not_ofed_is_refused
