// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/target.h"
#include "result/run.h"

namespace kcmping {

/// One way to HOST. An empty source is left for the module to choose.
struct Route {
    std::string address;
    std::string source;
};

/// Those that -4, -6 and -I leave, in the order to try them. There is at least one.
std::vector<Route> routes_to(const Target& target);

/// The address for a server to listen on; empty for all.
std::string listening_address(const Target& target);

/// Whether only iWARP devices could carry it.
bool is_iwarp_route(const Target& target, const Route& route);

/// Whether the run failed without reaching a server, in a way that another address might not.
bool missed_server(const Run& run);

/// One result for a run that tried several addresses: that of the last attempt, or if they all
/// missed the server, of the one that got furthest. It names the other addresses.
Run combine_attempts(std::vector<Run> attempts);

} // namespace kcmping
