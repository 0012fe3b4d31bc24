// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/record.h"

#include <thread>

namespace kcmping {

/// Follows the next TCP connection that this host makes to an address and port. siw keeps no
/// counters, but its connections are the kernel's own sockets, which do.
class TcpTracker {
public:
    TcpTracker(const std::string& address, uint16_t port);

    /// Nothing, if there was no such connection. Otherwise these counters:
    ///
    ///   tcp_sent, tcp_received   segments with data
    ///   tcp_resent               those that were sent again, and that the peer did not have
    ///   tcp_gaps                 how often a look found that more had come out of order
    Record finish();

private:
    Record counters_;
    std::jthread thread_;
};

} // namespace kcmping
