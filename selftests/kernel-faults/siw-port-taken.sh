#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A fault in rdma_cm, without kcmping: it drops a new device, for every user, if one
# wildcard listener cannot be extended to it. On siw, a TCP port that is taken will do.

rmmod kcmping
rdma link delete siw0

rping -s -a 0.0.0.0 -p 7001 &
listener=$!
until [[ $(rdma resource show cm_id) == *LISTEN*:7001* ]]; do sleep 0.1; done
python3 -m http.server --directory "$(mktemp -d)" 7001 &>/dev/null &
until [[ $(ss -Hltn sport 7001) ]]; do sleep 0.1; done

rdma link add siw0 type siw netdev iw0
kill $listener $!

timeout 5 rping -s -a 198.51.100.1 -p 7002
echo "rping exits with $?, where 124 would mean that it had listened"
