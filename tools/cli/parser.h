// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"

namespace kcmping {

struct CommandLine {
    Options options;
    std::string help; ///< If it was asked for, and then there is nothing to run.
    bool version = false;
};

/// Takes the arguments after the program's name. Throws a usage error.
CommandLine parse_command_line(const std::vector<std::string>& arguments);

} // namespace kcmping
