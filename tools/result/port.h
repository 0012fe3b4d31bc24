// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/card.h"
#include "result/failure.h"
#include "result/storage.h"

namespace kcmping {

struct Netdev {
    std::string name;
    std::optional<uint64_t> mtu;
    std::vector<std::string> addresses;
};

struct Gid {
    uint64_t index = 0;
    std::string value;
    std::string type;
    std::string netdev;
};

/// The link from a port to the network.
struct LinkRate {
    uint64_t bytes_per_second = 0; ///< After the line encoding.
    std::optional<uint64_t> lanes;
};

/// A port of an RDMA device, as sysfs describes it.
struct Port {
    std::string device;
    uint64_t number = 0;
    std::string state;          ///< Such as "active", "init" or "down".
    std::string physical_state; ///< Such as "LinkUp" or "Polling".
    std::string link_layer;
    std::string transport; ///< "infiniband", "roce", "iwarp" or "other".
    std::string rate;
    std::optional<uint64_t> lid; ///< InfiniBand only.
    std::optional<uint64_t> sm_lid;
    std::vector<Netdev> netdevs;
    std::vector<Gid> gids;
    std::optional<LinkRate> link; ///< Absent if it is down or not known.
    Card card;
    std::optional<Lacks> storage_lacks; ///< Absent unless the module tells.
};

/// Whether a CM can work on a port, and why not or with what restriction.
struct Usability {
    bool usable = false;
    std::string remark;
};

Usability usability(const Port& port, std::string_view cm);
/// The largest path MTU that a RoCE port's own interface allows. Other ports do not tell.
std::optional<uint64_t> largest_path_mtu(const Port& port);
/// In bytes a second, or 0 if it is not known.
uint64_t network_rate(const Port& port);
/// A phrase for each way in which PCIe holds the port back.
std::vector<std::string> pcie_limits(const Port& port);

/// The failure of a test on the device of that name, or with no name on that of the local address,
/// if it has no RC QPs for the kernel.
std::optional<Failure> check_choice(const std::vector<Port>& ports, const std::string& device,
                                    const std::string& address);
/// The finding of doctor's check of the devices. The interface is one to suggest for Soft-RoCE.
Failure check_devices(const std::vector<Port>& ports, const std::string& interface);

} // namespace kcmping
