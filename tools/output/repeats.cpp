// SPDX-License-Identifier: GPL-2.0-only
#include "output/repeats.h"

#include "output/layout.h"
#include "result/headline.h"
#include "result/statistics.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>

namespace kcmping {
namespace {

/// The runs of one test.
struct RepeatedTest {
    std::vector<std::string> names; ///< Its host, CM and size.
    size_t runs = 0;
    size_t passed = 0;
    std::vector<double> values;
};

std::vector<std::string> repeats_row(const RepeatedTest& test, Unit unit)
{
    std::vector<std::string> row = test.names;
    row.push_back(fmt::format("{} of {}", test.passed, test.runs));
    if (test.values.empty())
        return row;
    const auto [least, most] = std::ranges::minmax(test.values);
    const double middle = median(test.values);
    for (const double value : {least, middle, most})
        row.push_back(format_value(unit, value));
    row.push_back(fmt::format("{:.0f}%", 100 * (most - least) / middle));
    return row;
}

} // namespace

std::string repeats_summary(const std::vector<Run>& runs)
{
    std::vector<RepeatedTest> tests;
    std::map<std::vector<std::string>, size_t> index_of;
    std::optional<Figure> kind;
    uint64_t repeats = 0;
    for (const Run& run : runs) {
        if (exit_status(run) == ExitStatus::interrupted)
            continue;
        const Record& facts = run.snapshot;
        const uint64_t size = facts.count("size");
        const std::vector names{facts.text("peer.name"), facts.text("cm"),
                                size > 0 ? format_size(size) : "-"};
        const auto [entry, is_new] = index_of.emplace(names, tests.size());
        RepeatedTest& test =
            is_new ? tests.emplace_back(RepeatedTest{names}) : tests[entry->second];
        ++test.runs;
        test.passed += run.failure ? 0 : 1;
        repeats = std::max(repeats, facts.count("repeat"));
        if (const auto headline = headline_of(run)) {
            kind = headline;
            test.values.push_back(headline->value);
        }
    }
    if (!kind)
        return {};

    std::vector<std::vector<std::string>> rows{
        {"host", "CM", "size", "passed", "min", "median", "max", "range"}};
    for (const RepeatedTest& test : tests)
        rows.push_back(repeats_row(test, kind->unit));
    return fmt::format("\n--- {} over {} ---\n{}", kind->name, format_count(repeats, "repeat"),
                       table(rows, "llrrrrrr"));
}

} // namespace kcmping
