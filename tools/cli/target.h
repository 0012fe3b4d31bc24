// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"

#include <cstdint>
#include <optional>

namespace kcmping {

/// One server that a client is to test, or the address on which a server is to listen. What is
/// empty was not given.
struct Target {
    /// The command line as if this were its only target. HOST is the value of "address".
    Options options;
    size_t number = 0; ///< Counts from 1, but is 0 if there is only one target.
    std::string host;  ///< A name, or an address in canonical form.
    std::string source;
    std::string interface; ///< From -I or HOST. A link-local address keeps its own "%" scope.
    int family = 0;        ///< That of -4, -6, or any address given; else AF_UNSPEC.
    std::optional<std::string> host_port; ///< What follows the colon of HOST:PORT, as typed.

    /// prepare() has the module fill in these two. If there are two CMs, they are rdma_cm's.
    std::optional<uint64_t> port;
    uint64_t default_port = 0;

    /// HOST or the GID, as typed.
    std::string name() const { return options.get("dgid", options.get("address")); }
    /// Whether the host has to be looked up.
    bool has_name() const;
};

/// A client's HOSTs, or the values of its --dgid.
std::vector<std::string> target_names(const Options& options);
/// A target for each HOST or --dgid, or the one of a server or a local run. Throws usage errors.
std::vector<Target> parse_targets(const Options& options);

} // namespace kcmping
