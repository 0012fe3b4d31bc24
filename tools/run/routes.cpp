// SPDX-License-Identifier: GPL-2.0-only
#include "run/routes.h"

#include "base/text.h"
#include "cli/place.h"
#include "cli/values.h"
#include "host/address.h"
#include "host/devices.h"
#include "host/ports.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

/// This host's name often has addresses that no RDMA device has, such as 127.0.1.1.
std::vector<std::string> resolve_own_name(const std::string& name, int family)
{
    auto addresses = resolve(name, family);
    if (addresses.size() < 2)
        return addresses;
    const auto interfaces = rdma_interfaces();
    std::stable_partition(
        addresses.begin(), addresses.end(), [&interfaces](const std::string& address) {
            return std::ranges::any_of(interfaces, [&address](const Netdev& netdev) {
                return std::ranges::count(netdev.addresses, address.substr(0, address.find('%'))) >
                       0;
            });
        });
    return addresses;
}

std::vector<std::string> sources_named(const std::string& name, int family, const Options& options)
{
    try {
        return resolve_own_name(name, family);
    } catch (const Fatal& fatal) {
        if (fatal.failure().reason != "unknown_host")
            throw;
        throw Fatal("unknown_host",
                    bad_value(options, "source", "this host has no such interface, and ").what() +
                        fatal.failure().message,
                    "give -I an interface or an address that \"kcmping doctor\" shows");
    }
}

/// How many phases of a connection it had begun.
long progress_of(const Run& run)
{
    const auto* phase = std::ranges::find(connection_phases, run.failure->detail.text("phase"));
    const long begun = phase == connection_phases.end() ? 0 : phase - connection_phases.begin() + 1;
    // An answer says more than silence does.
    return begun + (run.failure->detail.text("side") == "peer" ? 1 : 0);
}

} // namespace

std::vector<Route> routes_to_target(const Options& options)
{
    const Place source = chosen_source(options);
    const int family = chosen_family(options);
    const auto sources = source.host.empty() ? std::vector<std::string>{}
                                             : sources_named(source.host, family, options);

    std::vector<Route> routes;
    for (const auto& address : resolve(chosen_place(options).host, family)) {
        const auto match = std::ranges::find_if(sources, [&address](const std::string& own) {
            return family_of(own) == family_of(address);
        });
        if (match != sources.end() || sources.empty())
            routes.push_back({address, sources.empty() ? "" : *match, source.interface});
    }
    if (routes.empty())
        throw bad_value(options, "source",
                        "has no address of the same family as " + printable(target_name(options)));
    return routes;
}

std::string listening_address(const Options& options)
{
    const std::string host = chosen_place(options).host;
    const int family = chosen_family(options);
    if (!host.empty())
        return resolve_own_name(host, family).front();
    return family == AF_INET ? "0.0.0.0" : family == AF_INET6 ? "::" : "";
}

bool is_iwarp_route(const Route& route, const Options& options)
{
    if (options.has("device"))
        return is_iwarp(options.get("device"));
    if (!route.source.empty())
        return has_only_iwarp(route.source.substr(0, route.source.find('%')));
    return has_only_iwarp(source_for(route.address, route.interface).value_or(""));
}

bool missed_server(const Run& run)
{
    constexpr std::array reasons{"no_device",   "no_route",      "no_scope", "bad_address",
                                 "bad_gid",     "port_down",     "no_sm",    "no_path",
                                 "sa_timeout",  "timeout",       "protocol", "rejected",
                                 "no_listener", "wrong_address", "denied",   "unsupported"};
    if (!run.failure || run.snapshot.real("ops") > 0 ||
        std::ranges::count(reasons, run.failure->reason) == 0)
        return false;
    // A server that has answered is the one that was meant, but its --allow goes by address.
    if (connected(run))
        return run.failure->reason == "denied" || run.failure->reason == "wrong_address";
    const std::string phase = run.failure->detail.text("phase");
    return phase != "start" && phase != "transfer" && phase != "finish";
}

Run account_for(std::vector<Run> attempts)
{
    const bool all_missed = missed_server(attempts.back());
    const auto chosen =
        all_missed ? std::ranges::max_element(attempts, {}, progress_of) : attempts.end() - 1;
    Run run = std::move(*chosen);
    attempts.erase(chosen);
    if (attempts.empty())
        return run;

    std::vector<std::string> addresses;
    for (const Run& attempt : attempts) {
        addresses.push_back(attempt.snapshot.text("peer.address"));
        if (all_missed)
            run.failure->message +=
                fmt::format("; also tried {}: {}", addresses.back(), attempt.failure->message);
    }
    run.snapshot.set("peer.also_tried", join(addresses, " "));
    return run;
}

} // namespace kcmping
