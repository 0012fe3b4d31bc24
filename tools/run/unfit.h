// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/target.h"
#include "result/run.h"

namespace kcmping {

/// The kernel hides a device that has no verbs for it, so the module can only say that it found
/// none. If a run failed for choosing such a device, this makes its failure say so.
void blame_unfit_device(Run& run, const Target& target);

} // namespace kcmping
