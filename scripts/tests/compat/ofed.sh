# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A stand-in for the tree that MLNX_OFED leaves in /usr/src/ofa_kernel.

# make_ofed DIR KERNEL VERSION: the RDMA core of that cached kernel, whose headers
# are marked with VERSION, and whose symbols all have the version 0x0fed000VERSION.
make_ofed()
{
	local headers=("$2"/usr/src/*-common/include)

	mkdir -p "$1"/include/{linux,uapi}
	cp -r "${headers[0]}/rdma" "$1/include"
	cp -r "${headers[0]}/uapi/rdma" "$1/include/uapi"
	echo "#define OFED_VERBS $3" >>"$1/include/rdma/ib_verbs.h"
	echo "#define OFED_UAPI $3" >>"$1/include/uapi/rdma/ib_user_verbs.h"
	echo "#define OFED_BACKPORTS $3" >"$1/include/linux/compat-2.6.h"
	sed -En "s|^\\w+(\\t\\w+\\t)(drivers/infiniband/core/)|0x0fed000$3\\1/ofed/\\2|p" \
		"$2/build/Module.symvers" >"$1/Module.symvers"
	# As a package would leave them.
	find "$1" -type f -exec touch -d 2020-01-01 {} +
}

# symbol_version MODULE SYMBOL: nothing, if MODULE does not use SYMBOL.
symbol_version()
{
	modprobe --dump-modversions "$1" | awk -v symbol="$2" '$2 == symbol { print $1 }'
}
