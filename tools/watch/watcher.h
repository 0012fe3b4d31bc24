// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "watch/connection.h"
#include "watch/lookup.h"
#include "watch/neighbour.h"
#include "watch/subject.h"

#include <list>

namespace kcmping::watch {

/// All hosts together make no more than one attempt in this time.
constexpr Span attempt_spacing = 5ms;

/// Watches one host over one CM: it runs the jobs that its tracker asks for. Nothing here waits
/// for the network.
class Watcher {
public:
    Watcher(const Target& target, const std::string& cm, Span interval);

    /// The first attempt is due then.
    void begin(Time start);
    Time next_look() const { return tracker_.next_look(); }
    /// It shares the CPU with that many who are searching, itself included. Throws if another
    /// command has stopped one of its jobs.
    void look(long searching);
    /// Takes a last look, and begins to stop its jobs. It never throws for a job that has gone.
    void finish(Time now, bool time_is_up);

    bool is_searching() const { return !unsupported_ && tracker_.is_searching(); }
    /// Why it has given up, if the devices cannot do what was asked. It needs no more looks then.
    const std::optional<Failure>& unsupported() const { return unsupported_; }
    const Subject& subject() const { return subject_; }
    const Tally& tally() const { return tracker_.tally(); }
    std::vector<News> take_news() { return tracker_.take_news(); }

private:
    struct Neighbour {
        std::optional<NextHop> hop;
        Time found;
        std::optional<Time> solicited;
    };

    void read_jobs(Time now);
    void take_failure(const Connection& connection, Run run);
    void look_up(Time now);
    bool awaits_neighbour(size_t route);
    bool has_room() const;
    void attempt(size_t route);
    void tidy();

    const Target& target_;
    Span interval_;
    Subject subject_;
    Tracker tracker_;
    Lookup lookup_;
    /// There is always one, by which "kcmping stop" can end the watch.
    std::list<Connection> connections_;
    Serial serials_ = 0;
    std::map<size_t, Neighbour> neighbours_; ///< By route.
    Span effort_{};       ///< The CPU time that a look with an attempt has lately taken.
    size_t refusals_ = 0; ///< Attempts in a row that were unsupported.
    std::optional<Failure> unsupported_;
};

} // namespace kcmping::watch
