// SPDX-License-Identifier: GPL-2.0-only
#include "run/schedule.h"

#include "base/text.h"
#include "base/units.h"
#include "host/address.h"
#include "host/ports.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping {
namespace {

void refuse_duplicate_hosts(const std::vector<ListedHost>& hosts)
{
    std::set<std::string> names;
    std::map<std::string, const ListedHost*> owners;
    for (const ListedHost& host : hosts) {
        if (!names.insert(host.name).second)
            throw usage_error(
                fmt::format("--all-pairs: {} is in the list twice", printable(host.name)));
        for (const auto& address : host.addresses)
            if (const auto* owner = owners.emplace(address, &host).first->second; owner != &host)
                throw usage_error(fmt::format("--all-pairs: {} and {} are the same host, {}",
                                              printable(owner->name), printable(host.name),
                                              printable(address)));
    }
}

std::vector<size_t> places_with(const std::vector<ListedHost>& hosts,
                                const std::set<std::string>& addresses)
{
    const auto is_wanted = [&](const std::string& address) { return addresses.contains(address); };
    std::vector<size_t> places;
    for (size_t place = 0; place < hosts.size(); ++place)
        if (std::ranges::any_of(hosts[place].addresses, is_wanted))
            places.push_back(place);
    return places;
}

std::vector<std::string> addresses_if_known(const std::string& name, int family)
{
    try {
        auto addresses = resolve(name, family);
        std::ranges::transform(addresses, addresses.begin(), without_scope);
        return addresses;
    } catch (const Fatal& fatal) {
        if (fatal.failure().reason != "unknown_host")
            throw;
        return {};
    }
}

OwnAddresses own_gids(const Options& options)
{
    OwnAddresses own;
    for (const Port& port : read_ports()) {
        const bool chosen =
            options.get("device", port.device) == port.device &&
            parse_count(options.get("device_port")).value_or(port.number) == port.number;
        for (const Gid& gid : port.gids) {
            own.all.insert(canonical_address(gid.value));
            if (chosen)
                own.chosen.insert(canonical_address(gid.value));
        }
    }
    return own;
}

OwnAddresses own_ip_addresses(const Target& target)
{
    // Debian gives a host's own name this address, which no interface lists.
    OwnAddresses own{.all = {"127.0.1.1"}};
    for (const auto& [interface, addresses] : local_addresses())
        for (const auto& address : addresses)
            own.all.insert(address);
    if (!target.source.empty()) {
        const auto sources = addresses_if_known(target.source, target.family);
        own.chosen = {sources.begin(), sources.end()};
        return own;
    }
    for (const auto& [address, netdev, device] : rdma_addresses())
        if (netdev == target.interface || device == target.options.get("device"))
            own.chosen.insert(address);
    return own;
}

} // namespace

size_t find_place(const std::vector<ListedHost>& hosts, const OwnAddresses& own)
{
    refuse_duplicate_hosts(hosts);
    const auto places = places_with(hosts, own.all);
    if (places.empty())
        throw Fatal("usage", "--all-pairs: this host is not in the list",
                    "list every host, this one too, by an address or a GID that \"kcmping "
                    "doctor\" shows on it, or by a name for that address");
    if (places.size() == 1)
        return places.front();
    if (const auto chosen = places_with(hosts, own.chosen); chosen.size() == 1)
        return chosen.front();
    throw Fatal("usage",
                fmt::format("--all-pairs: this host is in the list twice, as {} and as {}",
                            printable(hosts[places[0]].name), printable(hosts[places[1]].name)),
                "list each host once, or choose among its entries with -I or --device");
}

size_t find_own_place(const std::vector<Target>& targets)
{
    const Target& first = targets.front();
    const bool by_gid = first.options.has("dgid");
    std::vector<ListedHost> hosts;
    hosts.reserve(targets.size());
    for (const Target& target : targets)
        hosts.push_back({target.name(), by_gid ? std::vector{canonical_address(target.name())}
                                               : addresses_if_known(target.host, target.family)});
    return find_place(hosts, by_gid ? own_gids(first.options) : own_ip_addresses(first));
}

} // namespace kcmping
