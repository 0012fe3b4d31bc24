// SPDX-License-Identifier: GPL-2.0-only
#include "report/differences.h"

#include "base/text.h"
#include "base/units.h"
#include "output/comparison_table.h"
#include "report/change.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
#include <utility>

namespace kcmping::report {
namespace {

Cell verdict(const Change& change)
{
    const Ratio& ratio = change.ratio;
    if (change.verdict != Verdict::differs) {
        const bool large = 100 * std::abs(ratio.value - 1) > margin_percent;
        return {describe(ratio) + (ratio.interval ? "" : " (not repeated)"),
                large ? Tone::doubtful : Tone::plain};
    }
    if (is_worse(change))
        return {describe(ratio, "worse"), Tone::warning};
    return {describe(ratio, "better"), Tone::good};
}

Cell outcome(const Run& run)
{
    return run.failure ? failure_cell(run) : Cell{"passed"};
}

/// For two runs of which at least one did not pass.
Cell change_of_outcome(const Run& before, const Run& after)
{
    if (is_unsupported(after))
        return is_unsupported(before) ? Cell{"neither can run"}
                                      : Cell{"cannot run", Tone::doubtful};
    if (!after.failure)
        return {is_unsupported(before) ? "can run" : "fixed", Tone::good};
    return {before.failure && !is_unsupported(before) ? "both fail" : "fails", Tone::bad};
}

void add_rows(Table& table, const Pair& pair, std::string label, size_t judged)
{
    const Run& before = pair.before->whole();
    const Run& after = pair.after->whole();
    if (before.failure || after.failure)
        table.rows.push_back({{std::exchange(label, {})},
                              {"result"},
                              outcome(before),
                              outcome(after),
                              change_of_outcome(before, after)});
    for (const Change& change : changes_of(pair, judged))
        table.rows.push_back({{std::exchange(label, {})},
                              {change.figure},
                              {format_value(change.unit, change.before)},
                              {format_value(change.unit, change.after)},
                              verdict(change)});
}

std::string links_of(const Pair& pair)
{
    if (pair.before->link == pair.after->link)
        return name_of(pair.after->link);
    return name_of(pair.after->link) + " against " + name_of(pair.before->link);
}

/// What all the pairs share goes in the title, and the rest in each one's first cell.
Table table_of(const std::vector<Pair>& pairs, Table table)
{
    const bool one_link = std::ranges::all_of(
        pairs, [&](const Pair& pair) { return links_of(pair) == links_of(pairs.front()); });
    if (one_link)
        table.title += ", " + links_of(pairs.front());
    const size_t judged = count_judged(pairs);
    for (const Pair& pair : pairs) {
        std::string label = name_of(pair.after->test);
        if (!one_link)
            label += ", " + links_of(pair);
        if (pair.before->cm == pair.after->cm)
            label += ", " + pair.after->cm;
        add_rows(table, pair, label, judged);
    }
    table.notes = notes_on_settings(pairs);
    return table;
}

void add_unpaired(Table& table, const Selection& missing, const Selection& added)
{
    for (const Measurement* one : missing)
        table.rows.push_back({{name_of(*one)},
                              {"result"},
                              outcome(one->whole()),
                              {"-"},
                              {std::string(missing_verdict), Tone::warning}});
    for (const Measurement* one : added)
        table.rows.push_back({{name_of(*one)}, {"result"}, {"-"}, outcome(one->whole()), {"new"}});
}

Table contest_table(const Contest& contest, const Survey& survey)
{
    const Comparison& comparison = contest.comparison;
    Table table{fmt::format("compare in {}, {}", survey.datasets[contest.dataset].name,
                            name_of(contest.link)),
                "lrrl"};
    const auto rows = metric_rows(comparison);
    table.header = rows.front();
    table.header.resize(table.alignment.size());
    for (auto row = rows.begin() + 1; row != rows.end(); ++row) {
        auto& cells = table.rows.emplace_back();
        for (const auto& text : *row)
            cells.push_back({text});
    }
    table.notes = metric_notes(comparison);

    const auto attributes = attribute_rows(comparison);
    for (size_t index = 0; index < comparison.attributes.size(); ++index)
        if (const Row& row = attributes.at(index + 1); comparison.attributes[index].differs)
            table.rows.push_back(
                {{row.at(0)}, {row.at(1)}, {row.at(2)}, {"negotiated differently", Tone::warning}});
    if (!comparison.diagnosis.empty())
        table.notes.push_back(comparison.diagnosis);
    return table;
}

void drop_empty(std::vector<Table>& tables)
{
    std::erase_if(tables,
                  [](const Table& table) { return table.rows.empty() && table.notes.empty(); });
}

} // namespace

Table empty_table(const std::string& before, const std::string& after)
{
    constexpr size_t longest_heading = 24;
    return {fmt::format("{} against {}", after, before),
            "llrrl",
            {"", "", abridge(before, longest_heading), abridge(after, longest_heading), "change"}};
}

std::vector<Table> differences_between_files(const Survey& survey)
{
    std::vector<Table> tables;
    for (const Pairing& pairing : pairings_of_files(survey)) {
        tables.push_back(table_of(pairing.pairs, empty_table(survey.datasets[pairing.before].name,
                                                             survey.datasets[pairing.after].name)));
        add_unpaired(tables.back(), pairing.missing, pairing.added);
        if (tables.back().rows.empty())
            tables.back().notes.emplace_back("The tests in both files have no figures to compare.");
    }
    return tables;
}

std::vector<Table> differences_between_cms(const Survey& survey)
{
    std::vector<Table> tables;
    tables.reserve(survey.contests.size());
    for (const Contest& contest : survey.contests)
        tables.push_back(contest_table(contest, survey));

    for (const Pairing& pairing : pairings_of_cms(survey)) {
        std::string title = survey.datasets[pairing.before].name;
        if (pairing.after != pairing.before)
            title += " and " + survey.datasets[pairing.after].name;
        tables.push_back(table_of(
            pairing.pairs, {title, "llrrl", {"", "", rdma_cm, ib_cm, "ib_cm against rdma_cm"}}));
    }
    drop_empty(tables);
    return tables;
}

} // namespace kcmping::report
