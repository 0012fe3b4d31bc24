// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/units.h"
#include "result/run.h"

namespace kcmping {

/// One number that a run is judged by.
struct Figure {
    std::string name;
    Unit unit = Unit::ns;
    double value = 0;
};

/// Those that suit its workload and that it has, the main one first.
std::vector<Figure> figures_of(const Run& run);
std::optional<Figure> main_figure(const Run& run);
std::optional<Figure> find_figure(const Run& run, std::string_view name);

/// Whether it ran to its end, so that its figures stand, even if they missed a gate.
bool completed(const Run& run);

/// A link or a host is slow if it is this many times slower than the median link.
constexpr double slow_factor = 1.5;

/// How many times slower the value is than the reference; below 1 if it is faster.
double slowdown(Unit unit, double value, double reference);

} // namespace kcmping
