#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A fault in 6.1, without kcmping: destroying a connected id just after its rxe link
# has gone down can hang, while the kernel logs cm_destroy_id_wait_timeout. It takes
# some dozens of rounds.

rmmod kcmping

for port in {7001..7200}; do
	rping -s -P -a 192.0.2.2 -p "$port" &>/dev/null &
	pids=($!)
	sleep 0.2
	for _ in 1 2 3 4; do
		rping -c -I 192.0.2.1 -a 192.0.2.2 -p "$port" &>/dev/null &
		pids+=($!)
	done
	sleep 0.6

	ip link set veth0 down
	kill -9 "${pids[@]}"
	wait 2>/dev/null
	echo "port $port is done"

	ip link set veth0 up
	rdma link delete rxe0
	rdma link delete rxe1
	rdma link add rxe0 type rxe netdev veth0
	rdma link add rxe1 type rxe netdev veth1
done
