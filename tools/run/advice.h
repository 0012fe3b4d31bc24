// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"
#include "result/run.h"

/// Hints that depend on the command line and on this host, so that following them works.
namespace kcmping {

/// Sets the hint of a run that failed.
void advise(Run& run, const Options& options);

/// For a server whose name is taken.
std::string second_server_hint(const Options& options);

} // namespace kcmping
