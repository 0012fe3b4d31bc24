// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"
#include "host/job.h"

namespace kcmping {

/// Readies the module for new jobs.
void prepare_module(const Options& options);

/// Throws a usage error if the module refuses the value.
void set(Job& job, const Options& options, const std::string& attribute, std::string_view value);

/// Gives a new job its CM, its port, and every option that goes straight to it.
void configure(Job& job, const Options& options, const std::string& cm);

/// Starts the job. One that fails at once has the reason in its result, like any other.
void launch(Job& job, const Options& options);

} // namespace kcmping
