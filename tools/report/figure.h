// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/table.h"
#include "result/figure.h"

namespace kcmping::report {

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

/// "2.1x slower"
std::string describe_slowdown(double factor);

} // namespace kcmping::report
