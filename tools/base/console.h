// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>

/// All output goes through here. It is not buffered, and newline is the only control character
/// that gets out.
namespace kcmping::console {

void out(std::string_view text);
void err(std::string_view text);
void warn(const std::string& sentence);

/// Shows a line of progress if standard error is a terminal. Any other output erases it.
void status(std::string_view line);

bool err_is_terminal();

/// The errno with which standard output failed, or 0. A reader that has left is no error.
int out_error();

} // namespace kcmping::console
