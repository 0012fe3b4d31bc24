// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "run/routes.h"

/// The kernel asks for a silent neighbour's MAC only once a second, and sends it nothing until it
/// has the answer. That would add up to a second to an outage, so a watch asks more often itself.
namespace kcmping::watch {

/// The host or router to which a route's packets go first. Addresses are in network form.
struct NextHop {
    uint8_t family = 0;
    int interface = 0;
    std::string address;
    std::string source;
};

/// There is none if there is no route, or the address is this host's. The interface may be empty.
std::optional<NextHop> next_hop(const Route& route, std::string interface);

/// Whether the kernel has asked for its MAC, and has had no answer.
bool is_unresolved(const NextHop& hop);

/// Sends an ARP request or a neighbour solicitation, whose answer the kernel takes as its own.
/// Returns whether it did, which it can only on Ethernet.
bool solicit(const NextHop& hop);

} // namespace kcmping::watch
