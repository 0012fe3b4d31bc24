// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "cli/target.h"
#include "host/job.h"

#include <chrono>

namespace kcmping {

/// What is to be shown of a run, besides its summary.
struct Display {
    bool heading = false;  ///< Print who is at each end, as soon as that is known.
    bool samples = false;  ///< Print each sample as it comes, or with --json keep them.
    bool name_cm = false;  ///< In each sample's line, since another run's come between them.
    bool flat_out = false; ///< Samples come without an event.
};

/// Follows one run of a client's job, from its start to its result.
class Monitor {
public:
    Monitor(Job& job, const Target& target, Display display);

    /// Prints what is new. Returns the result once the run has ended, which a signal brings about.
    std::optional<Run> poll();
    /// How soon poll() has to be called again if no event comes.
    std::chrono::milliseconds poll_interval() const;

    /// Stands in for the result of a job that never started, or was removed.
    Run without_result(const std::string& state, const Failure& failure) const;

private:
    using Clock = std::chrono::steady_clock;

    void show_progress();
    void show_wait();
    Run read_snapshot() const;
    Run read_result();

    Job& job_;
    const Options& options_;
    Display display_;
    bool prints_samples_;
    Record identity_; ///< The CM, the workload and the peer, which are known beforehand.

    std::optional<Record> connected_; ///< The snapshot from when it was first seen connected.
    Sample latest_;
    uint64_t next_sample_ = 0;

    std::string step_; ///< The phase and the number of operations, when last looked at.
    Clock::time_point step_began_;
    bool wait_shown_ = false;
};

} // namespace kcmping
