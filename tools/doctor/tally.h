// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "doctor/exam.h"

namespace kcmping {

/// At a loss of 0.5%, this many packets have fewer than least_gaps gaps once in 5000 times.
constexpr uint64_t enough_packets = 3000;
constexpr uint64_t least_gaps = 4;
constexpr double least_loss = 0.001;

/// What both ends' counters say of the streams in one direction.
///
/// A stream of WRITEs has nearly all its packets in one direction. The receiver notices each gap in
/// their sequence and tells the sender, and both count that. A host that is merely busy makes no
/// gaps, though it may cause timeouts, so those are not counted. A packet that is only late makes a
/// gap too, but then arrives twice.
struct LossTally {
    void add(Way way, const Run& stream);

    double share(uint64_t count) const;
    bool has_many_gaps() const { return gaps >= least_gaps && share(gaps) >= least_loss; }
    bool is_lossy() const { return lost >= least_gaps && share(lost) >= least_loss; }
    /// Whether nothing but loss on this connection is likely to explain the gaps.
    bool is_proof() const { return lost == gaps && seen_by_both >= least_gaps; }
    bool is_settled() const { return packets >= enough_packets || lost >= 3 * least_gaps; }

    uint64_t packets = 0;
    uint64_t gaps = 0;
    uint64_t seen_by_both = 0;
    uint64_t lost = 0;    ///< The gaps that no duplicate accounts for.
    bool counted = false; ///< This end's device has a counter for them.
};

} // namespace kcmping
