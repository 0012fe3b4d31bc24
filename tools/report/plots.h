// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/chart.h"
#include "report/survey.h"

namespace kcmping::report {

/// Each overlays the files, links and CMs that ran a test, and is empty if none did.
Html latency_plots(const Survey& survey, Plotter& plotter);
Html rate_plots(const Survey& survey, Plotter& plotter);
Html connection_plots(const Survey& survey, Plotter& plotter);

} // namespace kcmping::report
