#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A fault in siw, without kcmping. It needs lockdep, and a siw without the fix that
# scripts/kernel.d/debug.sh applies.
#
# siw's socket callbacks take sk_callback_lock with softirqs enabled. TCP takes it for
# writing, inside a lock that softirqs use, as it drops a connection that nobody accepted.

ADDRESS=198.51.100.1

rmmod kcmping
rping -s -a $ADDRESS -S 60000 &
until [[ $(ss -Htln src $ADDRESS) ]]; do sleep 0.1; done
rping -c -a $ADDRESS -S 60000 -C 50
wait

perl -MIO::Socket::INET -e '
	my $listener = IO::Socket::INET->new(LocalAddr => "127.0.0.1:7000", Listen => 1) or die;
	my $client = IO::Socket::INET->new("127.0.0.1:7000") or die;
	close $listener'
grep debug_locks /proc/lockdep_stats
