// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

namespace kcmping {

/// What a run's figures depend on: the granted settings, the warm-up, CPU use, the device's
/// counters, and how the connection came about.
std::string conditions(const Run& run);

/// Only the line of the counters; empty if the device has none.
std::string counters_line(const Run& run);

/// Only the line of the path that the subnet administrator gave; empty except on InfiniBand.
std::string path_line(const Run& run);

/// The CPU use of the test's threads on the "local" or "peer" side, where 100% is one CPU.
std::string thread_load(const Run& run, std::string_view side);

} // namespace kcmping
