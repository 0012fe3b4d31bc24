// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "host/job.h"
#include "run/routes.h"
#include "watch/tracker.h"

#include <future>

namespace kcmping::watch {

/// A job that pings with no end, over one connection after another.
class Connection {
public:
    Connection(const Target& target, const std::string& cm, Span interval);

    /// It must be idle. Returns the module's refusal, if there is one.
    std::optional<Record> start(Serial serial, size_t number, const Route& route);
    /// Tells the tracker what is new. Returns the run if it has ended by itself.
    std::optional<Run> look(Tracker& tracker);
    /// Does not wait, since a peer that has gone can hold a stop up for seconds.
    void stop();

    bool is_idle() const { return !running_ && !stopping_.valid(); }
    bool is_running() const { return running_; }
    bool is_resolving() const { return running_ && step_ == Step::resolving; }
    Serial serial() const { return serial_; }
    size_t route() const { return route_; }
    const std::string& address() const { return written_.address; }
    const Job& job() const { return job_; }

private:
    std::optional<Record> update(const char* key, std::string& held, const std::string& value);
    void read_echoes(Tracker& tracker, Time before);

    const Target& target_;
    OwnedJob job_;
    std::future<void> stopping_;
    bool running_ = false;

    Serial serial_ = 0;
    size_t route_ = 0;
    Route written_;
    Step step_ = Step::resolving;
    uint64_t next_sample_ = 0;

    /// The module stamps a ping with the time since the first was sent. That lies between these.
    Time earliest_origin_;
    Time latest_origin_;
    Time last_look_;
};

} // namespace kcmping::watch
