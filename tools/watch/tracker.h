// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "watch/gap.h"

#include <deque>

namespace kcmping::watch {

/// Decides whether one host is up, and when to try a new connection. It has no clock and does no
/// I/O.
///
/// One connection pings. The transport and the CM repeat a lost packet only after 0.2 to 4 s, so
/// neither can say when an outage ended. Once a ping is late, new attempts therefore start at short
/// intervals beside the old connection, and the first of them all to be answered carries on.
class Tracker {
public:
    Tracker(Span interval, Time start);

    /// The host has new addresses. It is known to have had the old ones until that time.
    void set_routes(size_t count, Time unchanged_until);
    void started(Serial serial, size_t route, Time now);
    void progressed(Serial serial, Step step, Time now);
    void answered(Serial serial, const Echo& echo);
    void failed(Serial serial, const Failure& failure, Time now);
    /// It is known without an attempt that one at that time would have failed.
    void unreachable(size_t route, Time at, const Failure& failure);

    /// Draws conclusions. All that it awaits must have been reported, up to this time.
    void advance(Time now);
    /// Settles all that is open. If the host never answered, it is down for that reason, if any.
    void finish(Time now, const std::optional<Failure>& if_unanswered);

    /// The route on which an attempt is due, if one is. The next is not due for least_pace.
    std::optional<size_t> take_turn(Time now, Span least_pace);
    /// Whether the connection is still of use.
    bool wants(Serial serial) const;
    /// Whether advance() needs to know what has become of it by then.
    bool awaits(Serial serial, Time now) const;
    /// Whether no connection is being answered.
    bool is_searching() const { return !current_; }
    Time next_look() const { return next_look_; }

    std::vector<News> take_news();
    const Tally& tally() const { return tally_; }

private:
    Span grace() const;
    Span lifetime() const;

    Gap* gap_of(Serial serial);
    void open_gap(Time last_good, Time noticed);
    void count(const Echo& echo, Gap* gap);
    void follow(Serial serial, const Echo& echo);
    void allow_for_delay(Span delay);
    void expire(Gap& gap, Time now);
    bool is_stall(const Gap& gap) const;
    void announce(Gap& gap);
    void book(Gap& gap, Span length);
    void settle(Gap& gap);
    void judge();

    Span interval_;
    Time start_; ///< It moves on by any time in which nothing was pinging or trying to.
    size_t routes_ = 1;
    size_t next_route_ = 0;
    uint64_t attempts_ = 0;
    Time last_turn_;
    Time next_turn_;
    Time next_look_;

    std::optional<Serial> current_; ///< Without one, the last of the gaps is open.
    Echo latest_;
    Span slow_rtt_{}; ///< The longest of the recent round trips.
    std::deque<Gap> gaps_;

    std::vector<News> news_;
    Tally tally_;
};

} // namespace kcmping::watch
