// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/report.h"

namespace kcmping {

/// After --all-pairs, a line for each other host and CM, and what they say about where a fault is.
/// The received runs are those that the others made to this host.
std::string all_pairs_summary(const AllPairs& hosts, const std::vector<Run>& sent,
                              const std::vector<Run>& received);

} // namespace kcmping
