// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <optional>
#include <string>
#include <sys/socket.h>

namespace kcmping {

/// The family of an address in numeric form, which may have a "%interface"; else AF_UNSPEC.
int family_of(const std::string& address);

/// Whether it is an address, or could be a host's name.
bool is_host(const std::string& text);

/// A host's address, as the module wants it written. An address is returned as it is.
std::string resolve(const std::string& host, int family = AF_UNSPEC);

/// The address without its port or interface.
std::string numeric_text(const sockaddr& address);

/// The local address that the routing table would use to reach that one.
std::optional<std::string> source_for(const std::string& address);

} // namespace kcmping
