// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/target.h"
#include "host/job.h"

/// Passing options to the module. It gets the user's text, and its refusals become usage errors.
namespace kcmping {

/// The values that the tool has to act on, as the module has read them. Times are in seconds.
struct Plan {
    std::vector<Target> targets;
    std::vector<std::string> sizes; ///< One for each run. There is at least one.
    std::optional<double> duration;
    std::optional<double> interval;
    double warmup = 0;
    bool endless = false; ///< Only a signal would end a run.
};

/// Readies the module for new jobs, and has it read the command line's values.
Plan prepare(const Options& options);

void set(Job& job, const Options& options, const std::string& attribute, std::string_view value);

/// Gives a new job its CM, its port, and every option that goes straight to it.
void configure(Job& job, const Target& target, const std::string& cm);

} // namespace kcmping
