// SPDX-License-Identifier: GPL-2.0-only
#include "result/statistics.h"

#include <array>
#include <cmath>
#include <numeric>

namespace kcmping {
namespace {

/// The 97.5th percentile of Student's t distribution.
double t_quantile(size_t degrees_of_freedom)
{
    constexpr std::array table{12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262};
    if (degrees_of_freedom <= table.size())
        return table.at(degrees_of_freedom - 1);

    // From here on, two terms of the Cornish-Fisher expansion are within 0.003.
    constexpr double z = 1.959964;
    const auto n = static_cast<double>(degrees_of_freedom);
    return z + (std::pow(z, 3) + z) / (4 * n) +
           (5 * std::pow(z, 5) + 16 * std::pow(z, 3) + 3 * z) / (96 * n * n);
}

} // namespace

double mean(const std::vector<double>& values)
{
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

std::optional<Estimate> estimate(const std::vector<double>& values)
{
    if (values.size() < 2)
        return std::nullopt;
    const auto count = static_cast<double>(values.size());
    const double centre = mean(values);
    double squares = 0;
    for (const double value : values)
        squares += (value - centre) * (value - centre);
    const double standard_error = std::sqrt(squares / (count - 1) / count);
    return Estimate{centre, t_quantile(values.size() - 1) * standard_error};
}

bool differs_from_zero(const Estimate& estimate)
{
    return std::abs(estimate.mean) > estimate.margin;
}

} // namespace kcmping
