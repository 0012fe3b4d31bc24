// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/target.h"
#include "result/run.h"

/// What to try after a failure. A hint takes the command line and this host into account, so that
/// following it works.
namespace kcmping {

/// Sets the hint of a run that failed, if there is anything to say.
void add_hint(Run& run, const Target& target);

/// For a server whose name is taken.
std::string second_server_hint(const Target& target);

/// For a sweep that fails at this run, after passing at a smaller size.
std::string sweep_hint(const Run& run, uint64_t last_passed);

} // namespace kcmping
