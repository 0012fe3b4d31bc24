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
    const std::string typed = canonical(word);
    std::string best;
    size_t too_far = typed.size() < 2 ? 0 : typed.size() < 6 ? 2 : 3;
    for (const auto& candidate : candidates) {
        const std::string known = canonical(candidate);
        const bool begins = typed.size() > 2 && typed != known && known.starts_with(typed);
        if (const size_t distance = begins ? 1 : edit_distance(typed, known); distance < too_far) {
            best = candidate;
            too_far = distance;
        }
    }
    return best;
}

std::string shell_word(std::string_view word)
{
    const auto is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("%+,-./:=@_").find(static_cast<char>(letter)) != std::string::npos;
    };
    if (!word.empty() && std::ranges::all_of(word, is_plain))
        return std::string(word);
    std::string quoted = "'";
    for (const char letter : word)
        quoted += letter == '\'' ? R"('\'')" : std::string(1, letter);
    return quoted + '\'';
}

} // namespace kcmping
