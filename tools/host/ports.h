// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/port.h"

#include <map>

namespace kcmping {

/// IP addresses, by the name of their interface.
using AddressBook = std::map<std::string, std::vector<std::string>>;

AddressBook local_addresses();

/// The ports of every RDMA device.
std::vector<Port> read_ports(const std::string& sysfs = "/sys",
                             const AddressBook& addresses = local_addresses());

/// The devices that have RC QPs for the kernel. No other is worth suggesting or choosing.
std::vector<std::string> rdma_devices(const std::string& sysfs = "/sys");
bool is_iwarp(const std::string& device);

struct RdmaAddress {
    std::string address;
    std::string netdev;
    std::string device;
};

/// Each local address that has one of rdma_devices(), once for each such device.
std::vector<RdmaAddress> rdma_addresses(const std::vector<Port>& ports = read_ports());

/// The name of an Ethernet interface that has an address, or else a likely name.
std::string ethernet_interface();

} // namespace kcmping
