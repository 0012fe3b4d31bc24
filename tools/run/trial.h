// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "host/devices.h"
#include "host/job.h"

#include <chrono>

namespace kcmping {

/// What is wanted of a run, beyond its summary.
struct Wishes {
    bool heading = false;      ///< Print who is at each end, as soon as that is known.
    bool sample_lines = false; ///< Print each sample as it comes.
    bool name_cm = false;      ///< In those lines, since another run's come between them.
    bool flat_out = false;     ///< Samples come without an event.
    bool samples = false;      ///< Keep the samples in the result.
    bool timeline = false;
};

/// One run of a client's job, from its start to its result.
class Trial {
public:
    /// The outline holds the facts known beforehand.
    Trial(Job& job, Record outline, Wishes wishes);

    /// Prints what is new. Returns the result once the run has ended, which a signal brings about.
    std::optional<Run> advance();

    /// How long advance() can be left uncalled when there is no event.
    std::chrono::milliseconds patience() const;

private:
    using Clock = std::chrono::steady_clock;

    void show_progress();
    void show_samples();
    void show_wait();
    Run collect();
    void collect_counters(Run& run) const;
    Run result_from(Record snapshot) const;

    Job& job_;
    Record outline_;
    Wishes wishes_;

    std::optional<Record> headed_; ///< The snapshot from when it was first seen connected.
    Sample latest_;
    uint64_t next_sample_ = 0;

    std::string step_; ///< The phase and the number of operations, when last looked at.
    Clock::time_point step_began_;
    bool wait_shown_ = false;
};

} // namespace kcmping
