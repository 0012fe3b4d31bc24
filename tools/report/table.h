// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>
#include <vector>

namespace kcmping::report {

/// Emphasis only: the text of a cell must say the same.
enum class Tone { plain, doubtful, good, warning, bad };

struct Cell {
    std::string text;
    Tone tone = Tone::plain;
};

/// For both the page and the terminal.
struct Table {
    std::string title;
    std::string alignment; ///< l or r for each column.
    std::vector<std::string> header;
    std::vector<std::vector<Cell>> rows;
    std::vector<std::string> notes;
};

} // namespace kcmping::report
