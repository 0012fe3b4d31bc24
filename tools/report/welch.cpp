// SPDX-License-Identifier: GPL-2.0-only
#include "report/welch.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kcmping::report {
namespace {

/// The mean of some values' logarithms.
struct LogMean {
    double value = 0;
    double variance = 0; ///< Of the mean, and not of the values.
    double freedom = 0;
};

LogMean log_mean(const std::vector<double>& values)
{
    const auto count = static_cast<double>(values.size());
    LogMean mean{.freedom = count - 1};
    for (const double value : values)
        mean.value += std::log(value) / count;
    for (const double value : values)
        mean.variance += std::pow(std::log(value) - mean.value, 2) / mean.freedom / count;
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

} // namespace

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

} // namespace kcmping::report
