#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A fault in 6.12's rxe, without kcmping: a warning in rxe_completer().
#
# A READ's response takes many packets here, and some overtake the others. rxe retries
# the READ, and then meets a packet of the earlier response that it does not expect.

rmmod kcmping
for interface in veth0 veth1; do
	tc qdisc add dev $interface root netem delay 10ms reorder 25%
done

rping -s -a 192.0.2.2 -S 8000 &
until [[ $(rdma resource show cm_id) == *LISTEN* ]]; do sleep 0.1; done
timeout 60 rping -c -I 192.0.2.1 -a 192.0.2.2 -S 8000 -C 500
kill $! 2>/dev/null
dmesg | grep rxe_completer
