// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/cases.h"
#include "result/comparison.h"
#include "result/port.h"
#include "result/run.h"

namespace kcmping {

/// One thing that a test depends on. With a reason it is a problem, and with only a hint a warning.
struct Check {
    std::string name;
    Failure finding;

    const char* status() const
    {
        return !finding.reason.empty() ? "problem" : finding.hint.empty() ? "ok" : "warning";
    }
};

/// The hosts of --all-pairs, as they were typed.
struct AllPairs {
    std::string self;
    std::vector<std::string> hosts;
};

/// The outcome of a whole command.
struct Report {
    std::string command;
    std::vector<Run> runs;
    std::optional<Failure> failure; ///< Of the command itself, and not of one run.
    std::vector<std::string> notes;
    std::vector<Comparison> comparisons; ///< One for each HOST.
    std::optional<AllPairs> all_pairs;
    std::optional<std::vector<Record>> jobs;
    std::vector<Check> checks; ///< Only doctor fills in these three.
    std::vector<Port> ports;
    std::optional<Record> link;     ///< What it measured on the way to HOST.
    std::optional<Cases> cases;     ///< Those that conform ran.
    std::optional<Cases> catalogue; ///< Those that conform --list found.
    bool streamed = false;          ///< Each run has already been printed as a document of its own.
};

/// The failure that decides the exit status, or null.
const Failure* deciding_failure(const Report& report);
ExitStatus exit_status(const Report& report);
/// Whether a run was interrupted, so that no other should start.
bool cut_short(const Report& report);

} // namespace kcmping
