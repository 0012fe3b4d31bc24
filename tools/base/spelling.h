// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kcmping {

/// The candidate of which the word is most likely a misspelling or a beginning; else empty.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

/// The word as it has to be typed into a shell.
std::string shell_word(std::string_view word);

} // namespace kcmping
