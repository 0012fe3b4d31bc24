// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Whether a device has what the kernel's storage protocols need.
namespace kcmping {

struct StorageProtocol {
    const char* key;
    const char* name;
    const char* client = "client"; ///< Its own word for that side.
    const char* server = "server";
};

inline constexpr std::array storage_sides{"client", "server"};
inline constexpr auto storage_protocols = std::to_array<StorageProtocol>({
    {"nvme", "NVMe-oF", "host", "target"},
    {"nfs", "NFS"},
    {"smb", "SMB Direct"},
});

/// Something that one side of a protocol needs more of than a port has.
struct Lack {
    std::string protocol;
    std::string side;
    std::string feature;
    uint64_t has = 0;
    uint64_t needs = 0;
    bool always = true; ///< Otherwise only some peers or some buffers need it.
};

using Lacks = std::vector<Lack>;

/// What the module's "storage" file says of a port, if it has a line for it that can be read.
std::optional<Lacks> parse_lacks(std::string_view file, std::string_view device, uint64_t port);
/// The lacks of a device that has no RC QPs for the kernel, which the module may never see.
Lacks lacks_without_rc();

Lacks lacks_of(const Lacks& lacks, std::string_view protocol, std::string_view side);
bool can_run_despite(const Lacks& lacks);
/// Such as "it lacks fast registration"; empty if there are none.
std::string describe_lacks(const Lacks& lacks);

} // namespace kcmping
