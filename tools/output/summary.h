// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

namespace kcmping {

/// A run's figures, and then its conditions. Empty if it failed with nothing to show.
std::string summary(const Run& run);

/// A sweep is a table with a row for each size.
std::string sweep_header(const Run& run);
std::string sweep_row(const Run& run);
/// The conditions of its last run, and the counters of them all.
std::string sweep_footer(const std::vector<Run>& runs);

/// After runs to several HOSTs, a line for each with its verdict.
std::string verdicts(const std::vector<std::string>& hosts, const std::vector<Run>& runs);

std::string histogram_chart(const Histogram& histogram);

} // namespace kcmping
