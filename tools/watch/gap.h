// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "watch/news.h"

#include <map>

namespace kcmping::watch {

/// A new connection that has yet to get its first answer.
struct Attempt {
    size_t route = 0;
    Time started;
    Time deadline;
    Step step = Step::resolving;
    bool patient = false; ///< It is kept past its deadline, for a path that is only slow.
    bool overdue = false;
};

/// A time without answers, and the evidence of what it was: an outage, a stall or nothing.
///
///     last_good   noticed                 proven    ended
///         |----------|-----------------------|--------|
///          it began      attempts failed      it ended
///          in here                            in here
struct Gap {
    Time last_good; ///< When the last ping to be answered was sent.
    Time noticed;
    /// For each route, when the latest attempt that failed was started.
    std::vector<std::optional<Time>> failed_at;
    std::optional<Time> ended; ///< When the first answer came, on any connection.
    /// When the first attempt to be answered promptly was started. Later failures prove nothing.
    Time back_by = Time::max();

    std::map<Serial, Attempt> attempts;
    std::optional<Serial> old;    ///< The connection from before, while its ping is outstanding.
    std::optional<Echo> old_echo; ///< The answer to that ping.
    bool overtaken = false;       ///< A new connection was answered first.
    bool broke = false;           ///< The old connection was lost.
    Span held_up{};               ///< How long the tool itself was kept from running.
    std::optional<Failure> reason;

    bool announced = false;
    Span booked{};             ///< As much of its length as is in the tally.
    std::vector<News> samples; ///< Those that have to wait until it has been judged.

    /// The host could not be reached by that route at that time, or soon after it.
    void note_failure(size_t route, Time at, const Failure& failure);
    /// The latest time by which every route had failed.
    std::optional<Time> proven() const;
    bool is_outage() const;
    /// The best guess at when it began.
    Time began() const { return last_good + (noticed - last_good) / 2; }
    /// It must have ended.
    Length length() const;
    /// The same for one that is still open, up to that time.
    Length length_until(Time now) const { return {now - noticed, now - last_good}; }
};

} // namespace kcmping::watch
