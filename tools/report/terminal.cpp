// SPDX-License-Identifier: GPL-2.0-only
#include "report/terminal.h"

#include "base/units.h"
#include "output/layout.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace kcmping::report {
namespace {

constexpr size_t most_rows = 60;
constexpr size_t most_items = 20;

std::string left_out(size_t count, size_t shown, std::string_view noun)
{
    if (count <= shown)
        return {};
    return fmt::format("  ... and {}\n", format_count(count - shown, fmt::format("more {}", noun)));
}

/// A long table keeps only the rows that stand out.
std::string table_text(const Table& source)
{
    if (source.rows.empty() && source.notes.empty())
        return {};
    std::vector<Row> rows{source.header};
    std::string label;
    const auto is_plain = [](const Cell& cell) { return cell.tone == Tone::plain; };
    for (const auto& cells : source.rows) {
        if (!cells.front().text.empty())
            label = cells.front().text;
        if ((source.rows.size() > most_rows && std::ranges::all_of(cells, is_plain)) ||
            rows.size() > most_rows)
            continue;
        Row& row = rows.emplace_back();
        for (const Cell& cell : cells)
            row.push_back(cell.text);
        row.front() = std::exchange(label, {});
    }
    std::string text = fmt::format("\n{}\n", source.title);
    if (rows.size() > 1)
        text += table(rows, source.alignment);
    text += left_out(source.rows.size(), rows.size() - 1, "row");
    for (const auto& note : source.notes)
        text += fmt::format("  {}\n", note);
    return text;
}

std::string cell_text(const Matrix& matrix, const Link& link)
{
    if (matrix.failed_sources.contains(link.source))
        return "FAILED";
    const LinkResult* found = worst_between(matrix, link);
    if (found == nullptr)
        return "-";
    const LinkResult& result = *found;
    if (result.health == Health::failed)
        return result.remark;
    if (result.health == Health::overlapped)
        return fmt::format("{} ({})", result.value, result.remark);
    return (result.health == Health::slow ? "SLOW " : "") + result.value;
}

std::string matrix_text(const Matrix& matrix)
{
    constexpr size_t most_columns = 6;
    std::string text = fmt::format("\n{}: {}\n", matrix.title, describe(matrix));
    if (matrix.destinations.size() > most_columns || matrix.sources.size() > most_items)
        return text;

    std::vector<Row> rows{{"from \\ to"}};
    for (const Endpoint& destination : matrix.destinations)
        rows.front().push_back(destination.name);
    for (const Endpoint& source : matrix.sources) {
        rows.push_back({source.name});
        for (const Endpoint& destination : matrix.destinations)
            rows.back().push_back(cell_text(matrix, {source, destination}));
    }
    return text + table(rows, 'l' + std::string(matrix.destinations.size(), 'r'));
}

std::string problems_text(const char* title, const std::vector<Problem>& problems, const char* noun)
{
    std::string text = problems.empty() ? "" : fmt::format("\n{}\n", title);
    for (size_t index = 0; index < std::min(problems.size(), most_items); ++index)
        text += fmt::format("  {}: {} ({})\n", problems[index].subject,
                            problems[index].failure.message, problems[index].failure.reason);
    return text + left_out(problems.size(), most_items, noun);
}

} // namespace

std::string terminal_summary(const Findings& findings)
{
    std::string text = fmt::format("{}. {}.\n", findings.scope, findings.verdict.text);
    const auto leading_hosts = [](const Matrix& matrix) {
        constexpr size_t few = 5;
        return hosts_table(matrix, matrix.hosts.size() > most_items ? few : most_items);
    };
    text += table_text(bad_hosts_table(findings.bad_hosts));
    for (const Matrix& matrix : findings.matrices)
        if (matrix.leading)
            text += matrix_text(matrix) + table_text(leading_hosts(matrix));
    text += table_text(findings.slow_links);
    const auto& tables = findings.between_files;
    for (size_t index = 0; index < std::min(tables.size(), most_items); ++index)
        text += table_text(tables[index]);
    return text + left_out(tables.size(), most_items, "table") +
           problems_text("Failures", findings.problems, "failure") +
           problems_text("Unsupported", findings.unsupported, "test");
}

std::string stray_warnings(const Input& input)
{
    constexpr size_t most_lines = 5;
    std::string text;
    for (size_t index = 0; index < std::min(input.strays.size(), most_lines); ++index)
        text += fmt::format("kcmping: warning: {}:{}: skipped, as it is not a result: {}\n",
                            input.name, input.strays[index].number, input.strays[index].text);
    return text + left_out(input.strays.size(), most_lines, "line");
}

} // namespace kcmping::report
