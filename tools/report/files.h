// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/file.h"

#include <functional>
#include <string>
#include <vector>

namespace kcmping::report {

/// Stands for standard input, or for standard output.
constexpr std::string_view standard_stream = "-";

/// What to call an input in messages and in the page.
std::string input_name(const std::string& path);

/// Gives the next piece of a text each time that it is called, and an empty one at the end.
using TextSource = std::function<std::string()>;

/// An input may be of any size, but no more than this much of its text is held at once.
constexpr size_t most_held_mib = 512;

/// An input's text, in UTF-8.
TextSource open_input(const std::string& path);

/// Refuses to let what the option writes take the place of results. The noun is "page" or the like.
void check_output(const std::string& output, std::string_view option, std::string_view noun,
                  const std::vector<std::string>& inputs);

} // namespace kcmping::report
