// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/comparison.h"

namespace kcmping {

/// The cells of its two tables, each with its header first.
std::vector<Row> metric_rows(const Comparison& comparison);
std::vector<Row> attribute_rows(const Comparison& comparison);

/// What the figures in the first table are, and why any has no interval.
std::vector<std::string> metric_notes(const Comparison& comparison);

/// "differs: -76% (-80% to -70%)", where the caller may have a better word for "differs".
std::string describe(const Ratio& ratio, std::string_view differs = "differs");

/// The comparison of these runs, one for each CM and workload, with the CMs in adjacent columns.
std::string comparison_table(const Comparison& comparison, std::vector<Run> runs);

} // namespace kcmping
