// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/files.h"
#include "report/findings.h"
#include "report/terminal.h"
#include "tests/runs.h"

#include <fmt/format.h>
#include <utility>

namespace kcmping::report {

using testing::AllOf;
using testing::SizeIs;
using testing::StartsWith;

inline std::string read_input(const std::string& path)
{
    const TextSource source = open_input(path);
    std::string text;
    for (std::string piece; !(piece = source()).empty();)
        text += piece;
    return text;
}

/// The text comes in small pieces, so that lines and letters straddle them.
inline Input parse_input(const std::string& name, const std::string& text)
{
    constexpr size_t piece = 61;
    size_t done = 0;
    return parse_input(name, [&] {
        return text.substr(std::min(std::exchange(done, done + piece), text.size()), piece);
    });
}

inline std::string saved_path(const std::string& name)
{
    return KCMPING_SAVED_RESULTS "/0.1.0/" + name;
}

inline std::string saved(const std::string& name)
{
    return read_input(saved_path(name));
}

inline std::string replaced(std::string text, std::string_view old, std::string_view replacement)
{
    EXPECT_THAT(text, HasSubstr(std::string(old)));
    for (size_t at = text.find(old); at != std::string::npos;
         at = text.find(old, at + replacement.size()))
        text.replace(at, old.size(), replacement);
    return text;
}

/// A made-up result of one run from nodeFROM to nodeTO. Strings go in as they are, as JSON text.
struct Result {
    int from = 1;
    int to = 2;
    std::string workload = "lat";
    std::string cm = "rdma_cm";
    uint64_t size = 64;
    uint64_t ns = 2000; ///< For each of its 1000 operations.
    std::string reason; ///< If it failed.
    std::string kernel = "6.1";
    std::string settings;
    uint64_t p99 = 0; ///< If it is not the same as the others.
    bool overlapped = false;

    std::string json() const
    {
        const std::string times =
            fmt::format(R"(,"rtt_ns":{{"min":{0},"p50":{0},"p99":{1},"max":{1}}},)"
                        R"("histogram":[{{"lowest_ns":{0},"highest_ns":{0},"count":1000}}])",
                        ns, std::max(ns, p99));
        const std::string outcome =
            reason.empty()
                ? fmt::format(R"("state":"passed","ops":1000,"bytes":{},"elapsed_ns":{}{})",
                              1000 * size, 1000 * ns, workload == "bw" ? "" : times)
                : fmt::format(R"("state":"failed","error":{{"reason":"{}","message":"it broke"}})",
                              reason);
        return fmt::format(
            R"({{"schema":1,"command":"{0}","host":{{"name":"node{1}","kernel":"{3}"}},"runs":[{{)"
            R"("workload":"{0}","cm":"{4}","size":{5},"local":{{"address":"192.0.2.{1}"}},)"
            R"("peer":{{"address":"192.0.2.{2}"}},"settings":{{{6}}},{8}{7}}}]}})"
            "\n",
            workload, from, to, kernel, cm, size, settings, outcome,
            overlapped ? R"("overlapped":true,)" : "");
    }
};

/// Five repeats, whose times are this many nanoseconds apart.
inline std::string five(Result result, uint64_t step = 4)
{
    std::string text;
    const uint64_t middle = result.ns;
    for (uint64_t repeat = 0; repeat < 5; ++repeat) {
        result.ns = middle > 0 ? middle - 2 * step + repeat * step : 0;
        text += result.json();
    }
    return text;
}

/// A result from each host to each other, after the change has had its say.
template <typename Change>
std::string mesh(int hosts, Change change)
{
    std::string text;
    for (int from = 1; from <= hosts; ++from) {
        for (int to = 1; to <= hosts; ++to) {
            Result result{from, to};
            change(result);
            text += from != to ? result.json() : "";
        }
    }
    return text;
}

/// The files are called a, b and so on.
inline Survey survey_of_texts(const std::vector<std::string>& texts)
{
    std::vector<Input> inputs;
    for (const auto& text : texts)
        inputs.push_back(parse_input(std::string(1, static_cast<char>('a' + inputs.size())), text));
    return survey_of(std::move(inputs));
}

/// Each row on a line, with "|" between its cells.
inline std::vector<std::string> lines_of(const Table& table)
{
    std::vector<std::string> lines;
    for (const auto& row : table.rows) {
        std::string& line = lines.emplace_back();
        for (const Cell& cell : row)
            line += (&cell == &row.front() ? "" : "|") + cell.text;
    }
    return lines;
}

} // namespace kcmping::report
