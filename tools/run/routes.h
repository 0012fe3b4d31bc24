// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"
#include "result/run.h"

namespace kcmping {

/// One way to HOST. What is empty is the module's to choose.
struct Route {
    std::string address;
    std::string source;
    std::string interface;
};

/// Those that -4, -6 and -I leave, in the order to try them. There is at least one.
std::vector<Route> routes_to_target(const Options& options);

/// The address for a server to listen on; empty for all.
std::string listening_address(const Options& options);

/// Whether only iWARP devices could carry it.
bool is_iwarp_route(const Route& route, const Options& options);

/// Whether the run failed without reaching a server, in a way that another address might not.
bool missed_server(const Run& run);

/// Has the last attempt at a run tell of those before it, which missed the server. If it did too,
/// the attempt that came nearest stands for them all.
Run account_for(std::vector<Run> attempts);

} // namespace kcmping
