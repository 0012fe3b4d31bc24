// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <optional>
#include <string>
#include <sys/socket.h>
#include <vector>

namespace kcmping {

/// The address without its "%interface".
std::string without_scope(const std::string& address);

/// The family of an address in numeric form, which may have a "%interface"; else AF_UNSPEC.
int family_of(const std::string& address);

/// Whether it is an address, or could be a host's name.
bool is_host(const std::string& text);
/// "[ADDR]:PORT", if the text could be an IPv6 address with a port after it; else empty.
std::string with_brackets(const std::string& text);

/// The canonical form of an address: compressed, in lower case, and IPv4 as such. Its scope, and
/// what is no address, stay as they are.
std::string canonical_address(const std::string& text);
/// These two take an address in that form.
bool is_wildcard(const std::string& address);
bool is_link_local(const std::string& address);

/// The main name of this host's interface of that name; empty if there is none.
std::string interface_named(const std::string& name, bool or_index = false);

/// A host's addresses in the order to try them, of which there is at least one.
std::vector<std::string> resolve(const std::string& host, int family = AF_UNSPEC);

/// The address without its port.
std::string numeric_text(const sockaddr& address);

/// The local address that the routing table would use to reach that one.
std::optional<std::string> source_for(const std::string& address,
                                      const std::string& interface = {});

} // namespace kcmping
