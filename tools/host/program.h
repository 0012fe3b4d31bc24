// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <vector>

namespace kcmping {

struct ProgramResult {
    bool succeeded = false;
    std::vector<std::string> lines; ///< Its output and its errors, or why it did not start.
};

/// Runs a program from PATH or /sbin to its end. No shell is involved.
ProgramResult run_program(const std::vector<std::string>& command);

} // namespace kcmping
