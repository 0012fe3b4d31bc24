// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kcmping::report {

struct Tick {
    double value = 0;
    std::string label;
};

struct Axis {
    std::string title;
    double low = 0;
    double high = 1;
    bool logarithmic = false;
    std::vector<Tick> ticks;
};

using Formatter = std::string (*)(double value);

/// "2 ms", "0.5", "20k" and "0.1%": round values without their trailing zeros.
std::string time_tick(double ns);
std::string number_tick(double value);
std::string count_tick(double value);
std::string share_tick(double share);

struct RateUnit {
    const char* name;
    double bytes_per_second;
};

/// The largest unit, up to Gbit/s, of which this rate is at least one.
RateUnit rate_unit_for(double bytes_per_second);

/// Each has round ends that take in the values given, and few enough ticks for a small plot.
Axis linear_axis(std::string title, double most, Formatter format);
Axis logarithmic_axis(std::string title, double least, double most, Formatter format);
Axis size_axis(double least, double most);

} // namespace kcmping::report
