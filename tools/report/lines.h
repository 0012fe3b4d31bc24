// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/files.h"

#include <deque>
#include <map>

namespace kcmping::report {

struct InputLine {
    size_t number = 0;
    std::string whole;
    std::string_view prefix;   ///< The "host:" of pdsh, clush or srun.
    std::string_view text;     ///< What is still to be read, after the prefix.
    InputLine* next = nullptr; ///< The next line with the same prefix, if it has been read yet.

    /// How far into the line its text is.
    size_t offset() const { return text.data() - whole.data(); }
};

/// The lines of an input that have more on them than a prefix. They are read only as they are asked
/// for, since the results of a large fabric run to gigabytes.
class InputLines {
public:
    InputLines(std::string name, TextSource source);

    /// The first line that has not been dropped, or null at the end.
    InputLine* first();
    void drop_first();

    /// The next line with the same prefix, or null if there is none.
    InputLine* after(const InputLine& line);

    /// Counts text that the caller keeps as held. Throws Fatal if too much is.
    void hold(size_t bytes);

private:
    bool read_line();
    void add_line(std::string whole);

    std::string name_;
    TextSource source_;
    std::string piece_;
    size_t used_ = 0; ///< Of the piece.
    bool ended_ = false;
    size_t count_ = 0;
    size_t held_ = 0;
    std::deque<InputLine> lines_;
    std::map<std::string, InputLine*, std::less<>> latest_; ///< By prefix.
};

} // namespace kcmping::report
