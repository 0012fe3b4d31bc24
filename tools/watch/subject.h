// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstdint>
#include <string>

namespace kcmping::watch {

/// What a line or a metric is about.
struct Subject {
    std::string name; ///< HOST or the GID, as typed, but printable.
    std::string cm;
    std::string address; ///< The one in use, or last in use. Empty until the name has one.
    uint64_t port = 0;
};

} // namespace kcmping::watch
