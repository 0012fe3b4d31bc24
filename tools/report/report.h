// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "report/options.h"
#include "result/failure.h"

namespace kcmping::report {

struct Answer {
    std::string text; ///< For standard output.
    std::optional<Failure> failure;
};

/// Reads files of saved --json results, and writes the files that were asked for. Throws Fatal if
/// it cannot read them, and then leaves the page as it was.
Answer make(const Request& request);

ExitStatus status_of(const Failure& failure);

} // namespace kcmping::report
