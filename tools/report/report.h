// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <vector>

namespace kcmping::report {

/// Reads files of saved --json results, writes a page about them to the output, and returns what
/// to print on standard output. "-" is standard input, or as the output has the page returned.
/// Throws Fatal, and then leaves the output as it was.
std::string make(const std::vector<std::string>& files, const std::string& output);

} // namespace kcmping::report
