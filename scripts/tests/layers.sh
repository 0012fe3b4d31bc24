#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The layering check accepts a sound tree, and catches a breach of each rule.

# shellcheck source=scripts/tests/lib.sh
. "$(dirname "$0")/lib.sh"

KMOD=$TMP/kmod

# add FILE LINE...
add()
{
	mkdir -p "$(dirname "$KMOD/$1")"
	printf '%s\n' "${@:2}" >>"$KMOD/$1"
}

# conn_file NAME CALLEE: conn/NAME.c defines NAME, and calls CALLEE
conn_file()
{
	add "conn/$1.c" ''
	echo ".globl $1; $1: .long $2" | as -o "$KMOD/conn/$1.o"
}

# sound_tree [FUNCTION]: the raw back end's object calls FUNCTION.
sound_tree()
{
	rm -rf "$KMOD"
	add main.c '#include "control/configfs.h"'
	add job/job.c '#include <linux/kthread.h>' '#include "job/job.h"' '#include "base/wait.h"'
	add cm/rdma_cm.c '#include <rdma/rdma_cm.h>'
	add cm/ib_cm.c '#include <rdma/ib_cm.h>'
	add base/compat.h '#if LINUX_VERSION_CODE'
	printf '0x0\t%s\tdrivers/infiniband/core/%s\tEXPORT_SYMBOL\n' \
		rdma_connect rdma_cm ib_send_cm_req ib_cm >"$TMP/symvers"
	echo ".long ${1-ib_send_cm_req}" | as -o "$KMOD/cm/ib_cm.o"
	add verbs/port.c 'rdma_protocol_iwarp(ibdev, 1)'
	conn_file link memcpy
	conn_file wait link
}

layers()
{
	run "$SCRIPTS/lint.d/layers" "$KMOD" "$KMOD" "$TMP/symvers"
}

# refused FILE LINE COMPLAINT
refused()
{
	sound_tree
	add "$1" "$2"
	layers
	is "$status" 1
	has "$out" "$1"
	has "$out" "$3"
}

a_sound_tree_passes()
{
	sound_tree
	layers
	is "$status $out$err" "0 "
}

an_upward_include_fails()
{
	refused verbs/qp.c '#include "cm/cm.h"' "verbs may not include cm/cm.h"
	refused base/wait.h '# include <job/job.h>' "base may not include job/job.h"
}

an_include_that_hides_its_layer_fails()
{
	refused verbs/qp.c '#include "base/../cm/cm.h"' "relative to kmod/"
	refused verbs/qp.c '#include "qp.h"' "relative to kmod/"
}

a_file_outside_the_layers_fails()
{
	refused misc/util.c '' "belongs to no layer"
}

a_cm_header_outside_its_back_end_fails()
{
	refused cm/ib_cm.c '#include <rdma/rdma_cm.h>' "only cm/rdma_"
	refused cm/cm.h '#include <rdma/ib_cm.h>' "only cm/ib_"
}

a_version_test_outside_compat_fails()
{
	refused job/job.c '#if LINUX_VERSION_CODE > 1' "only base/compat.h"
}

an_rdma_cm_symbol_in_the_raw_back_end_fails()
{
	sound_tree rdma_connect
	layers
	is "$status" 1
	has "$out" "uses rdma_connect"
}

asking_what_a_device_is_fails()
{
	refused conn/wait.c 'if (kcmping_cm_is_iwarp(id))' "ask struct kcmping_port"
	refused workload/cost.c 'case RDMA_DRIVER_RXE:' "ask struct kcmping_port"
}

asking_which_workload_it_is_fails()
{
	refused job/admit.c 'if (test->workload == KCMPING_WORKLOAD_bw)' "ask struct kcmping_workload"
}

a_circle_of_calls_in_conn_fails()
{
	sound_tree
	conn_file close wait
	conn_file link close
	layers
	is "$status" 1
	has "$out" "in a circle"
	has "$out" "close.c"
}

a_missing_object_fails()
{
	sound_tree
	rm "$KMOD/cm/ib_cm.o"
	layers
	is "$status" 1
}

run_cases a_sound_tree_passes \
	an_upward_include_fails \
	an_include_that_hides_its_layer_fails \
	a_file_outside_the_layers_fails \
	a_cm_header_outside_its_back_end_fails \
	a_version_test_outside_compat_fails \
	an_rdma_cm_symbol_in_the_raw_back_end_fails \
	asking_what_a_device_is_fails \
	asking_which_workload_it_is_fails \
	a_circle_of_calls_in_conn_fails \
	a_missing_object_fails
