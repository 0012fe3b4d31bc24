#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A fault in 6.12's rxe, without kcmping: nothing connects after a link flap.
#
# When its interface goes down, rxe moves every QP to the error state. That includes
# QP1, which carries the CM's messages, and nothing brings it back.

ping_once()
{
	rping -s -a 192.0.2.2 -p "$1" &
	until [[ $(rdma resource show cm_id) == *LISTEN*":$1"* ]]; do sleep 0.1; done
	timeout 10 rping -c -I 192.0.2.1 -a 192.0.2.2 -p "$1" -C 1
	echo "$2 the flap, rping exits with $?"
	kill $! 2>/dev/null
}

rmmod kcmping
ping_once 7001 before
ip link set veth0 down
# This brings the link up again, and waits for its GIDs.
"${0%/*}/../net-setup.sh"
ping_once 7002 after
rdma resource show qp
