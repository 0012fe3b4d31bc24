// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/figure.h"
#include "report/pairing.h"

namespace kcmping::report {

/// How one figure of a test differs between its two results.
struct Change {
    std::string figure;
    Unit unit = Unit::ns;
    double before = 0;
    double after = 0;
    Ratio ratio;
    Verdict verdict = Verdict::cannot_tell;
};

bool is_worse(const Change& change);

/// The figure of that name in each of the runs that completed and did not overlap another.
std::vector<double> repeats_of(const Measurement& measurement, std::string_view name);

/// How many of their figures can have an interval.
size_t count_judged(const std::vector<Pair>& pairs);

/// For each figure that both have, if both completed. The risk is shared among this many rows.
std::vector<Change> changes_of(const Pair& pair, size_t rows);

/// A sentence for each setting in which the two sides of a pair differ.
std::vector<std::string> notes_on_settings(const std::vector<Pair>& pairs);

} // namespace kcmping::report
