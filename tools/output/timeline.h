// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

namespace kcmping {

/// The run's timeline, with each end in a column and an arrow as each message leaves or arrives.
std::string timeline_diagram(const Run& run);

} // namespace kcmping
