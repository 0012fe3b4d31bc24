// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/comparison.h"

namespace kcmping {

/// The comparison of these runs, one for each CM and workload, with the CMs in adjacent columns.
std::string comparison_table(const Comparison& comparison, const std::vector<Run>& runs);

} // namespace kcmping
