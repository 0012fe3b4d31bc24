// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/record.h"

#include <map>

namespace kcmping {

std::vector<std::string> rdma_devices();
bool is_iwarp(const std::string& device);

/// Such as "192.0.2.1 (eth0, mlx5_0)", for each local address that has an RDMA device.
std::vector<std::string> describe_rdma_addresses();
/// Whether that local address has RDMA devices, and all are iWARP.
bool has_only_iwarp(const std::string& address);

/// Whether a device's counter, by its name, counts retries or errors.
bool counts_trouble(std::string_view name);

/// The retry and error counters of RDMA ports, at one moment.
class Counters {
public:
    /// Reads those of one device, or of all if none is named.
    explicit Counters(const std::string& device);

    /// By how much each counter of one port has risen since.
    Record rise(const std::string& device, const std::string& port) const;

private:
    std::map<std::string, uint64_t> values_; ///< By path.
};

} // namespace kcmping
