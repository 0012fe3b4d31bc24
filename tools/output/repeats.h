// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

namespace kcmping {

/// After --repeat, a line for each host, CM and size, with the range of its figures.
std::string repeats_summary(const std::vector<Run>& runs);

} // namespace kcmping
