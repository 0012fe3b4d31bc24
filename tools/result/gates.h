// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/units.h"
#include "result/run.h"

/// --min-rate and --max-p99. They are no settings of the module's, so the tool parses them.
namespace kcmping {

struct Rate {
    enum class Unit { unstated, bytes, operations };

    double per_second = 0;
    Unit unit = Unit::unstated;
};

/// "50us" or "2ms", as nanoseconds. The unit is required.
std::optional<double> parse_time(std::string_view text);
/// "10Gbit", "500MiB/s", "1Mmsg/s", "100kIOPS", "200/s" or "200".
std::optional<Rate> parse_rate(std::string_view text);

/// What a run must achieve, beyond working, in order to pass.
struct Gates {
    std::optional<Rate> min_rate;
    std::optional<double> max_p99_ns;
};

/// Fails a run that has passed so far but misses a gate, or did not measure what it asks about.
void apply(const Gates& gates, Run& run);

} // namespace kcmping
