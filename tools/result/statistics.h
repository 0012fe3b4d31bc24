// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <optional>
#include <vector>

namespace kcmping {

/// The chance that any interval of a table misses the truth. Its rows share it equally.
constexpr double table_risk = 0.05;

/// Two figures are the same if their ratio is surely within this many percent of 1.
constexpr int margin_percent = 10;

struct Interval {
    double low = 0;
    double high = 0;
};

/// How many times one figure is another.
struct Ratio {
    double value = 1;
    std::optional<Interval> interval; ///< It takes in the value. Too few samples give none.
};

enum class Verdict { differs, same, cannot_tell };

Verdict verdict_of(const Ratio& ratio);

double median(std::vector<double> values);

/// The ratio of the medians, for rounds that each gave one positive value on either side. Its
/// interval is the sign test's on the rounds' ratios, so it assumes nothing about the shape of the
/// noise, and a round that was held up counts for no more than any other.
Ratio paired_ratio(const std::vector<double>& before, const std::vector<double>& after,
                   size_t rows);

} // namespace kcmping
