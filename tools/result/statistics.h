// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace kcmping {

/// The chance that any interval of a table misses the truth. Its rows share it equally.
constexpr double table_risk = 0.05;

/// Two figures are the same if their ratio is surely within this many percent of 1.
constexpr int margin_percent = 10;

/// From this many repeats up, the fastest and the slowest do not widen an interval.
constexpr size_t repeats_to_trim = 10;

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

/// By how much a figure may get worse. It may get better by any amount.
struct Limit {
    double percent = 0;
    bool higher_is_better = false;
    double resolution = 0; ///< The share of itself to which the figure is rounded.
};

Verdict verdict_of(const Ratio& ratio);
/// The figure is the same if it is surely within the limit, and differs if it is surely beyond.
Verdict verdict_of(const Ratio& ratio, const Limit& limit);

double median(std::vector<double> values);

/// The ratio of the medians, for rounds that each gave one positive value on either side. Its
/// interval is the sign test's on the rounds' ratios, so it assumes nothing about the shape of the
/// noise, and a round that was held up counts for no more than any other.
Ratio paired_ratio(const std::vector<double>& before, const std::vector<double>& after,
                   size_t rows);

/// Gives a ratio the interval that separate repeats of each side support. They are too few for
/// ranks, so it is Welch's, on their logarithms.
Ratio unpaired_ratio(double value, const std::vector<double>& before,
                     const std::vector<double>& after, size_t rows);

/// The ratio of the medians of separate repeats, with the interval for holding it to a limit.
///
/// Any one row can fail a table, so the rows share the risk at the better end of the interval,
/// which decides that. A table passes only if every row does, so the worse end needs no widening.
Ratio limited_ratio(const std::vector<double>& before, const std::vector<double>& after,
                    size_t rows, const Limit& limit);

/// The size that Student's t exceeds, in either direction, with this chance.
double t_limit(size_t degrees_of_freedom, double risk);

} // namespace kcmping
