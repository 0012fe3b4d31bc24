// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/run.h"

#include <set>

namespace kcmping::report {

/// All that two runs must share to be repeats of one test: every setting, whether or not this
/// release knows it, and what they were run on.
Record conditions_of(const Run& run);

/// What makes an io run the test that it is, as an operation does for bw: "nvme, 70% reads, srq".
/// Empty for any other.
std::string load_of(const Run& run);

/// A run that fails before it connects has yet to learn some of them.
bool knows_all_settings(const Run& run);

/// The keys whose values differ, or that one run has and the other left unset. A run that failed
/// too early to learn a setting has not left it unset.
std::set<std::string> unlike_settings(const Run& one, const Run& other);

/// "duration" and "1.5 s", for duration_ns. Values that differ never read the same.
std::string setting_name(std::string_view key);
std::string setting_value(const Record& settings, std::string_view key);

} // namespace kcmping::report
