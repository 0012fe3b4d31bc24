// SPDX-License-Identifier: GPL-2.0-only
#include "base/spelling.h"

#include "base/text.h"

#include <algorithm>

namespace kcmping {
namespace {

/// How many letters must be added, dropped, changed or swapped to make one word of the other.
size_t edit_distance(std::string_view from, std::string_view to)
{
    std::vector cost(from.size() + 1, std::vector<size_t>(to.size() + 1));
    for (size_t i = 0; i <= from.size(); ++i) {
        for (size_t j = 0; j <= to.size(); ++j) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t change = from[i - 1] == to[j - 1] ? 0 : 1;
            cost[i][j] =
                std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + change});
            if (i > 1 && j > 1 && from[i - 1] == to[j - 2] && from[i - 2] == to[j - 1])
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost.back().back();
}

} // namespace

std::string nearest(std::string_view word, const std::vector<std::string>& candidates)
{
    const auto bare = [](std::string_view text) {
        return canonical(text.substr(std::min(text.find_first_not_of('-'), text.size())));
    };
    const std::string typed = bare(word);
    std::string best;
    size_t too_far = typed.size() < 2 ? 0 : typed.size() < 6 ? 2 : 3;
    for (const auto& candidate : candidates) {
        const std::string known = bare(candidate);
        const bool begins = typed.size() > 2 && typed != known && known.starts_with(typed);
        if (const size_t distance = begins ? 1 : edit_distance(typed, known); distance < too_far) {
            best = candidate;
            too_far = distance;
        }
    }
    return best;
}

} // namespace kcmping
