// SPDX-License-Identifier: GPL-2.0-only
#include "report/gate_table.h"

#include "report/differences.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace kcmping::report {
namespace {

Tone tone_of(Ruling ruling)
{
    if (ruling >= Ruling::missing)
        return Tone::bad;
    return ruling == Ruling::cannot_tell ? Tone::warning : Tone::plain;
}

Tone tone_of(const Change& change, const GateTest& test)
{
    if (change.verdict == Verdict::cannot_tell)
        return test.ruling == Ruling::cannot_tell ? Tone::warning : Tone::plain;
    return change.verdict == Verdict::differs ? Tone::bad : Tone::plain;
}

} // namespace

const char* name_of(Ruling ruling)
{
    constexpr std::array names{"passed",  "not_compared", "unsupported", "cannot_tell",
                               "missing", "failed",       "regressed"};
    return names.at(static_cast<size_t>(ruling));
}

Cell verdict_of(const Gate& gate)
{
    if (!gate.failure)
        return {fmt::format("The gate passes: no test regressed by more than {}%", gate.percent),
                Tone::good};
    if (gate.failure->reason == undecided_reason)
        return {"The gate is undecided: " + gate.failure->message, Tone::warning};
    return {"The gate fails: " + gate.failure->message, Tone::bad};
}

Table gate_table(const Gate& gate)
{
    Table table = empty_table(gate.before, gate.after);
    for (const GateTest& test : gate.tests) {
        std::string label = test.name;
        for (const Change& change : test.changes)
            table.rows.push_back({{std::exchange(label, {})},
                                  {change.figure},
                                  {format_value(change.unit, change.before)},
                                  {format_value(change.unit, change.after)},
                                  {describe(change, gate.percent), tone_of(change, test)}});
        if (!test.changes.empty() && test.ruling != Ruling::missing)
            continue;
        std::string word = name_of(test.ruling);
        std::ranges::replace(word, '_', ' ');
        table.rows.push_back(
            {{label}, {}, {}, {}, {word + ": " + test.message, tone_of(test.ruling)}});
    }
    table.notes = gate.notes;
    if (std::ranges::any_of(gate.tests, [](const GateTest& test) {
            return test.ruling == Ruling::passed &&
                   std::ranges::count(test.changes, Verdict::cannot_tell, &Change::verdict) > 0;
        }))
        table.notes.emplace_back("Only a test's first figure has to be surely within the limit. "
                                 "The others count once they have surely got worse.");
    return table;
}

} // namespace kcmping::report
