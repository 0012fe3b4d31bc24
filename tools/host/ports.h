// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/checkup.h"

#include <map>

namespace kcmping {

/// IP addresses, by the name of their interface.
using AddressBook = std::map<std::string, std::vector<std::string>>;

AddressBook local_addresses();

/// The ports of every RDMA device.
std::vector<Port> read_ports(const std::string& sysfs = "/sys",
                             const AddressBook& addresses = local_addresses());

/// The interfaces that have an RDMA device.
std::vector<Netdev> rdma_interfaces();

/// The name of an Ethernet interface that has an address, or else a likely name.
std::string ethernet_interface();

} // namespace kcmping
