// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kcmping::report {

struct ChildResult {
    int error = 0; ///< The errno that kept the program from starting, or 0.
    bool succeeded = false;
    std::string output;
    std::string errors; ///< What it wrote to standard error.
};

/// Runs a program from PATH to its end, with this text on its standard input. No shell is involved.
ChildResult run_child(std::vector<std::string> command, std::string_view input = {});

} // namespace kcmping::report
