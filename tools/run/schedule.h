// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/target.h"

#include <set>

/// Who sends to whom with --all-pairs. A host's place is its index in the list of HOSTs.
namespace kcmping {

/// The place that the source sends to in that round, which is from 1 to hosts - 1.
constexpr size_t destination_in_round(size_t source, size_t round, size_t hosts)
{
    return (source + round) % hosts;
}

/// One entry of the list.
struct ListedHost {
    std::string name;
    std::vector<std::string> addresses; ///< IP addresses or a GID; none if the name is unknown.
};

struct OwnAddresses {
    std::set<std::string> all;
    std::set<std::string> chosen; ///< Those that -I, --device and --ib-port leave.
};

/// The place of the host that has these addresses. Throws a usage error unless there is exactly
/// one, or if the list has a host twice.
size_t find_place(const std::vector<ListedHost>& hosts, const OwnAddresses& own);
/// The same for this host.
size_t find_own_place(const std::vector<Target>& targets);

} // namespace kcmping
