// SPDX-License-Identifier: GPL-2.0-only
#include "run/client.h"

#include "base/console.h"
#include "cli/values.h"
#include "host/ports.h"
#include "run/hint.h"
#include "run/setup.h"
#include "run/unfit.h"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace kcmping {

Client::Client(const Target& target, Report& report)
    : target_(target), report_(report), cms_(chosen_cms(target.options))
{
    const std::string number = target.number > 0 ? std::to_string(target.number) : "";
    for (const auto& cm : cms_) {
        const auto name = owned_name(fmt::format("{}{}-{}", target.options.spec->name, number, cm));
        configure(jobs_.try_emplace(cm, name).first->second.job, target, cm);
    }
    try {
        if (!target.options.has("dgid") && !is_local(target.options))
            find_routes();
    } catch (const Fatal& fatal) {
        const std::string& reason = fatal.failure().reason;
        if (reason != "unknown_host" && (reason != "usage" || target.number == 0))
            throw;
        no_route_ = fatal.failure();
    }
}

void Client::find_routes()
{
    routes_ = routes_to(target_);
    for (auto& [cm, entry] : jobs_)
        set_route(entry.job, routes_.front());

    // Finding out from ib_cm's own run is too late for a server with --once, which would by then
    // have been told to expect that run.
    const auto is_iwarp = [this](const Route& route) { return is_iwarp_route(target_, route); };
    if (cms_.size() > 1 && std::ranges::all_of(routes_, is_iwarp))
        drop_ib_cm();
}

void Client::set_route(Job& job, const Route& route) const
{
    set(job, target_.options, "address", route.address);
    set(job, target_.options, "source", route.source);
    set(job, target_.options, "interface", target_.interface);
}

void Client::drop_ib_cm()
{
    cms_.resize(1);
    const std::string note =
        fmt::format("the route to {} has only iWARP, which has no IB CM: running rdma_cm alone",
                    target_.name());
    // An earlier repeat may have said so.
    if (std::ranges::count(report_.notes, note) > 0)
        return;
    report_.notes.push_back(note);
    if (!target_.options.has("json"))
        console::out((report_.runs.empty() ? "note: " : "\nnote: ") + report_.notes.back() + '\n');
}

void Client::start(const std::string& cm, const Settings& settings, bool more,
                   const Display& display)
{
    CmJob& entry = jobs_.at(cm);
    for (const auto& [attribute, value] : settings)
        set(entry.job, target_.options, attribute, value);
    entry.job.write("more", more ? "1" : "0");
    entry.display = display;
    entry.route = proven_route_.value_or(0);
    attempt(entry);
}

void Client::attempt(CmJob& entry)
{
    if (routes_.size() > 1 && !no_route_)
        set_route(entry.job, routes_.at(entry.route));
    entry.monitor.emplace(entry.job, target_, entry.display);
    if (!no_route_)
        set(entry.job, target_.options, "run", "1");
}

bool Client::has_next_route(const CmJob& entry) const
{
    const bool keeps_to_it = proven_route_ && *proven_route_ <= entry.route;
    return !keeps_to_it && entry.route + 1 < routes_.size();
}

/// Whether it is a connect workload that has yet to reach an address, with another address or
/// round left to try. That workload goes on after a failure, so it would wait for a silent address
/// in every cycle.
bool Client::is_probing(const CmJob& entry) const
{
    return (has_next_route(entry) || target_.options.has("all_pairs")) && entry.job.present() &&
           entry.job.read("workload") == "connect" && entry.job.read_count("result/ops") == 0;
}

std::optional<Run> Client::poll(CmJob& entry)
{
    if (no_route_)
        return entry.monitor->without_result("failed", *no_route_);
    if (is_probing(entry) && !entry.job.read_record("result/snapshot").section("failures").empty())
        entry.job.write("run", "0");
    auto run = entry.monitor->poll();
    if (!run)
        return std::nullopt;

    blame_unfit_device(*run, target_);
    entry.attempts.push_back(*run);
    if (missed_server(*run) && has_next_route(entry)) {
        ++entry.route;
        if (!target_.options.has("json"))
            console::out(fmt::format("note: {} over {}: {}; trying {}\n", target_.name(),
                                     run->snapshot.text("cm"), run->failure->message,
                                     routes_[entry.route].address));
        attempt(entry);
        return poll(entry);
    }
    if (!missed_server(*run) && connected(*run) && !proven_route_)
        proven_route_ = entry.route;
    return combine_attempts(std::exchange(entry.attempts, {}));
}

std::optional<Run> Client::poll()
{
    for (auto& [cm, entry] : jobs_) {
        auto run = entry.monitor ? poll(entry) : std::nullopt;
        if (!run)
            continue;
        entry.monitor.reset();
        if (cm == rdma_cm) {
            rdma_cm_device_ = run->snapshot.text("device");
        } else if (run->failure && run->failure->reason == "unsupported" && !connected(*run) &&
                   is_iwarp(rdma_cm_device_)) {
            drop_ib_cm();
            continue;
        }
        stopped_ = exit_status(*run) == ExitStatus::interrupted;
        add_hint(*run, target_);
        return run;
    }
    return std::nullopt;
}

std::optional<Run> Client::wait(const std::function<bool()>& let_finish)
{
    for (;;) {
        for (const auto& [cm, entry] : jobs_)
            while (entry.monitor && let_finish() && entry.job.present() && entry.job.active())
                std::this_thread::sleep_for(std::chrono::milliseconds(10));
        if (auto run = poll(); run || !busy())
            return run;
        waiter_.wait(poll_interval());
    }
}

bool Client::busy() const
{
    return std::ranges::any_of(jobs_, [](const auto& cm) { return cm.second.monitor.has_value(); });
}

std::chrono::milliseconds Client::poll_interval() const
{
    // No event marks a failed cycle.
    constexpr std::chrono::milliseconds while_probing{200};
    auto interval = Waiter::for_ever;
    for (const auto& [cm, entry] : jobs_)
        if (entry.monitor)
            interval = std::min({interval, entry.monitor->poll_interval(),
                                 is_probing(entry) ? while_probing : Waiter::for_ever});
    return interval;
}

} // namespace kcmping
