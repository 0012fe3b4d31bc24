// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"

#include <cstdint>

/// What the command line says of addresses, each in its one spelling. These throw usage errors.
namespace kcmping {

struct Place {
    std::string host;      ///< A name, an address, or empty.
    std::string interface; ///< A link-local address keeps its own, after a "%".
    std::optional<uint16_t> port;
};

/// A client's one HOST, or a server's --bind.
Place chosen_place(const Options& options);
/// What -I gives, and the interface that HOST names.
Place chosen_source(const Options& options);
/// That of -4, -6, or any address given; else AF_UNSPEC.
int chosen_family(const Options& options);
/// --allow, as the module is to get it.
std::string allowed_prefixes(const Options& options);

/// Whether PORT is rdma_cm's, and the next one ib_cm's.
bool uses_port_pair(const Options& options);

/// Throws for what is wrong with a server's addresses, or with those of each target.
void check_places(const Options& options);

} // namespace kcmping
