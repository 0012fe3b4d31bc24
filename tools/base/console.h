// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string_view>

/// All output goes through here. It is not buffered, and newline is the only control character
/// that gets out.
namespace kcmping::console {

void out(std::string_view text);
void err(std::string_view text);

/// Shows one line of passing news if standard error is a terminal. Any other output erases it.
void status(std::string_view line);

bool out_is_terminal();
bool err_is_terminal();

/// The errno with which standard output failed, or 0. A reader that has left is no error.
int out_error();

} // namespace kcmping::console
