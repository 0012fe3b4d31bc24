// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/comparison.h"

namespace kcmping {

/// The cells of its two tables, each with its header first.
std::vector<Row> metric_rows(const Comparison& comparison);
std::vector<Row> attribute_rows(const Comparison& comparison);

/// The comparison of these runs, one for each CM and workload, with the CMs in adjacent columns.
std::string comparison_table(const Comparison& comparison, const std::vector<Run>& runs);

} // namespace kcmping
