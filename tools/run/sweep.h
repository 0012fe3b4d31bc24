// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/report.h"

namespace kcmping {

/// The runs of one CM to one target at several sizes, as they go into the report and its table.
class Sweep {
public:
    Sweep(Report& report, bool text) : report_(report), first_(report.runs.size()), text_(text) {}

    void add(Run run);
    /// Whether a size has failed. Missing a gate is not that: the next size may well meet it.
    bool broken() const { return broken_; }
    /// Says which sizes missed a gate or failed.
    void finish();

private:
    void blame_size(Run& run) const;

    Report& report_;
    size_t first_; ///< Where its runs begin in the report.
    bool text_;
    bool broken_ = false;
    std::vector<Run> rows_;
};

} // namespace kcmping
