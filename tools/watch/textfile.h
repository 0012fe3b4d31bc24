// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/options.h"
#include "watch/lines.h"

#include <future>

namespace kcmping::watch {

/// The file of --textfile. A thread writes it, so that a slow disk does not hold the watch up.
class Textfile {
public:
    /// Throws if it cannot be written.
    explicit Textfile(const Options& options);

    /// A host has gone up or down, which should not wait for the usual period.
    void hurry() { urgent_ = true; }
    bool is_due(Time now) const;
    /// A failure gets a warning, and the next write may do better.
    void update(const std::vector<Outcome>& outcomes, Time now);
    /// Leaves the totals, but nothing that says that a host is up. Throws if that fails.
    void finish(std::vector<Outcome> outcomes);

private:
    std::string path_;
    std::future<void> writing_;
    Time written_;
    bool urgent_ = false;
    bool failing_ = false;
};

} // namespace kcmping::watch
