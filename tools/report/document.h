// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/framing.h"
#include "result/report.h"

namespace kcmping::report {

/// What one command printed with --json, as far as a page uses it. All its text is printable.
struct Document {
    std::string host;
    std::string kernel;
    std::string version;
    std::string command;
    std::vector<std::string> notes;
    std::optional<AllPairs> all_pairs;
    std::vector<Run> runs;
    std::optional<Failure> failure; ///< Of the command itself, and not of one run.
    /// Each with its HOST as typed, if the document gives that.
    std::vector<std::pair<std::string, Comparison>> comparisons;
};

struct Input {
    std::string name;
    std::vector<Document> documents;
    std::vector<StrayLine> strays;
    size_t events = 0; ///< The lines of watch, which are only counted.
};

/// Throws a Fatal that names the place if the text is damaged, or holds no result.
Input parse_input(const std::string& name, TextSource source);

/// Printable, and with "..." in the middle if it would have more bytes than this.
std::string abridge(std::string_view text, size_t longest);

} // namespace kcmping::report
