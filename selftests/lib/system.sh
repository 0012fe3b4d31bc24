#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# For tests that change more than their own jobs: the module, and the test network.

reload_module()
{
	[[ ${KCMPING_KO-} ]] || skip "needs KCMPING_KO, the module's path"
	await has_live 0 leftovers
	rmmod kcmping
	insmod "$KCMPING_KO"
}

# The case may delete the test network's links; they come back when it ends.
owns_network()
{
	at_exit "$HERE/net-setup.sh"
}

delete_link()
{
	timeout 60 rdma link delete "$1" || fail "deleting $1 failed or hung"
}
