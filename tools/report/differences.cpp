// SPDX-License-Identifier: GPL-2.0-only
#include "report/differences.h"

#include "base/text.h"
#include "base/units.h"
#include "output/comparison_table.h"
#include "report/figure.h"
#include "report/settings.h"

#include <algorithm>
#include <cmath>
#include <fmt/format.h>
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

std::vector<double> repeats_of(const Measurement& measurement, std::string_view name)
{
    std::vector<double> values;
    for (const Run& round : measurement.rounds)
        if (const auto figure = find_figure(round, name))
            values.push_back(figure->value);
    return values;
}

/// How many rows of their table can have an interval.
size_t count_judged(const std::vector<Pair>& pairs)
{
    size_t rows = 0;
    for (const Pair& pair : pairs)
        if (pair.before->rounds.size() > 1 && pair.after->rounds.size() > 1)
            rows += figures_of(pair.before->whole()).size();
    return rows;
}

Cell verdict(const Pair& pair, const Figure& before, const Figure& after, size_t rows)
{
    const Ratio ratio =
        unpaired_ratio(after.value / before.value, repeats_of(*pair.before, before.name),
                       repeats_of(*pair.after, before.name), rows);
    if (verdict_of(ratio) != Verdict::differs) {
        const bool large = 100 * std::abs(ratio.value - 1) > margin_percent;
        return {describe(ratio) + (ratio.interval ? "" : " (not repeated)"),
                large ? Tone::doubtful : Tone::plain};
    }
    if (slowdown(before.unit, after.value, before.value) > 1)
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
    if (!completed(before) || !completed(after))
        return;
    for (const Figure& old : figures_of(before))
        if (const auto now = find_figure(after, old.name))
            table.rows.push_back({{std::exchange(label, {})},
                                  {old.name},
                                  {format_value(old.unit, old.value)},
                                  {format_value(now->unit, now->value)},
                                  verdict(pair, old, *now, judged)});
}

void note_settings(Table& table, const Pair& pair)
{
    const Run& before = pair.before->whole();
    const Run& after = pair.after->whole();
    for (const auto& key : unlike_settings(before, after)) {
        const std::string note =
            fmt::format("The settings of {} differ: {} {} against {}.",
                        name_of(family_of(pair.after->test)), setting_name(key),
                        setting_value(after.settings, key), setting_value(before.settings, key));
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
    const size_t judged = count_judged(pairs);
    for (const Pair& pair : pairs) {
        std::string label = name_of(pair.after->test);
        if (!one_link)
            label += ", " + links_of(pair);
        if (pair.before->cm == pair.after->cm)
            label += ", " + pair.after->cm;
        add_rows(table, pair, label, judged);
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

/// Which data sets have each test, link and CM.
class Coverage {
public:
    explicit Coverage(const Survey& survey) : by_dataset_(survey.datasets.size())
    {
        for (const Measurement& one : survey.measurements) {
            auto& holders = holders_[key_of(one)];
            holders.insert(one.dataset);
            for (const size_t other : holders)
                overlapping_.insert(std::minmax(one.dataset, other));
            by_dataset_[one.dataset].push_back(&one);
        }
    }

    /// What one data set has and the other lacks. The other may be only a part of what was run at
    /// its time, so it lacks nothing that is in a third with which it has no test in common.
    Selection only_in(size_t one, size_t other, const std::vector<Pair>& pairs) const
    {
        std::set<const Measurement*> paired;
        for (const Pair& pair : pairs)
            paired.insert({pair.before, pair.after});
        const auto stands_in = [&](size_t holder) {
            return holder == other ||
                   (holder != one && !overlapping_.contains(std::minmax(holder, other)));
        };
        Selection lone;
        for (const Measurement* measurement : by_dataset_[one])
            if (!paired.contains(measurement) &&
                std::ranges::none_of(holders_.at(key_of(*measurement)), stands_in))
                lone.push_back(measurement);
        return lone;
    }

private:
    using Key = std::tuple<Test, Link, std::string>;

    static Key key_of(const Measurement& one) { return {one.test, one.link, one.cm}; }

    std::map<Key, std::set<size_t>> holders_;
    std::set<std::pair<size_t, size_t>> overlapping_;
    std::vector<Selection> by_dataset_;
};

void add_unpaired(Table& table, const Selection& missing, const Selection& added)
{
    const auto label = [](const Measurement* one) {
        return Cell{fmt::format("{}, {}, {}", name_of(one->test), name_of(one->link), one->cm)};
    };
    for (const Measurement* one : missing)
        table.rows.push_back({label(one),
                              {"result"},
                              outcome(one->whole()),
                              {"-"},
                              {std::string(missing_verdict), Tone::warning}});
    for (const Measurement* one : added)
        table.rows.push_back({label(one), {"result"}, {"-"}, outcome(one->whole()), {"new"}});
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

std::vector<Table> differences_between_files(const Survey& survey)
{
    std::map<std::pair<Test, std::string>, Selection> selections;
    for (const Measurement& measurement : survey.measurements)
        selections[{measurement.test, measurement.cm}].push_back(&measurement);
    PairGroups groups;
    for (const auto& entry : selections)
        pair_files(entry.second, groups);

    const Coverage coverage(survey);
    std::vector<Table> tables;
    for (auto& [datasets, pairs] : groups) {
        std::ranges::sort(pairs, {}, &Pair::after);
        const std::string& before = survey.datasets[datasets.first].name;
        const std::string& after = survey.datasets[datasets.second].name;
        constexpr size_t longest_heading = 24;
        tables.push_back(table_of(pairs, {.title = fmt::format("{} against {}", after, before),
                                          .header = {"", "", abridge(before, longest_heading),
                                                     abridge(after, longest_heading), "change"}}));
        add_unpaired(tables.back(), coverage.only_in(datasets.first, datasets.second, pairs),
                     coverage.only_in(datasets.second, datasets.first, pairs));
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
        tables.push_back(table_of(
            pairs, {.title = title, .header = {"", "", rdma_cm, ib_cm, "ib_cm against rdma_cm"}}));
    }
    drop_empty(tables);
    return tables;
}

} // namespace kcmping::report
