// SPDX-License-Identifier: GPL-2.0-only
#include "result/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kcmping {
namespace {

/// The largest rank for which the true median is likely enough to lie between the values of that
/// rank from either end. Each value falls below the median as a coin falls heads.
size_t sure_rank(size_t count, double risk)
{
    double log_chance = -static_cast<double>(count) * std::numbers::ln2;
    double tail = std::exp(log_chance);
    size_t rank = 0;
    while (2 * tail <= risk) {
        ++rank;
        log_chance += std::log(static_cast<double>(count - rank + 1) / static_cast<double>(rank));
        tail += std::exp(log_chance);
    }
    return rank;
}

} // namespace

Verdict verdict_of(const Ratio& ratio)
{
    if (!ratio.interval)
        return Verdict::cannot_tell;
    constexpr double margin = margin_percent / 100.0;
    const auto [low, high] = *ratio.interval;
    if (low >= 1 - margin && high <= 1 + margin)
        return Verdict::same;
    return low > 1 || high < 1 ? Verdict::differs : Verdict::cannot_tell;
}

double median(std::vector<double> values)
{
    std::ranges::sort(values);
    return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

Ratio paired_ratio(const std::vector<double>& before, const std::vector<double>& after, size_t rows)
{
    std::vector<double> ratios(before.size());
    std::ranges::transform(after, before, ratios.begin(), std::divides{});
    std::ranges::sort(ratios);

    const double value = median(after) / median(before);
    const size_t rank = sure_rank(ratios.size(), table_risk / static_cast<double>(rows));
    if (rank == 0)
        return {value};
    return {value, Interval{std::min(value, ratios[rank - 1]),
                            std::max(value, ratios[ratios.size() - rank])}};
}

} // namespace kcmping
