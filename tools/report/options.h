// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace kcmping::report {

/// What the command line asks for.
struct Request {
    std::vector<std::string> files;
    std::optional<std::string> page; ///< A request for any of the next three has none by default.
    std::optional<double> max_regression;
    std::optional<std::string> junit;
    bool json = false;
    bool help = false;
};

extern const char* const help_text;

/// Takes the arguments that follow the program's name. Throws Fatal if they are wrong.
Request parse_request(std::vector<std::string> arguments);

} // namespace kcmping::report
