// SPDX-License-Identifier: GPL-2.0-only
#include "result/port.h"

#include "base/units.h"
#include "result/run.h"

#include <algorithm>
#include <bit>
#include <fmt/core.h>

namespace kcmping {
namespace {

bool has_address(const Port& port)
{
    return std::ranges::any_of(port.netdevs,
                               [](const Netdev& netdev) { return !netdev.addresses.empty(); });
}

bool is_usable(const Port& port)
{
    return usability(port, rdma_cm).usable || usability(port, ib_cm).usable;
}

} // namespace

Usability usability(const Port& port, std::string_view cm)
{
    if (port.transport == "other")
        return {false, "the port is not InfiniBand, RoCE or iWARP"};
    if (port.transport == "iwarp" && cm == ib_cm)
        return {false, "iWARP has no IB CM"};
    if (port.transport == "infiniband" && (port.state == "init" || port.state == "armed"))
        return {false, "no subnet manager has brought the port up"};
    if (!port.state.starts_with("active"))
        return {false, "the port is " + port.state};
    if (has_address(port))
        return {true};
    if (port.transport != "infiniband")
        return {false, "its interface has no IP address"};
    if (cm == ib_cm)
        return {true, "with --dgid, since there is no IPoIB address"};
    return {false, port.netdevs.empty() ? "there is no IPoIB interface (\"modprobe ib_ipoib\")"
                                        : "its IPoIB interface has no IP address"};
}

std::optional<uint64_t> largest_path_mtu(const Port& port)
{
    // What the kernel's iboe_get_mtu() sets aside for headers.
    constexpr uint64_t headers = 96;
    constexpr uint64_t least = 256;
    constexpr uint64_t most = 4096;
    if (port.transport != "roce" || port.netdevs.empty())
        return std::nullopt;
    const uint64_t mtu = port.netdevs.front().mtu.value_or(0);
    if (mtu < least + headers)
        return std::nullopt;
    return std::min(most, std::bit_floor(mtu - headers));
}

Failure check_devices(const std::vector<Port>& ports, const std::string& interface)
{
    if (ports.empty())
        return {"no_device", "this host has no RDMA device",
                fmt::format("load the card's driver, or make a Soft-RoCE device with \"modprobe "
                            "rdma_rxe\" and then \"rdma link add rxe0 type rxe netdev {}\"",
                            interface)};
    if (const auto usable = std::ranges::count_if(ports, is_usable); usable > 0)
        return {"", fmt::format("tests can run on {} of {}", usable,
                                format_count(ports.size(), "port"))};
    if (std::ranges::any_of(ports,
                            [](const Port& port) { return port.state.starts_with("active"); }))
        return {"no_device", "no RDMA port can run a test",
                "give the interface of an active port an IP address"};
    return {"port_down", "no RDMA port can run a test",
            "check the cables and \"ip link\"; InfiniBand also needs a subnet manager, such as "
            "opensm, on one host or switch"};
}

} // namespace kcmping
