// SPDX-License-Identifier: GPL-2.0-only
#include "host/devices.h"

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "host/ports.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>

namespace kcmping {
namespace {

constexpr const char* class_directory = "/sys/class/infiniband";

struct RdmaAddress {
    std::string address;
    std::string netdev;
    std::string device;
};

std::string ports_of(const std::string& device)
{
    return fmt::format("{}/{}/ports/", class_directory, device);
}

std::vector<RdmaAddress> rdma_addresses()
{
    std::vector<RdmaAddress> addresses;
    for (const Port& port : read_ports())
        for (const Netdev& netdev : port.netdevs)
            for (const auto& address : netdev.addresses)
                addresses.push_back({address, netdev.name, port.device});
    return addresses;
}

std::optional<uint64_t> read_counter(const std::string& path)
{
    return parse_count(read_file(path).value_or(""));
}

} // namespace

std::vector<std::string> rdma_devices()
{
    return list_directory(class_directory);
}

bool is_iwarp(const std::string& device)
{
    const auto type = read_file(fmt::format("{}/{}/node_type", class_directory, device));
    return type && type->ends_with("RNIC");
}

std::vector<std::string> describe_rdma_addresses()
{
    std::vector<std::string> routable;
    std::vector<std::string> link_local;
    for (const auto& [address, netdev, device] : rdma_addresses()) {
        if (address.starts_with("fe80:"))
            link_local.push_back(fmt::format("{}%{} ({})", address, netdev, device));
        else
            routable.push_back(fmt::format("{} ({}, {})", address, netdev, device));
    }
    // Every interface has a link-local address, and few people mean to use it.
    return routable.empty() ? link_local : routable;
}

bool has_only_iwarp(const std::string& address)
{
    if (std::ranges::none_of(rdma_devices(), is_iwarp))
        return false;
    auto holders = rdma_addresses();
    std::erase_if(holders, [&](const RdmaAddress& entry) { return entry.address != address; });
    return !holders.empty() && std::ranges::all_of(holders, is_iwarp, &RdmaAddress::device);
}

bool counts_trouble(std::string_view name)
{
    constexpr std::array words{"err",     "retry", "retrans",   "rnr",           "nak",
                               "timeout", "seq",   "duplicate", "out_of_buffer", "discard",
                               "drop",    "cnp",   "link_down"};
    const std::string text = lower(name);
    const auto mentions = [&](const char* word) { return text.find(word) != std::string::npos; };
    return std::ranges::any_of(words, mentions) && !mentions("deferred");
}

Counters::Counters(const std::string& device)
{
    for (const auto& name : device.empty() ? rdma_devices() : std::vector{device}) {
        for (const auto& port : list_directory(ports_of(name))) {
            for (const char* group : {"/hw_counters/", "/counters/"}) {
                const std::string directory = ports_of(name) + port + group;
                auto files = list_directory(directory);
                std::erase_if(files, [](const std::string& file) { return !counts_trouble(file); });
                for (const auto& file : files)
                    if (const auto value = read_counter(directory + file))
                        values_[directory + file] = *value;
            }
        }
    }
}

Record Counters::rise(const std::string& device, const std::string& port) const
{
    const std::string directory = ports_of(device) + port + '/';
    Record rises;
    for (const auto& [path, before] : values_)
        if (const auto now = path.starts_with(directory) ? read_counter(path) : std::nullopt;
            now >= before)
            rises.set(path.substr(path.rfind('/') + 1), *now - before);
    return rises;
}

} // namespace kcmping
