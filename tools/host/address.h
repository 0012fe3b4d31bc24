// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <optional>
#include <string>
#include <sys/socket.h>
#include <vector>

namespace kcmping {

/// The family of an address in numeric form, which may have a "%interface"; else AF_UNSPEC.
int family_of(const std::string& address);

/// Whether it is an address, or could be a host's name.
bool is_host(const std::string& text);

/// The one spelling of an address: compressed, in lower case, IPv4 as such, and with its
/// interface by name. What is no address is returned as it is.
std::string canonical_address(const std::string& text);
/// These two take an address in that spelling.
bool is_wildcard(const std::string& address);
bool is_link_local(const std::string& address);

/// The main name of this host's interface of that name; empty if there is none.
std::string interface_named(const std::string& name);

/// A host's addresses in the order to try them, of which there is at least one.
std::vector<std::string> resolve(const std::string& host, int family = AF_UNSPEC);

/// The address without its port or interface.
std::string numeric_text(const sockaddr& address);

/// The local address that the routing table would use to reach that one.
std::optional<std::string> source_for(const std::string& address,
                                      const std::string& interface = {});

} // namespace kcmping
