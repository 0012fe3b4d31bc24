// SPDX-License-Identifier: GPL-2.0-only
#include "run/rounds.h"

#include "base/console.h"
#include "base/signals.h"
#include "cli/values.h"
#include "run/schedule.h"

#include <algorithm>
#include <fmt/format.h>
#include <span>

namespace kcmping {
namespace {

/// Long enough for a lost REQ to be sent again, which takes 4.3 seconds.
constexpr double all_pairs_timeout = 5;

std::vector<Target> hosts_of_rounds(const Plan& plan)
{
    std::vector<Target> hosts = plan.targets;
    for (Target& host : hosts) {
        host.options.values.try_emplace("timeout", fmt::to_string(all_pairs_timeout));
        if (port_number(host, LockPort::overlap) > UINT16_MAX)
            throw bad_value(host.options, host.host_port ? "address" : "port",
                            "the port must be at most 65531, since --all-pairs takes up to PORT+4");
    }
    return hosts;
}

} // namespace

PairRounds::PairRounds(const Plan& plan, Report& report)
    : hosts_(hosts_of_rounds(plan)), report_(report), place_(find_own_place(hosts_)),
      destination_(hosts_[place_]), timeout_(destination_.timeout())
{
    report.all_pairs = {.self = hosts_[place_].name()};
    for (const Target& host : hosts_)
        report.all_pairs->hosts.push_back(host.name());
}

void PairRounds::run(const Test& test)
{
    for (size_t round = 1; round < hosts_.size() && !cut_short(report_); ++round)
        run_round(round, test);
    ++passes_;
}

void PairRounds::run_round(size_t round, const Test& test)
{
    const size_t place = destination_in_round(place_, round, hosts_.size());
    Target host = hosts_[place];
    const bool text = !host.options.has("json");
    if (text)
        console::out(fmt::format("{}--- round {} of {}: {} ---\n", report_.runs.empty() ? "" : "\n",
                                 round, hosts_.size() - 1, host.name()));

    std::optional<LockConnection> lock(std::in_place, host, LockPort::own, place_);
    const Answer answer = acquire(*lock);
    silent_.erase(place);
    if (answer == Answer::no_listener) {
        // It may have a server all the same, which its sources must not share.
        lock.emplace(hosts_[(place + 1) % hosts_.size()], LockPort::backup, place_);
        lock->connect_in_turn();
    } else if (answer == Answer::silence) {
        // It has had its timeout. The test itself is still tried, to fail in its own words.
        silent_.insert(place);
        host.options.values["timeout"] = fmt::format("{:.2f}", std::max(timeout_ / 5, 0.01));
    }

    const size_t first = report_.runs.size();
    test(host);
    const auto runs = std::span(report_.runs).subspan(first);
    const auto mark = [&runs](const char* key, const Record::Value& value) {
        for (Run& run : runs)
            run.snapshot.set(key, value);
    };
    // These stand if a signal ends the command while it asks.
    mark("round", uint64_t{round});
    mark("overlapped", false);
    mark("locked", !cut_short(report_) && lock->is_open());
    if (cut_short(report_) || std::ranges::none_of(runs, connected) ||
        !was_overlapped(host, answer == Answer::accepted))
        return;
    mark("overlapped", true);
    if (text)
        console::out(fmt::format("note: overlapped: {} had another client too\n", host.name()));
}

/// Hosts never start at quite the same time, so at first one that is not listening is tried again.
PairRounds::Answer PairRounds::acquire(LockConnection& lock) const
{
    for (;; pause_before_retry()) {
        const Answer answer = lock.connect_in_turn();
        if (answer != Answer::no_listener ||
            Clock::now() - began_ > std::chrono::duration<double>(timeout_))
            return answer;
    }
}

/// A host that has started during the round may have given its lock to another source.
bool PairRounds::was_overlapped(const Target& host, bool locked) const
{
    const Answer answer =
        LockConnection(host, locked ? LockPort::overlap : LockPort::own, place_).connect();
    return answer == Answer::busy || (locked && answer == Answer::accepted);
}

void PairRounds::finish()
{
    destination_.announce_finish();
    for (size_t place = 0; place < hosts_.size() && !cut_short(report_); ++place)
        if (place != place_ && !silent_.contains(place))
            await_source(place);
    destination_.stop_following();
    blame_late_hosts();
}

/// A source may be far behind if its own runs are slow, so the wait has no limit of time. It lasts
/// while the source shows that it is still in its rounds.
void PairRounds::await_source(size_t place) const
{
    constexpr unsigned pauses_per_question = 10;
    const auto is_owed = [&] { return destination_.visits_from(place) < passes_; };
    for (unsigned pauses = 0; is_owed(); ++pauses) {
        if (interrupted())
            throw Fatal("cancelled", "interrupted");
        if (destination_.was_stopped())
            throw Fatal("cancelled", "stopped by another command");
        if (pauses % pauses_per_question == 0) {
            // A listener that is just closing may never answer.
            const Answer answer =
                LockConnection(hosts_[place], LockPort::backup, place_).connect(is_owed);
            if (answer != Answer::accepted && answer != Answer::busy)
                return;
        }
        console::status("waiting to be tested by " + hosts_[place].name());
        pause_before_retry();
    }
}

/// A host that had no server in its round, and yet has tested this one, was late and not dead. If
/// several hosts are up and none has been heard from, this one has missed them all.
void PairRounds::blame_late_hosts()
{
    std::multimap<size_t, Failure*> unserved;
    for (Run& run : report_.runs)
        if (run.failure && run.failure->reason == "no_listener")
            unserved.emplace(
                destination_in_round(place_, run.snapshot.count("round"), hosts_.size()),
                &*run.failure);
    const bool missed_all =
        !unserved.empty() && unserved.begin()->first != unserved.rbegin()->first &&
        destination_.was_never_visited() && std::ranges::none_of(report_.runs, connected);
    for (const auto& [place, failure] : unserved) {
        if (!missed_all && destination_.visits_from(place) == 0)
            continue;
        *failure = {"late",
                    missed_all ? "no other host was running the command at the same time"
                               : hosts_[place].name() + " had not started the command in time",
                    "start all the hosts at once, with a fan-out of at least their number; or "
                    "allow a longer --timeout, or run \"kcmping serve --detach\" on each first"};
        failure->detail.set("side", std::string(missed_all ? "local" : "peer"));
    }
}

std::vector<Run> PairRounds::received() const
{
    std::vector<Run> runs;
    for (auto [place, run] : destination_.received()) {
        if (place >= hosts_.size())
            continue;
        run.snapshot.set("peer.name", hosts_[place].name());
        runs.push_back(std::move(run));
    }
    return runs;
}

} // namespace kcmping
