// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

namespace kcmping {

/// One run that stands for one or more rounds of the same test. Totals and histograms are added
/// up. What cannot be, such as the ports and the timeline, is the first round's.
Run merge(const std::vector<Run>& rounds);

} // namespace kcmping
