// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/findings.h"

namespace kcmping::report {

/// The failures, bad hosts and links, and differences between files, cut short where they are many.
std::string terminal_summary(const Findings& findings);

/// Warns of the lines that were skipped.
std::string stray_warnings(const Input& input);

} // namespace kcmping::report
