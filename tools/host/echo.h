// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>

/// Questions to another host's IP stack, which need no RDMA.
namespace kcmping {

struct IpPath {
    std::string source;
    std::string interface; ///< Empty for the routing table's choice.
    std::string address;
};

/// Whether it answers an ICMP echo request within a second or two.
bool answers_echo(const IpPath& path);
/// Whether ICMP says that nothing takes datagrams on RoCE v2's UDP port.
bool refuses_roce(const IpPath& path);

} // namespace kcmping
