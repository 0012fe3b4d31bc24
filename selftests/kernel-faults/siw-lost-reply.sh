#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A fault in siw, without kcmping: it reads no MPA reply once TCP has seen the peer's
# FIN. If the reply is lost and the server then closes, the two arrive together, and
# the client is told that it was rejected though it was accepted.

ADDRESS=198.51.100.1
PORT=7174

rmmod kcmping
nft -f - <<END
add table ip fault
add chain ip fault in { type filter hook input priority 0; }
add rule ip fault in tcp sport $PORT @ih,0,32 0x4d504120 drop
END

rping -s -d -a $ADDRESS -p $PORT | grep ESTABLISHED &
until [[ $(ss -Htln src $ADDRESS:$PORT) ]]; do sleep 0.1; done
rping -c -a $ADDRESS -p $PORT -C 1 &
sleep 1

pkill -f "^rping -s -d -a $ADDRESS"
sleep 1
nft delete table ip fault
wait
