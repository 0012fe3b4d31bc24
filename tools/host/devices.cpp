// SPDX-License-Identifier: GPL-2.0-only
#include "host/devices.h"

#include "base/file.h"
#include "host/ports.h"

#include <algorithm>
#include <fmt/core.h>

namespace kcmping {
namespace {

constexpr const char* class_directory = "/sys/class/infiniband";

struct RdmaAddress {
    std::string address;
    std::string netdev;
    std::string device;
};

std::vector<RdmaAddress> rdma_addresses()
{
    std::vector<RdmaAddress> addresses;
    for (const Port& port : read_ports())
        for (const Netdev& netdev : port.netdevs)
            for (const auto& address : netdev.addresses)
                addresses.push_back({address, netdev.name, port.device});
    return addresses;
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

} // namespace kcmping
