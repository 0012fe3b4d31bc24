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

/// The mean of some values' logarithms.
struct LogMean {
    double value = 0;
    double variance = 0; ///< Of the mean, and not of the values.
    double freedom = 0;
};

/// Of enough values it is Yuen's trimmed mean, which sets aside a fifth at either end. Otherwise
/// one repeat that was held up would spoil any number of others.
LogMean log_mean(std::vector<double> values)
{
    std::ranges::sort(values);
    const size_t trimmed = values.size() < repeats_to_trim ? 0 : values.size() / 5;
    const size_t last = values.size() - 1 - trimmed;
    const auto kept = static_cast<double>(last + 1 - trimmed);
    const auto winsorized = [&](size_t index) {
        return std::log(values[std::clamp(index, trimmed, last)]);
    };

    LogMean mean{.freedom = kept - 1};
    for (size_t index = trimmed; index <= last; ++index)
        mean.value += winsorized(index) / kept;
    double centre = 0;
    for (size_t index = 0; index < values.size(); ++index)
        centre += winsorized(index) / static_cast<double>(values.size());
    for (size_t index = 0; index < values.size(); ++index)
        mean.variance += std::pow(winsorized(index) - centre, 2) / mean.freedom / kept;
    return mean;
}

size_t welch_freedom(const LogMean& one, const LogMean& other)
{
    const double total = one.variance + other.variance;
    const double share = total > 0 ? one.variance / total : 1;
    const double freedom =
        1 / (share * share / one.freedom + (1 - share) * (1 - share) / other.freedom);
    return static_cast<size_t>(std::max(1.0, freedom));
}

/// The chance that the size of t is below sqrt(freedom) * tan(angle). In terms of the angle, the
/// density is a power of its cosine, and integrating by parts lowers that power by two.
double t_share(size_t freedom, double angle)
{
    const bool odd = freedom % 2 == 1;
    const double cosine = std::cos(angle);
    double sum = odd ? angle : 0;
    double term = std::sin(angle) * (odd ? cosine : 1);
    for (size_t step = odd ? 3 : 2; step <= freedom; step += 2) {
        sum += term;
        term *= cosine * cosine * static_cast<double>(step - 1) / static_cast<double>(step);
    }
    return odd ? 2 * sum / std::numbers::pi : sum;
}

/// The ratio is the same if it is surely in the margin, and differs if it is surely outside the
/// values that count as no change.
Verdict verdict_within(const Ratio& ratio, const Interval& margin, const Interval& no_change)
{
    if (!ratio.interval)
        return Verdict::cannot_tell;
    const auto [low, high] = *ratio.interval;
    if (low >= margin.low && high <= margin.high)
        return Verdict::same;
    return low > no_change.high || high < no_change.low ? Verdict::differs : Verdict::cannot_tell;
}

} // namespace

Verdict verdict_of(const Ratio& ratio)
{
    constexpr double margin = margin_percent / 100.0;
    return verdict_within(ratio, {1 - margin, 1 + margin}, {1, 1});
}

Verdict verdict_of(const Ratio& ratio, const Limit& limit)
{
    // Rounding must not carry a change that is exactly at the limit over it.
    constexpr double rounding = 1e-9;
    const double share = limit.percent / 100 + rounding;
    const Interval allowed =
        limit.higher_is_better ? Interval{1 - share, HUGE_VAL} : Interval{0, 1 + share};
    return verdict_within(ratio, allowed, allowed);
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

Ratio unpaired_ratio(double value, const std::vector<double>& before,
                     const std::vector<double>& after, size_t rows)
{
    if (before.size() < 2 || after.size() < 2)
        return {value};
    const LogMean one = log_mean(before);
    const LogMean other = log_mean(after);
    const double centre = other.value - one.value;
    const double reach = std::sqrt(one.variance + other.variance) *
                         t_limit(welch_freedom(one, other), table_risk / static_cast<double>(rows));
    return {value, Interval{std::min(value, std::exp(centre - reach)),
                            std::max(value, std::exp(centre + reach))}};
}

Ratio limited_ratio(const std::vector<double>& before, const std::vector<double>& after,
                    size_t rows, const Limit& limit)
{
    const double value = median(after) / median(before);
    const auto alone = unpaired_ratio(value, before, after, 1).interval;
    const auto shared = unpaired_ratio(value, before, after, rows).interval;
    if (!alone || !shared)
        return {value};
    const double step = 1 + limit.resolution;
    if (limit.higher_is_better)
        return {value, Interval{alone->low, std::max(shared->high, value * step)}};
    return {value, Interval{std::min(shared->low, value / step), alone->high}};
}

double t_limit(size_t degrees_of_freedom, double risk)
{
    // Beyond this many the limit hardly falls, and the time to find it still grows.
    constexpr size_t most_freedom = 1000;
    constexpr int halvings = 48;
    const size_t freedom = std::min(degrees_of_freedom, most_freedom);
    double low = 0;
    double high = std::numbers::pi / 2;
    for (int step = 0; step < halvings; ++step) {
        const double middle = (low + high) / 2;
        (t_share(freedom, middle) < 1 - risk ? low : high) = middle;
    }
    return std::sqrt(freedom) * std::tan(low);
}

} // namespace kcmping
