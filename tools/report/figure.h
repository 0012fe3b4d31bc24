// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "base/units.h"
#include "report/table.h"
#include "result/run.h"

namespace kcmping::report {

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
/// Whether a device or a release lacks what it needs. That says nothing against the link.
bool is_unsupported(const Run& run);
/// Whether its peer had not started by that round of --all-pairs. That too says nothing against the
/// link.
bool is_late(const Run& run);
/// Whether it has an error other than those two.
bool has_failed(const Run& run);
/// Whether it shared an end with a run of another round, which may have slowed it.
bool overlapped(const Run& run);
/// The reason of a run that has one.
Cell failure_cell(const Run& run);

/// How many times slower the value is than the reference; below 1 if it is faster.
double slowdown(Unit unit, double value, double reference);
/// "2.1x slower"
std::string describe_slowdown(double factor);

} // namespace kcmping::report
