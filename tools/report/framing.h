// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/failure.h"

#include <functional>
#include <string>
#include <vector>

namespace kcmping::report {

/// The text of one JSON value, without the host prefixes and other lines that came with it.
class Frame {
public:
    explicit Frame(std::string file) : file_(std::move(file)) {}

    /// Adds a piece that begins at this line and column of the file, both counted from 1.
    void append(std::string_view piece, size_t line, size_t column);

    const std::string& text() const { return text_; }

    /// An error that names the place in the file of this offset into the text.
    Fatal error_at(size_t offset, std::string_view problem, std::string hint = {}) const;

    /// Where the value with a path such as ".runs[0].size" begins. The text must be valid JSON.
    size_t offset_of(std::string_view path) const;

private:
    struct Piece {
        size_t offset;
        size_t line;
        size_t column;
    };

    std::string file_;
    std::string text_;
    std::vector<Piece> pieces_;
};

/// A line that is no part of any result, such as a warning from ssh.
struct StrayLine {
    size_t number = 0;
    std::string text;
};

/// Finds the JSON objects and arrays in a file's text, in the order that they end. Lines may have
/// the "host: " of pdsh, clush or srun in front, and those of different hosts may alternate.
/// A line that looks like a broken piece of a result is an error, and never stray.
std::vector<StrayLine> find_frames(const std::string& file, std::string_view text,
                                   const std::function<void(const Frame&)>& found);

} // namespace kcmping::report
