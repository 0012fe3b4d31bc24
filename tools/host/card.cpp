// SPDX-License-Identifier: GPL-2.0-only
#include "host/card.h"

#include "base/file.h"
#include "base/units.h"

#include <cmath>
#include <cstdlib>
#include <filesystem>

namespace kcmping {
namespace {

using Path = std::filesystem::path;

/// Where a symbolic link leads. Empty if there is none.
Path followed(const Path& link)
{
    std::error_code error;
    return canonical(link, error);
}

/// The PCI devices from this device up to the root, the nearest first.
std::vector<Path> pci_chain(Path device)
{
    std::vector<Path> chain;
    for (; device.has_relative_path(); device = device.parent_path())
        if (followed(device / "subsystem").filename() == "pci")
            chain.push_back(device);
    return chain;
}

/// The "current" or the "max" link. A speed is "8.0 GT/s PCIe" or "Unknown", and in older kernels
/// "8 GT/s" or "Unknown speed". A width that is not known is 0 or 255.
std::optional<PcieLink> read_pcie_link(const Path& device, const std::string& which)
{
    constexpr uint64_t most_lanes = 32;
    const std::string speed = read_file(device / (which + "_link_speed")).value_or("");
    const uint64_t lanes =
        parse_count(read_file(device / (which + "_link_width")).value_or("")).value_or(0);
    if (speed.find(" GT/s") == std::string::npos || lanes == 0 || lanes > most_lanes)
        return std::nullopt;
    return PcieLink{static_cast<uint64_t>(std::llround(1000 * std::strtod(speed.c_str(), nullptr))),
                    lanes};
}

/// The chain starts with the card, and goes on with the port at the other end of its link.
void read_bridges(Pcie& pcie, const std::vector<Path>& chain)
{
    // A guest sees no link of a virtual function, and bridges that its hypervisor has made up.
    if (!pcie.current || chain.size() < 2)
        return;
    pcie.slot_max = read_pcie_link(chain[1], "max");
    uint64_t least = pcie.current->bytes_per_second();
    for (size_t index = 2; index < chain.size(); ++index) {
        const auto link = read_pcie_link(chain[index], "current");
        if (!link || link->bytes_per_second() >= least)
            continue;
        least = link->bytes_per_second();
        pcie.bridge = link;
        pcie.bridge_address = chain[index].filename();
    }
}

Pcie read_pcie(const Path& device, std::vector<Path> chain)
{
    Pcie pcie{.address = chain.front().filename(), .function = "physical"};
    // Only the physical function has the state of the link that they all share.
    if (const Path physical = followed(chain.front() / "physfn"); !physical.empty()) {
        pcie.function = "virtual";
        chain.front() = physical;
    }
    if (followed(device / "subsystem").filename() == "auxiliary")
        pcie.function = "subfunction";
    pcie.current = read_pcie_link(chain.front(), "current");
    pcie.card_max = read_pcie_link(chain.front(), "max");
    read_bridges(pcie, chain);
    return pcie;
}

} // namespace

Card read_card(const std::string& directory)
{
    Card card{.firmware = read_file(directory + "/fw_ver").value_or("")};
    const Path device = followed(directory + "/device");
    if (device.empty())
        return card;
    card.driver = followed(device / "driver").filename();

    const auto chain = pci_chain(device);
    // A host that does not know says -1, which is no count.
    card.numa_node =
        parse_count(read_file((chain.empty() ? device : chain.front()) / "numa_node").value_or(""));
    if (!chain.empty())
        card.pcie = read_pcie(device, chain);
    return card;
}

} // namespace kcmping
