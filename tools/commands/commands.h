// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"
#include "result/report.h"

#include <functional>

/// Each command prints its text as it goes, unless --json was given, and fills in the report.
/// What it has filled in still counts if it then throws.
namespace kcmping {

/// ping, lat, bw, io, connect and reg.
void run_workload(const Options& options, Report& report);
void run_compare(const Options& options, Report& report);
void run_conform(const Options& options, Report& report);
/// Gets each client's run before it is printed.
using Inspector = std::function<void(Run&)>;
void run_serve(
    const Options& options, Report& report, const Inspector& inspect = [](Run&) {});
void run_krping(const Options& options, Report& report);
void run_doctor(const Options& options, Report& report);
void run_watch(const Options& options, Report& report);
void run_wait(const Options& options, Report& report);
void run_list(const Options& options, Report& report);
void run_stop(const Options& options, Report& report);
void print_versions();

} // namespace kcmping
