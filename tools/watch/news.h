// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "result/failure.h"
#include "result/histogram.h"

#include <chrono>

/// What a watch learns from its connections, and what it makes of that.
namespace kcmping::watch {

/// The module times its pings by this clock too.
using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Span = std::chrono::nanoseconds;
using namespace std::chrono_literals;

/// Names one connection, or the attempt to make it. None is used twice.
using Serial = uint64_t;

/// How far an attempt has got.
enum class Step { resolving, connecting, connected };

/// A ping that was answered.
struct Echo {
    Time at;
    Span rtt{};
    Span slack{};         ///< How much earlier than "at" the answer may have come.
    uint64_t skipped = 0; ///< Answers before this one that left the module's list unread.
};

/// A length that is known to lie between two others.
struct Length {
    Span least{};
    Span most{};

    Span estimate() const { return (least + most) / 2; }
    Span uncertainty() const { return most - estimate(); }
};

/// Something to tell the user.
struct News {
    enum class Kind { up, down, stall, sample };

    Kind kind = Kind::sample;
    Time at;
    std::optional<Length> outage; ///< up: the one that it ends.
    Failure reason;               ///< down, and the up that follows it.
    Span rtt{};                   ///< sample and stall.
    Span silence{};               ///< stall: how long no connection at all had an answer.
};

/// The figures of one host over one CM. No count or total ever falls.
struct Tally {
    std::optional<bool> up; ///< Unknown until the first answer or outage.
    Span watched{};
    Span down{};
    Span longest_outage{};
    uint64_t outages = 0;
    uint64_t stalls = 0;
    uint64_t answered = 0;
    uint64_t lost = 0; ///< Pings that fell due in an outage.
    uint64_t corrupt = 0;

    Histogram rtts;
    Span least_rtt = Span::max();
    Span most_rtt{};
    Span total_rtt{};

    /// Damaged data if there was any, or else the reason for the latest outage.
    std::optional<Failure> failure;
};

/// The share of the time in which the host was not down, if it was watched at all.
std::optional<double> availability(const Tally& tally);
/// The share of the pings that were lost, if any fell due.
std::optional<double> loss(const Tally& tally);
/// The round trips in nanoseconds, under the keys of time_statistics. Empty if there were none.
Record rtt_statistics(const Tally& tally);

} // namespace kcmping::watch
