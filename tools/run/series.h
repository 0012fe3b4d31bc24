// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"
#include "result/report.h"

namespace kcmping {

/// The runs over one CM to one target, as they go into the report and are printed: a single one
/// with its summary, or a sweep as a table.
class Series {
public:
    Series(const Options& options, Report& report) : options_(options), report_(report) {}

    void add(Run run);
    /// Whether a size has failed. Missing a gate is not that: the next size may well meet it.
    bool broken() const { return broken_; }
    /// Says which sizes missed a gate or failed.
    void finish();

private:
    void name_failed_size(Run& run) const;

    const Options& options_;
    Report& report_;
    size_t first_ = report_.runs.size(); ///< Where its runs begin in the report.
    bool text_ = !options_.has("json");
    bool broken_ = false;
    std::vector<Run> rows_;
};

} // namespace kcmping
