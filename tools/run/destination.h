// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "run/lock.h"

#include <atomic>
#include <list>

namespace kcmping {

/// This host as the destination of the others, with --all-pairs: its locks, and a server for each
/// CM that has none yet. A thread follows them while the command runs its own rounds.
class Destination {
public:
    explicit Destination(const Target& self);

    /// --timeout in seconds, as the module has read it.
    double timeout() const { return std::stod(lock_.read("timeout")); }
    /// How often the host at that place has had this host's lock, and released it.
    size_t visits_from(size_t place) const;
    bool was_never_visited() const;
    /// Whether the lock has gone, as after "kcmping stop", so that no more sources can come.
    bool was_stopped() const { return stopped_; }
    /// The totals of the runs that have passed here, by the place of their source.
    std::multimap<size_t, Run> received() const;
    /// Closes the backup lock as soon as it is free, so that no host waits for this one.
    void announce_finish() { finished_ = true; }
    /// Ends the thread, and brings the visits and the runs up to date.
    void stop_following();

private:
    using Clock = std::chrono::steady_clock;

    /// A server of the tests, which may be another command's.
    struct TestServer {
        explicit TestServer(const std::string& name) : job(name) {}

        Job job;
        uint64_t next_client = 0;
    };

    void find_test_servers();
    void add_test_server(const std::string& cm);
    void configure_lock(Job& job, LockPort port) const;

    void follow(const std::stop_token& stop);
    bool collect_visits(const Record& counts);
    uint64_t collect_runs();
    void track_overlap(bool locked, bool released);

    Target self_;
    std::list<OwnedJob> own_servers_;
    std::list<TestServer> servers_;
    OwnedJob lock_;
    OwnedJob backup_;
    OwnedJob overlap_;

    // Only the thread uses these three.
    uint64_t next_visit_ = 0;
    std::optional<Clock::time_point> excess_since_; ///< A client too many has been here so long.
    bool overlap_told_ = false; ///< The source that had the overlap has released the lock.

    std::atomic<bool> finished_ = false;
    std::atomic<bool> stopped_ = false;
    mutable std::mutex mutex_; ///< Covers the next three.
    std::map<size_t, size_t> visits_;
    std::map<std::string, size_t> place_of_address_;
    std::vector<Run> received_;
    std::jthread follower_;
};

} // namespace kcmping
