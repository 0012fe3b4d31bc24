// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "run/destination.h"
#include "run/setup.h"

#include <set>

namespace kcmping {

/// This host's part in --all-pairs. It has one destination at a time, however long the list is.
class PairRounds {
public:
    /// Adds the runs to one target to the report.
    using Test = std::function<void(const Target&)>;

    /// Finds this host's place in the list, and starts to listen.
    PairRounds(const Plan& plan, Report& report);

    /// Tests every other host once.
    void run(const Test& test);
    /// Goes on serving until the other hosts need this one no more.
    void finish();
    /// The totals of the runs that other hosts made to this one. Their peer is the source.
    std::vector<Run> received() const;

private:
    using Answer = LockConnection::Answer;
    using Clock = std::chrono::steady_clock;

    void run_round(size_t round, const Test& test);
    Answer acquire(LockConnection& lock) const;
    bool was_overlapped(const Target& host, bool locked) const;
    void await_source(size_t place) const;
    void blame_late_hosts();

    std::vector<Target> hosts_;
    Report& report_;
    size_t place_;
    Destination destination_;
    double timeout_; ///< In seconds.
    Clock::time_point began_ = Clock::now();
    size_t passes_ = 0;
    std::set<size_t> silent_; ///< The places that did not answer in their latest round.
};

} // namespace kcmping
