// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kcmping {

struct PcieLink {
    uint64_t megatransfers = 0; ///< Each second, on each lane.
    uint64_t lanes = 0;

    /// In one direction, after the line encoding and before the packets' headers.
    uint64_t bytes_per_second() const;
};

/// How a card is attached to its host. What sysfs does not tell is absent.
struct Pcie {
    std::string address;
    std::string function; ///< "physical", "virtual" or "subfunction".
    std::optional<PcieLink> current;
    std::optional<PcieLink> card_max;
    std::optional<PcieLink> slot_max;
    /// The slowest link between the slot and the CPU, if it is slower than the card's own.
    std::optional<PcieLink> bridge;
    std::string bridge_address;
};

/// What the ports of an RDMA device share. A software device has none of it.
struct Card {
    std::string driver;
    std::string firmware;
    std::optional<uint64_t> numa_node;
    std::optional<Pcie> pcie;
};

/// Whether its driver lets the kernel use RC QPs, which every test needs.
bool has_kernel_rc(const Card& card);

/// Whether the link runs below what both the card and its slot can do.
bool is_degraded(const Pcie& pcie);
/// Whether the way to the CPU carries fewer bytes a second than the network does.
bool is_bottleneck(const Pcie& pcie, uint64_t network_rate);
/// A phrase for each way in which PCIe holds the card back.
std::vector<std::string> pcie_limits(const Pcie& pcie, uint64_t network_rate);

/// "8 GT/s x16 (126 Gbit/s)".
std::string format_link(const PcieLink& link);

} // namespace kcmping
