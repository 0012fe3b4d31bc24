// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/units.h"
#include "result/run.h"

namespace kcmping {

/// What a run must achieve, beyond working, in order to pass.
struct Gates {
    std::optional<Rate> min_rate;
    std::optional<double> max_p99_ns;
};

/// Fails a run that has passed so far but misses a gate, or did not measure what it asks about.
void apply(const Gates& gates, Run& run);

} // namespace kcmping
