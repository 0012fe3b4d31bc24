// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/statistics.h"

namespace kcmping::report {

/// Gives a ratio the interval that separate repeats of each side support. They are too few for
/// ranks, so it is Welch's, on their logarithms.
Ratio unpaired_ratio(double value, const std::vector<double>& before,
                     const std::vector<double>& after, size_t rows);

/// The size that Student's t exceeds, in either direction, with this chance.
double t_limit(size_t degrees_of_freedom, double risk);

} // namespace kcmping::report
