#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What older kernels cannot do. Documentation/kernel-faults.rst has the details.

# An rxe without memory windows can crash as it answers an atomic, so kcmping refuses them.
rxe_answers_atomics()
{
	[[ ! $(ibv_devinfo -v -d rxe1 2>/dev/null) =~ max_mw:[[:space:]]+0[[:space:]] ]]
}
