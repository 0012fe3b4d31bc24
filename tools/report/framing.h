// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/files.h"

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace kcmping::report {

/// Gives the "file:line:column" of the part of a value that has a path such as ".runs[0].size".
using Locator = std::function<std::string(std::string_view path)>;

using ValueHandler = std::function<void(const nlohmann::json&, const Locator&)>;

/// A line that is no part of any result, such as a warning from ssh.
struct StrayLine {
    size_t number = 0;
    std::string text;
};

/// Parses the JSON objects and arrays in a file's text, in the order that they begin. Lines may
/// have the "host: " of pdsh, clush or srun in front, and those of different hosts may alternate.
/// Damaged JSON throws Fatal, and so does a line that looks like a broken piece of a result.
std::vector<StrayLine> find_values(const std::string& file, TextSource source,
                                   const ValueHandler& found);

} // namespace kcmping::report
