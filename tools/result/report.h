// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/checkup.h"
#include "result/comparison.h"
#include "result/run.h"

namespace kcmping {

/// All that one command came to.
struct Report {
    std::string command;
    std::vector<Run> runs;
    std::optional<Failure> failure; ///< Of the command itself, and not of one run.
    std::vector<std::string> notes;
    std::vector<Comparison> comparisons; ///< One for each HOST.
    std::optional<std::vector<Record>> jobs;
    std::optional<Checkup> checkup;
    bool streamed = false; ///< Each run has already been printed as a document of its own.
};

/// The failure that decides the exit status, or null.
const Failure* deciding_failure(const Report& report);
ExitStatus exit_status(const Report& report);
/// Whether a run was interrupted, so that no other should start.
bool cut_short(const Report& report);

} // namespace kcmping
