// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

namespace kcmping {

/// What a run's figures depend on: the granted settings, the warm-up, CPU use, both ends'
/// counters, and how the connection came about.
std::string conditions(const Run& run);

/// "name +3" for each counter that rose on the "local" or "peer" side.
std::vector<std::string> risen_counters(const Run& run, std::string_view side);
/// Only the lines of the counters; empty if the run never got as far as a device.
std::string counters_line(const Run& run);

/// Only the line of the path that the subnet administrator gave; empty except on InfiniBand.
std::string path_line(const Run& run);

/// The CPU use of the test's threads on the "local" or "peer" side, where 100% is one CPU.
std::string thread_load(const Run& run, std::string_view side);

} // namespace kcmping
