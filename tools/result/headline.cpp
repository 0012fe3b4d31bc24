// SPDX-License-Identifier: GPL-2.0-only
#include "result/headline.h"

#include <algorithm>

namespace kcmping {

std::optional<Figure> headline_of(const Run& run)
{
    return completed(run) ? main_figure(run) : std::nullopt;
}

std::optional<Figure> median_headline(std::vector<Figure> headlines)
{
    if (headlines.empty())
        return std::nullopt;
    std::ranges::sort(headlines, [](const Figure& one, const Figure& other) {
        return slowdown(one.unit, one.value, other.value) > 1;
    });
    return headlines[headlines.size() / 2];
}

} // namespace kcmping
