// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <vector>

namespace kcmping::report {

/// What the command line asks for.
struct Request {
    std::vector<std::string> files;
    std::string output = "report.html";
    bool help = false;
};

extern const char* const help_text;

/// Takes the arguments that follow the program's name. Throws Fatal if they are wrong.
Request parse_request(std::vector<std::string> arguments);

} // namespace kcmping::report
