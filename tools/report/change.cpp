// SPDX-License-Identifier: GPL-2.0-only
#include "report/change.h"

#include "report/settings.h"

#include <algorithm>
#include <fmt/format.h>

namespace kcmping::report {

bool is_worse(const Change& change)
{
    return slowdown(change.unit, change.after, change.before) > 1;
}

std::vector<double> repeats_of(const Measurement& measurement, std::string_view name)
{
    std::vector<double> values;
    for (const Run& round : measurement.rounds)
        if (const auto figure = find_figure(round, name);
            figure && completed(round) && !overlapped(round))
            values.push_back(figure->value);
    return values;
}

size_t count_judged(const std::vector<Pair>& pairs)
{
    size_t rows = 0;
    for (const Pair& pair : pairs)
        if (pair.before->rounds.size() > 1 && pair.after->rounds.size() > 1)
            rows += figures_of(pair.before->whole()).size();
    return rows;
}

std::vector<Change> changes_of(const Pair& pair, size_t rows)
{
    std::vector<Change> changes;
    if (!completed(pair.before->whole()) || !completed(pair.after->whole()))
        return changes;
    for (const Figure& old : figures_of(pair.before->whole())) {
        const auto now = find_figure(pair.after->whole(), old.name);
        if (!now)
            continue;
        const Ratio ratio =
            unpaired_ratio(now->value / old.value, repeats_of(*pair.before, old.name),
                           repeats_of(*pair.after, old.name), rows);
        changes.push_back({old.name, old.unit, old.value, now->value, ratio, verdict_of(ratio)});
    }
    return changes;
}

std::vector<std::string> notes_on_settings(const std::vector<Pair>& pairs)
{
    std::vector<std::string> notes;
    for (const Pair& pair : pairs) {
        const Run& before = pair.before->whole();
        const Run& after = pair.after->whole();
        for (const auto& key : unlike_settings(before, after)) {
            const std::string note = fmt::format(
                "The settings of {} differ: {} {} against {}.",
                name_of(family_of(pair.after->test)), setting_name(key),
                setting_value(after.settings, key), setting_value(before.settings, key));
            if (std::ranges::find(notes, note) == notes.end())
                notes.push_back(note);
        }
    }
    return notes;
}

} // namespace kcmping::report
