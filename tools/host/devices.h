// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <vector>

namespace kcmping {

std::vector<std::string> rdma_devices();
bool is_iwarp(const std::string& device);

/// Such as "192.0.2.1 (eth0, mlx5_0)", for each local address that has an RDMA device.
std::vector<std::string> describe_rdma_addresses();
/// Whether that local address has RDMA devices, and all are iWARP.
bool has_only_iwarp(const std::string& address);

} // namespace kcmping
