// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include <string>

namespace kcmping::report {

/// Runs the gnuplot on PATH, without the user's start-up files, and returns the <svg> element that
/// the script draws.
std::string run_gnuplot(std::string_view script);

} // namespace kcmping::report
