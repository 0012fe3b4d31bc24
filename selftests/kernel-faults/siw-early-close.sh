#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A fault in siw, without kcmping. It corrupts the kernel: run it only in a guest.
#
# Until siw accepts a TCP connection, its socket points to the listener's endpoint.
# If the peer closes it by then, siw_cm_llp_state_change() has the listener closed
# instead, and siw_destroy_listen() later drops a reference that is already gone.

ADDRESS=198.51.100.1
PORT=7174

listens()
{
	[[ $(ss -Htln src $ADDRESS:$PORT) ]]
}

rmmod kcmping
rping -s -a $ADDRESS -p $PORT &
until listens; do sleep 0.1; done

# With one CPU and a real-time priority, the close comes before siw's work can run.
echo 0 >/sys/devices/system/cpu/cpu1/online
chrt --fifo 1 bash -c ": <>/dev/tcp/$ADDRESS/$PORT"
sleep 1

listens || echo "the listener has gone"
kill $!
wait
