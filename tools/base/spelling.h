// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kcmping {

/// The candidate of which the word is most likely a misspelling or a beginning; else empty.
/// Leading dashes are ignored.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

} // namespace kcmping
