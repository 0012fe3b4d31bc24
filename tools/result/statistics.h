// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <optional>
#include <vector>

namespace kcmping {

/// A mean, and the distance from it to either end of its 95% confidence interval.
struct Estimate {
    double mean = 0;
    double margin = 0;
};

double mean(const std::vector<double>& values);
/// By Student's t. It takes two values or more.
std::optional<Estimate> estimate(const std::vector<double>& values);
bool differs_from_zero(const Estimate& estimate);

} // namespace kcmping
