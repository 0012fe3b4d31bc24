// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/units.h"
#include "result/run.h"

namespace kcmping {

/// The one figure that stands for a run in a table of several: the bandwidth of bw, the IOPS of
/// io, and otherwise the median time.
struct Headline {
    const char* name = "";
    Unit unit = Unit::ns;
    double value = 0;

    /// Greater is better, whatever the unit.
    double speed() const { return unit == Unit::ns ? 1 / value : value; }
    std::string text() const { return format_value(unit, value); }
};

/// Nothing if the run did not complete. One that only missed a gate did.
std::optional<Headline> headline_of(const Run& run);

/// Of two in the middle it takes the faster, so that one slow link of two still stands out.
std::optional<Headline> median_headline(std::vector<Headline> headlines);

} // namespace kcmping
