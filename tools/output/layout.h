// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kcmping {

/// A line of a summary: the label, then the text, which is folded to fit and stays in its column.
/// The text is folded between its items, or between words if there is only one.
std::string labelled(std::string_view label, const std::vector<std::string>& items);

/// Columns as wide as their cells need. Each letter of the alignment, l or r, is for one column.
std::string table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment,
                  std::string_view indent = "  ");

} // namespace kcmping
