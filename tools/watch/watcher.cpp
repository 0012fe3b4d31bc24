// SPDX-License-Identifier: GPL-2.0-only
#include "watch/watcher.h"

#include "base/text.h"
#include "base/units.h"
#include "run/unfit.h"

#include <algorithm>

namespace kcmping::watch {
namespace {

Span thread_cpu_time()
{
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return std::chrono::seconds(used.tv_sec) + Span(used.tv_nsec);
}

} // namespace

Watcher::Watcher(const Target& target, const std::string& cm, Span interval)
    : target_(target), interval_(interval), subject_{printable(target.name()), cm},
      tracker_(interval, {}), lookup_(target)
{
    subject_.port = connections_.emplace_back(target, cm, interval).job().read_count("port");
    if (!lookup_.routes().empty())
        subject_.address = target.options.get("dgid", lookup_.routes().front().address);
}

void Watcher::begin(Time start)
{
    tracker_ = Tracker(interval_, start);
    tracker_.set_routes(std::max<size_t>(lookup_.routes().size(), 1), start);
}

void Watcher::take_failure(const Connection& connection, Run run)
{
    if (exit_status(run) == ExitStatus::interrupted || !run.failure)
        throw Fatal("cancelled", "stopped by another command");
    blame_unfit_device(run, target_);

    const Failure failure = run.failure.value_or(Failure{});
    const bool is_refusal = exit_status(failure) == ExitStatus::cannot_run && tally().answered == 0;
    refusals_ = is_refusal ? refusals_ + 1 : 0;
    if (is_refusal && refusals_ >= lookup_.routes().size())
        unsupported_ = failure;
    else
        tracker_.failed(connection.serial(), failure, Clock::now());
}

void Watcher::read_jobs(Time now)
{
    for (Connection& connection : connections_) {
        if (connection.is_running() && !tracker_.awaits(connection.serial(), now))
            continue;
        const bool was_searching = tracker_.is_searching();
        auto run = connection.look(tracker_);
        if (was_searching && !tracker_.is_searching() && !connection.address().empty())
            subject_.address = connection.address();
        if (run)
            take_failure(connection, std::move(*run));
    }
    const Job& job = connections_.front().job();
    if (std::ranges::none_of(connections_, &Connection::is_running) && !job.present())
        throw JobGone(job.name());
}

void Watcher::look_up(Time now)
{
    if (const auto unchanged_until = lookup_.poll()) {
        tracker_.set_routes(lookup_.routes().size(), *unchanged_until);
        neighbours_.clear();
        if (tracker_.is_searching())
            subject_.address = lookup_.routes().front().address;
    }
    if (const auto& failure = lookup_.failure(); failure && lookup_.routes().empty())
        tracker_.unreachable(0, lookup_.confirmed(), *failure);
    if (tracker_.is_searching())
        lookup_.refresh(now);
}

/// While attempts go unanswered, this asks for the next hop's MAC, which also gives that hop this
/// host's. If an attempt is already waiting for the answer, another would only queue behind it.
bool Watcher::awaits_neighbour(size_t route)
{
    if (std::ranges::none_of(connections_, &Connection::is_running))
        return false;
    const Time now = Clock::now();
    Neighbour& neighbour = neighbours_[route];
    if (now > neighbour.found + 1s) {
        neighbour.hop = next_hop(lookup_.routes().at(route), target_.interface);
        neighbour.found = now;
    }
    if (!neighbour.hop)
        return false;

    const NextHop hop = *neighbour.hop;
    const auto is_waiting = [route](const Connection& connection) {
        return connection.is_resolving() && connection.route() == route;
    };
    const auto solicited = neighbour.solicited;
    const bool awaits = std::ranges::any_of(connections_, is_waiting) && is_unresolved(hop);
    if (awaits && solicited)
        tracker_.unreachable(route, *solicited,
                             {"timeout", "the next hop does not answer ARP or ND"});
    neighbour.solicited = solicit(hop) ? std::optional(now) : std::nullopt;
    return awaits && neighbour.solicited;
}

/// The kernel can take seconds to free an attempt that was given up. If those are piling up, a host
/// gets one attempt at a time.
bool Watcher::has_room() const
{
    constexpr long most_busy = 48;
    constexpr uint64_t most_leftovers = 64;
    const auto busy = std::ranges::count(connections_, false, &Connection::is_idle);
    if (busy < 2)
        return true;
    const auto leftovers = read_file("/sys/kernel/kcmping/live/leftovers");
    return busy < most_busy && parse_count(leftovers.value_or("")) < most_leftovers;
}

void Watcher::attempt(size_t route)
{
    const auto idle = std::ranges::find_if(connections_, &Connection::is_idle);
    Connection& connection = idle != connections_.end()
                                 ? *idle
                                 : connections_.emplace_back(target_, subject_.cm, interval_);
    const Time now = Clock::now();
    // The module refuses an address whose scope names an interface that has gone.
    if (const auto refusal = connection.start(++serials_, route, lookup_.routes().at(route)))
        tracker_.unreachable(route, now, {"no_route", refusal->text("message")});
    else
        tracker_.started(serials_, route, now);
}

/// Stops the connections that are of no more use. Their jobs are kept while attempts go on.
void Watcher::tidy()
{
    for (Connection& connection : connections_)
        if (unsupported_ || !tracker_.wants(connection.serial()))
            connection.stop();
    if (!tracker_.is_searching())
        connections_.remove_if([](const Connection& connection) { return connection.is_idle(); });
}

void Watcher::look(long searching)
{
    const Time now = Clock::now();
    const Span used = thread_cpu_time();
    read_jobs(now);
    look_up(now);
    if (!unsupported_)
        tracker_.advance(now);
    tidy();
    if (unsupported_ || lookup_.routes().empty())
        return;

    // Attempts get at most half of a CPU, so that they do not starve the hosts that are up.
    const auto route = tracker_.take_turn(now, searching * std::max(attempt_spacing, 2 * effort_));
    if (!route)
        return;
    if (!awaits_neighbour(*route) && has_room())
        attempt(*route);
    effort_ += (thread_cpu_time() - used - effort_) / 8;
}

void Watcher::finish(Time now, bool time_is_up)
{
    try {
        read_jobs(Time::max());
    } catch (const Fatal&) {
        // Whatever has become of its jobs, the figures so far stand.
    }
    std::optional<Failure> unanswered;
    if (time_is_up && !unsupported_)
        unanswered = lookup_.routes().empty()
                         ? Failure{"unknown_host", "the lookup of its name was not answered"}
                         : Failure{"timeout", "it had not answered when the watch ended"};
    tracker_.finish(now, unanswered);
    for (Connection& connection : connections_)
        connection.stop();
}

} // namespace kcmping::watch
