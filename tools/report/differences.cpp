// SPDX-License-Identifier: GPL-2.0-only
#include "report/differences.h"

#include "base/text.h"
#include "base/units.h"
#include "output/comparison_table.h"
#include "report/figure.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>
#include <map>
#include <utility>

namespace kcmping::report {
namespace {

struct Pair {
    const Measurement* before;
    const Measurement* after;
};

/// By the data sets of the two sides.
using PairGroups = std::map<std::pair<size_t, size_t>, std::vector<Pair>>;

void add_pair(PairGroups& groups, const Measurement* before, const Measurement* after)
{
    groups[{before->dataset, after->dataset}].push_back({before, after});
}

std::optional<Estimate> scatter(const Measurement& measurement, std::string_view name)
{
    std::vector<double> values;
    for (const Run& round : measurement.rounds)
        if (const auto figure = find_figure(round, name))
            values.push_back(figure->value);
    return estimate(values);
}

Cell verdict(const Pair& pair, const Figure& before, const Figure& after)
{
    const double share = after.value / before.value - 1;
    const std::string change = format_change(share);
    if (std::abs(share) < notable_change)
        return {change};
    const auto one = scatter(*pair.before, before.name);
    const auto other = scatter(*pair.after, before.name);
    if (one && other &&
        !differs_from_zero({other->mean - one->mean, std::hypot(one->margin, other->margin)}))
        return {change + " within noise"};
    if (slowdown(before.unit, after.value, before.value) > 1)
        return {change + " worse", Tone::warning};
    return {change + " better", Tone::good};
}

Cell outcome(const Run& run)
{
    return run.failure ? Cell{run.failure->reason, Tone::bad} : Cell{"passed"};
}

void add_rows(Table& table, const Pair& pair, std::string label)
{
    const Run& before = pair.before->whole;
    const Run& after = pair.after->whole;
    if (before.failure || after.failure) {
        const Cell change = !after.failure   ? Cell{"fixed", Tone::good}
                            : before.failure ? Cell{"both fail", Tone::bad}
                                             : Cell{"fails", Tone::bad};
        table.rows.push_back(
            {{std::exchange(label, {})}, {"result"}, outcome(before), outcome(after), change});
    }
    if (!completed(before) || !completed(after))
        return;
    for (const Figure& old : figures_of(before))
        if (const auto now = find_figure(after, old.name))
            table.rows.push_back({{std::exchange(label, {})},
                                  {old.name},
                                  {format_value(old.unit, old.value)},
                                  {format_value(now->unit, now->value)},
                                  verdict(pair, old, *now)});
}

void note_settings(Table& table, const Pair& pair)
{
    const Record& before = pair.before->whole.settings;
    const Record& after = pair.after->whole.settings;
    const bool same_depth = before.text("depth") == after.text("depth");
    for (const auto& fact : before) {
        if (!after.has(fact.key) || after.text(fact.key) == before.text(fact.key) ||
            (is_derived(fact.key) && !same_depth))
            continue;
        const std::string note = fmt::format("The settings of {} differ: {} {} against {}.",
                                             name_of(family_of(pair.after->test)), fact.key,
                                             after.text(fact.key), before.text(fact.key));
        if (std::ranges::find(table.notes, note) == table.notes.end())
            table.notes.push_back(note);
    }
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
    table.alignment = "llrrl";
    for (const Pair& pair : pairs) {
        std::string label = name_of(pair.after->test);
        if (!one_link)
            label += ", " + links_of(pair);
        if (pair.before->cm == pair.after->cm)
            label += ", " + pair.after->cm;
        add_rows(table, pair, label);
        note_settings(table, pair);
    }
    return table;
}

void pair_files(const Selection& same_test_and_cm, PairGroups& groups)
{
    std::map<Link, const Measurement*> first;
    for (const Measurement* measurement : same_test_and_cm)
        if (const auto [place, added] = first.emplace(measurement->link, measurement); !added)
            add_pair(groups, place->second, measurement);
    // Two lone results are meant to be compared, even if a host or an address has changed.
    if (same_test_and_cm.size() == 2 && first.size() == 2 &&
        same_test_and_cm[0]->dataset != same_test_and_cm[1]->dataset)
        add_pair(groups, same_test_and_cm[0], same_test_and_cm[1]);
}

void pair_cms(const Selection& same_test_and_link, PairGroups& groups)
{
    // A file may have each CM to itself.
    const bool lone = same_test_and_link.size() == 2;
    for (const Measurement* one : same_test_and_link)
        for (const Measurement* other : same_test_and_link)
            if (one->cm == rdma_cm && other->cm == ib_cm &&
                (lone || one->dataset == other->dataset))
                add_pair(groups, one, other);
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
    if (!table.rows.empty())
        table.notes.push_back(fmt::format("Times are medians. Each figure is the mean of {}.",
                                          format_count(comparison.rounds, "round")));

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

std::vector<Table> differences_between_files(const Survey& survey)
{
    std::map<std::pair<Test, std::string>, Selection> selections;
    for (const Measurement& measurement : survey.measurements)
        selections[{measurement.test, measurement.cm}].push_back(&measurement);
    PairGroups groups;
    for (const auto& entry : selections)
        pair_files(entry.second, groups);

    std::vector<Table> tables;
    for (auto& [datasets, pairs] : groups) {
        std::ranges::sort(pairs, {}, &Pair::after);
        const std::string& before = survey.datasets[datasets.first].name;
        const std::string& after = survey.datasets[datasets.second].name;
        constexpr size_t longest_heading = 24;
        tables.push_back(table_of(pairs, {.title = fmt::format("{} against {}", after, before),
                                          .header = {"", "", abridge(before, longest_heading),
                                                     abridge(after, longest_heading), "change"}}));
    }
    drop_empty(tables);
    return tables;
}

std::vector<Table> differences_between_cms(const Survey& survey)
{
    std::vector<Table> tables;
    tables.reserve(survey.contests.size());
    for (const Contest& contest : survey.contests)
        tables.push_back(contest_table(contest, survey));

    std::map<std::pair<Test, Link>, Selection> selections;
    for (const Measurement& measurement : survey.measurements)
        if (!measurement.from_compare)
            selections[{measurement.test, measurement.link}].push_back(&measurement);
    PairGroups groups;
    for (const auto& entry : selections)
        pair_cms(entry.second, groups);
    for (const auto& [datasets, pairs] : groups) {
        std::string title = survey.datasets[datasets.first].name;
        if (datasets.second != datasets.first)
            title += " and " + survey.datasets[datasets.second].name;
        tables.push_back(
            table_of(pairs, {.title = title, .header = {"", "", rdma_cm, ib_cm, "ib_cm is"}}));
    }
    drop_empty(tables);
    return tables;
}

} // namespace kcmping::report
